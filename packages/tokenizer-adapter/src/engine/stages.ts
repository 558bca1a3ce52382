// The stages after the added tokens, and the choice between the kernel and the TypeScript engine for the last of them.
import type { AddedToken } from "../tokenizer.js";
import { createTokenTest } from "./added-tokens.js";
import { KernelEncoder } from "./kernel/kernel-encoder.js";
import { type Kernel, type KernelPlan, loadKernel } from "./kernel/load-kernel.js";
import { BYTE_ALPHABET, MARKED_ALPHABET, PLAIN_ALPHABET } from "./kernel/protocol.js";
import { marksSpaces, planRewriting } from "./kernel/rewriting.js";
import { findScanner } from "./kernel/scanners.js";
import {
  createPlainEncoder,
  createRewritingEncoder,
  createSegmentEncoder,
  type SegmentEncoder,
  type WholeTextEncoder,
} from "./kernel/whole-text.js";
import type { Model } from "./models/model.js";
import { createNormalizer } from "./normalizers/create-normalizer.js";
import type { Normalizer } from "./normalizers/normalizer.js";
import { MAX_NATIVE_UNITS } from "./normalizers/unicode-forms.js";
import { once } from "./once.js";
import { createPreTokenizers, type PreTokenizers } from "./pre-tokenizers/create-pre-tokenizers.js";
import { type PreTokenizer, preTokenize, wholePiece } from "./pre-tokenizers/pre-tokenizer.js";
import type { StageConfig } from "./stage-config.js";
import { AlignedText } from "./text/aligned-text.js";
import { TokenList } from "./token-list.js";
import { type PieceEncoder, WordEncoder } from "./word-encoder.js";

/** Buffers take some tens of bytes for each unit of the longest text so far, so a longer text gets stages of its own. */
const MAX_USUAL_UNITS = 1 << 18;
/** Up to this length, those are held weakly: the next long text finds them, unless they are collected first. */
const MAX_SPARE_UNITS = 1 << 22;

/** The pre-tokenizers that run in TypeScript, and what takes their pieces. */
interface LastStages {
  readonly preTokenizers: readonly PreTokenizer[];
  readonly pieceEncoder: PieceEncoder;
}

/** Each stage keeps its buffers from text to text, as allocating them is slow. */
export class Stages {
  readonly tokens: TokenList = new TokenList();
  private readonly source = new AlignedText();
  private readonly piece = wholePiece();

  constructor(
    private readonly normalizer: Normalizer,
    private readonly lastStages: () => LastStages,
    private readonly segments: () => SegmentEncoder | undefined,
  ) {}

  /** Has the kernel stand for all the stages, and says whether it could. */
  encodeAtOnce(original: string, start: number, end: number): boolean {
    return this.segments()?.(original, start, end, this.tokens) === true;
  }

  normalize(original: string, start: number, end: number): AlignedText {
    return this.normalizer(this.source.load(original, start, end));
  }

  encodeWords(text: AlignedText, start: number, end: number): void {
    if (start >= end) return;
    const { preTokenizers, pieceEncoder } = this.lastStages();
    if (text.isOriginal && preTokenizers.length === 0 && pieceEncoder.encodeOriginal) {
      pieceEncoder.encodeOriginal(text, start, end, this.tokens);
    } else {
      pieceEncoder.encode(preTokenize(this.piece(text, start, end), preTokenizers), this.tokens);
    }
  }
}

/** Holds a model's stages, in such a way that a huge text leaves no memory held. */
export class StageKeeper {
  /** It is loaded for the first text, so a tokenizer that only decodes, or is only handed to workers, has none. */
  readonly kernel: () => Kernel | undefined;
  readonly usual: Stages;
  private readonly segments: () => SegmentEncoder | undefined;
  private spare: WeakRef<Stages> | undefined;

  constructor(
    private readonly normalizers: readonly StageConfig[],
    private readonly preTokenizers: readonly StageConfig[],
    private readonly model: Model,
    wantsKernel: boolean,
  ) {
    this.kernel = once(() => (wantsKernel ? loadKernel(model, planKernel(normalizers, preTokenizers)) : undefined));
    this.segments = once(() => {
      const kernel = this.kernel();
      return kernel?.rewriting && createSegmentEncoder(kernel, kernel.rewriting);
    });
    this.usual = this.create();
  }

  /** There is one where all stages that could change a text are the kernel's, but for NFC, which seldom does. */
  wholeTextEncoder(addedTokens: readonly AddedToken[]): WholeTextEncoder | undefined {
    const { normalizers, preTokenizers, usual } = this;
    const kernel = this.kernel();
    if (kernel?.rewriting) {
      // The kernel keeps a text that it rewrites to itself, so no added token can be looked for in that.
      if (addedTokens.some(({ normalized }) => normalized)) return undefined;
      return createRewritingEncoder(kernel, kernel.rewriting, createTokenTest(addedTokens.map(({ text }) => text)));
    }
    const scansAll = kernel?.scanner.rules.length === createPreTokenizers(preTokenizers).steps.length;
    if (!kernel || !scansAll || normalizers.some(({ fields }) => fields.type !== "NFC")) return undefined;
    const normalize = (text: string): AlignedText => usual.normalize(text, 0, text.length);
    const isNormalized = (text: string): boolean =>
      normalizers.length === 0 ||
      (text.length <= MAX_NATIVE_UNITS ? text.normalize() === text : normalize(text).isOriginal);
    return createPlainEncoder(kernel, addedTokens, (text) => normalize(text).toString(), isNormalized);
  }

  stagesFor({ length }: string): Stages {
    if (length <= MAX_USUAL_UNITS) return this.usual;
    if (length > MAX_SPARE_UNITS || typeof WeakRef === "undefined") return this.create();
    const stages = this.spare?.deref() ?? this.create();
    this.spare = new WeakRef(stages);
    return stages;
  }

  private create(): Stages {
    const preTokenizers = createPreTokenizers(this.preTokenizers);
    const lastStages = once(() => chooseLastStages(preTokenizers, this.model, this.kernel()));
    return new Stages(createNormalizer(this.normalizers), lastStages, this.segments);
  }

  withoutKernel(): StageKeeper {
    return new StageKeeper(this.normalizers, this.preTokenizers, this.model, false);
  }
}

function planKernel(normalizers: readonly StageConfig[], preTokenizers: readonly StageConfig[]): KernelPlan {
  const { steps, defersBytes } = createPreTokenizers(preTokenizers);
  const alphabet = marksSpaces(normalizers, preTokenizers) ? MARKED_ALPHABET : PLAIN_ALPHABET;
  return {
    scanner: findScanner(steps),
    alphabet: defersBytes ? BYTE_ALPHABET : alphabet,
    rewriting: defersBytes ? undefined : planRewriting(normalizers, preTokenizers),
  };
}

function chooseLastStages({ steps, defersBytes }: PreTokenizers, model: Model, kernel: Kernel | undefined): LastStages {
  const wordEncoder = once(() => new WordEncoder(model, defersBytes));
  if (!kernel) return { preTokenizers: steps, pieceEncoder: wordEncoder() };
  const firstScanned = steps.length - kernel.scanner.rules.length;
  return {
    preTokenizers: steps.slice(0, firstScanned),
    pieceEncoder: new KernelEncoder(kernel, steps.slice(firstScanned), wordEncoder),
  };
}

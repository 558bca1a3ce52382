// From a question and a context to windows. The context is tokenized once for all its questions, and cut into
// overlapping stretches. Each stretch, paired with the whole question, is one input to the model.
import { type OptionNames, option, phrase } from "@x/contracts";
import {
  type Encoding,
  type EncodingWithOffsets,
  encodeWindows,
  type ModelInput,
  type PlacedSequence,
  type PoolOption,
  type Tokenizer,
} from "@x/tokenizer-adapter";
import { check, QaError } from "../qa-error.js";
import { CodePointIndex, isSpaceAt, trim, trimSpan } from "../text.js";
import type { CodePointSpan, ReaderKind } from "./feature.js";
import { contextSequence, type PaddingOption, paddingSideOf, specialTokenCount } from "./pair-layout.js";

/** How a context is split into windows, each with the question. */
export interface WindowOptions extends PaddingOption {
  /** The most tokens in a window. It is capped at the model's own length. Default: 512. */
  readonly maxLength?: number;
  /** How many tokens of the context each window shares with the one before. Default: 128. */
  readonly stride?: number;
  /** Keep only this many tokens of a question. Default: all. */
  readonly maxQuestionLength?: number;
  /** Encode `[SEP]` and the like in a question or a context as ordinary text. Default: false, as in Python. */
  readonly specialTokensAsText?: boolean;
}

export const WINDOW_OPTIONS: OptionNames<WindowOptions> = {
  maxLength: true,
  stride: true,
  maxQuestionLength: true,
  specialTokensAsText: true,
  paddingSide: true,
};

export interface Window {
  readonly input: ModelInput;
  /** Which of the context's tokens it holds, and where. */
  readonly held: PlacedSequence;
}

export interface SplitExample {
  readonly context: EncodedContext;
  /** Its ids are borrowed from the tokenizer, until that encodes another text. */
  readonly question: Encoding;
  readonly questionCut: boolean;
  readonly windows: readonly Window[];
}

export interface WindowSplitter {
  readonly maxLength: number;
  split(question: string, context: string): SplitExample;
}

interface SplitterOptions extends WindowOptions, PoolOption {
  readonly reader: ReaderKind;
  readonly pad: boolean;
  /** The model's length, where more than the tokenizer is known of it. */
  readonly modelLength?: number;
}

const MAX_LENGTH = 2 ** 24;

export function createSplitter(tokenizer: Tokenizer, options: SplitterOptions): WindowSplitter {
  const { pad, pooled, specialTokensAsText = false } = options;
  const specials = specialTokenCount(tokenizer);
  const wantedLength = check.count("maxLength", options.maxLength ?? 512, specials + 2, MAX_LENGTH);
  const maxLength = Math.min(wantedLength, tokenizer.config.maxLength ?? MAX_LENGTH, options.modelLength ?? MAX_LENGTH);
  const stride = check.count("stride", options.stride ?? 128, 0, MAX_LENGTH);
  const maxQuestionLength = check.count("maxQuestionLength", options.maxQuestionLength ?? MAX_LENGTH, 1, MAX_LENGTH);
  if (pad && !tokenizer.specialTokens.pad) {
    const message = phrase`The tokenizer has no pad token. Give it one, or use ${option("pad", false)}.`;
    throw new QaError("missing-special-token", message);
  }
  // Retro-Reader strips the sketch reader's texts and not the intensive reader's, and its models expect those ids.
  const trims = options.reader === "sketch";
  const encodeContext = contextEncoder(tokenizer, {
    trim: trims,
    specialTokensAsText,
    mendsStarts: losesWordStarts(tokenizer),
  });
  const paddingSide = paddingSideOf(tokenizer, options);
  const side = contextSequence(paddingSide);
  const truncation = side === 0 ? "onlyFirst" : "onlySecond";
  const windowOptions = {
    maxLength,
    stride,
    truncation,
    paddingSide,
    padTo: pad ? maxLength : undefined,
    pooled,
  } as const;
  const questionOptions = { addSpecialTokens: false, specialTokensAsText, borrow: true };

  function checkRoom(questionLength: number, contextLength: number): void {
    const room = maxLength - specials - questionLength;
    if (contextLength <= room || room > stride) return;
    const taken = phrase`In a window of ${maxLength} tokens, ${specials} special tokens and the question's ${questionLength}`;
    const remedy = phrase`Raise ${option("maxLength")}, or cap the question with ${option("maxQuestionLength")}`;
    throw new QaError(
      "question-too-long",
      room > 0
        ? phrase`${taken} leave room for ${room} of the context's ${contextLength}, and windows that overlap by ${stride} would never advance. ${remedy}, or lower ${option("stride")} to under ${room}.`
        : phrase`${taken} leave no room for the context. ${remedy}.`,
    );
  }

  function split(questionText: string, contextText: string): SplitExample {
    const context = encodeContext(contextText);
    const text = trims ? trim(questionText) : questionText;
    const { ids } = tokenizer.encode(text, questionOptions);
    const questionCut = ids.length > maxQuestionLength;
    const question = { ids: questionCut ? ids.subarray(0, maxQuestionLength) : ids };
    checkRoom(question.ids.length, context.encoding.ids.length);
    const pair = side === 0 ? ([context.encoding, question] as const) : ([question, context.encoding] as const);
    const inputs = encodeWindows(tokenizer, pair, windowOptions);
    return { context, question, questionCut, windows: inputs.map((input) => ({ input, held: input.sequences[side] })) };
  }

  return { maxLength, split };
}

export function offsetMapping({ input, held }: Window, { spans }: EncodedContext): (CodePointSpan | null)[] {
  const mapping = new Array<CodePointSpan | null>(input.ids.length).fill(null);
  for (let token = held.start; token < held.end; token++) mapping[held.position + token - held.start] = spans[token];
  return mapping;
}

/** How a context is tokenized. */
interface ContextOptions {
  /** Leave its outer white space out. */
  readonly trim: boolean;
  readonly specialTokensAsText: boolean;
  /** See `losesWordStarts`. */
  readonly mendsStarts: boolean;
}

/** A context and its tokens, which all its questions share. */
export class EncodedContext {
  readonly text: string;
  /** Its offsets are in UTF-16 units of `text`, trimmed or not. */
  readonly encoding: EncodingWithOffsets;
  readonly index: CodePointIndex;
  #spans: CodePointSpan[] | undefined;

  constructor(tokenizer: Tokenizer, text: string, { trim, specialTokensAsText, mendsStarts }: ContextOptions) {
    const { start, end } = trimSpan(text);
    const encoded = trim ? text.slice(start, end) : text;
    const { ids, offsets } = tokenizer.encode(encoded, { addSpecialTokens: false, offsets: true, specialTokensAsText });
    if (start === end || ids.length === 0) {
      const fault = start === end ? phrase`is empty` : phrase`has only characters that the tokenizer drops`;
      throw new QaError("empty-context", phrase`The context ${fault}. Give it its text, or leave the example out.`);
    }
    if (mendsStarts) mendWordStarts(encoded, offsets);
    this.text = text;
    this.encoding = { ids, offsets: trim && start > 0 ? offsets.map((offset) => offset + start) : offsets };
    this.index = new CodePointIndex(text);
  }

  /** Each token's place in code points. Windows share these pairs, which costs them a pointer for each token. */
  get spans(): readonly CodePointSpan[] {
    if (this.#spans) return this.#spans;
    const { offsets } = this.encoding;
    this.#spans = [];
    for (let at = 0; at < offsets.length; at += 2) {
      this.#spans.push([this.index.toCodePoint(offsets[at]), this.index.toCodePoint(offsets[at + 1])]);
    }
    return this.#spans;
  }

  /** The pairs take far more memory than all the rest, and are quickly made again. */
  forgetSpans(): void {
    this.#spans = undefined;
  }
}

/**
 * Some tokenizers, such as RobBERT's, split at white space, put a space of their own before each word, and then trim
 * that space off the word's offsets. It was never in the text, so the word's first character goes instead. Python's
 * offsets have this fault and so the tokenizer's do, but an answer must not.
 */
function losesWordStarts(tokenizer: Tokenizer): boolean {
  const { offsets } = tokenizer.encode("a b", { addSpecialTokens: false, offsets: true });
  return offsets.some((offset, at) => at % 2 === 0 && offset === "a b".length);
}

/**
 * Gives each token the characters just before it that no token has.
 *
 *     in Rotterdam 7    Ġin [0, 2]   ĠRotterdam [4, 12]   Ġ7 [14, 14]
 *     become            Ġin [0, 2]   ĠRotterdam [3, 12]   Ġ7 [13, 14]
 */
function mendWordStarts(text: string, offsets: Uint32Array): void {
  for (let at = 0; at < offsets.length; at += 2) {
    const previousEnd = at === 0 ? 0 : offsets[at - 1];
    while (offsets[at] > previousEnd && !isSpaceAt(text, offsets[at] - 1)) offsets[at]--;
  }
}

/** Enough for a shuffled SQuAD dev set, in some tens of megabytes at most. */
const REMEMBERED_CHARACTERS = 2 ** 21;
/** What an entry costs beside its text, in characters' worth of memory. */
const ENTRY_COST = 64;

/** Makes the function that encodes a context, unless it has done so lately. */
function contextEncoder(tokenizer: Tokenizer, options: ContextOptions): (text: string) => EncodedContext {
  const remembered = new Map<string, EncodedContext>();
  let characters = 0;
  let latest: EncodedContext | undefined;

  function remember(text: string): EncodedContext {
    const context = new EncodedContext(tokenizer, text, options);
    if (characters > REMEMBERED_CHARACTERS) {
      remembered.clear();
      characters = 0;
    }
    characters += text.length + ENTRY_COST;
    remembered.set(text, context);
    return context;
  }

  return (text: string): EncodedContext => {
    // A context's questions mostly come together, and comparing a text is far quicker than hashing it.
    if (latest?.text === text) return latest;
    latest?.forgetSpans();
    latest = remembered.get(text) ?? remember(text);
    return latest;
  };
}

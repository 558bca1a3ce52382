import type { AddedToken, EncodeOptions, Utf16Span } from "../tokenizer.js";
import { createTokenFinder, type TokenFinder } from "./added-tokens.js";
import type { Normalizer } from "./normalizers/normalizer.js";
import type { Pieces, PreTokenizer } from "./pre-tokenizers/pre-tokenizer.js";
import { AlignedText } from "./text/aligned-text.js";
import { Spans } from "./text/buffers.js";
import { TokenList } from "./token-list.js";
import type { WordEncoder } from "./word-encoder.js";

export interface EncodingStages {
  readonly normalize: Normalizer;
  readonly preTokenizers: readonly PreTokenizer[];
  readonly words: WordEncoder;
}

type StaysText = (start: number, end: number) => boolean;

/** Takes a text through the stages: added tokens, the normalizer, added tokens again, pre-tokenizers and the model. */
export class StagedEncoder {
  /** By token index, the text that each added token of the last result matched, with any spaces that it swallowed. */
  readonly matchedTexts: Map<number, string> = new Map();
  private readonly tokens = new TokenList();
  private readonly source = new AlignedText();
  private readonly pieces: Pieces = { text: this.source, spans: new Spans() };
  private readonly findRaw: TokenFinder;
  private readonly findNormalized: TokenFinder | undefined;

  constructor(
    private readonly stages: EncodingStages,
    addedTokens: readonly AddedToken[],
    private readonly keepsMatchedTexts: boolean,
  ) {
    const raw = addedTokens.filter((token) => !token.normalized);
    const normalized = addedTokens.filter((token) => token.normalized);
    const normalize = (text: string): string => stages.normalize(this.source.load(text, 0, text.length)).toString();
    this.findRaw = createTokenFinder(raw, (text) => text);
    this.findNormalized = normalized.length > 0 ? createTokenFinder(normalized, normalize) : undefined;
  }

  /** The result is good until the next call. */
  encode(text: string, asText: EncodeOptions["specialTokensAsText"] = false): TokenList {
    const staysText: StaysText = (start, end) => (typeof asText === "boolean" ? asText : overlaps(asText, start, end));
    this.tokens.clear();
    if (this.keepsMatchedTexts) this.matchedTexts.clear();
    let done = 0;
    for (const { id, start, end } of this.findRaw(text, staysText)) {
      this.encodeSegment(text, done, start, staysText);
      if (this.keepsMatchedTexts) this.matchedTexts.set(this.tokens.length, text.slice(start, end));
      this.tokens.add(id, start, end);
      this.tokens.word++;
      done = end;
    }
    this.encodeSegment(text, done, text.length, staysText);
    return this.tokens;
  }

  private encodeSegment(original: string, from: number, to: number, staysText: StaysText): void {
    if (from >= to) return;
    const text = this.stages.normalize(this.source.load(original, from, to));
    let done = 0;
    if (this.findNormalized) {
      const { origin, starts, ends } = text;
      const matches = this.findNormalized(text.toString(), (start, end) =>
        staysText(origin + starts[start], origin + ends[end - 1]),
      );
      for (const { id, start, end } of matches) {
        this.encodeWords(text, done, start);
        if (this.keepsMatchedTexts) this.matchedTexts.set(this.tokens.length, text.toString().slice(start, end));
        this.tokens.add(id, origin + starts[start], origin + ends[end - 1]);
        this.tokens.word++;
        done = end;
      }
    }
    this.encodeWords(text, done, text.length);
  }

  private encodeWords(text: AlignedText, start: number, end: number): void {
    if (start >= end) return;
    let { pieces } = this;
    pieces.text = text;
    pieces.spans.clear().add(start, end);
    for (const preTokenize of this.stages.preTokenizers) pieces = preTokenize(pieces);
    this.stages.words.encode(pieces, this.tokens);
  }
}

function overlaps(spans: readonly Utf16Span[], start: number, end: number): boolean {
  let low = 0;
  for (let high = spans.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (spans[middle].end <= start) low = middle + 1;
    else high = middle;
  }
  return low < spans.length && spans[low].start < end;
}

// Takes a text through the stages of `tokenizers`, in its order:
//
//   added tokens → normalizer → added tokens that are matched in normalized text → pre-tokenizers → model
//
// The added tokens cut the text into segments, and the later stages see one segment at a time.
import type { AddedToken, EncodeOptions, Utf16Span } from "../tokenizer.js";
import { createTokenFinder, createTokenTest, type TokenFinder } from "./added-tokens.js";
import type { Stages } from "./stages.js";

type StaysText = (start: number, end: number) => boolean;

export class StagedEncoder {
  /** By token index, the text that each added token of the last result matched, with any spaces that it swallowed. */
  readonly matchedTexts: Map<number, string> = new Map();
  /** A quick test of a text that the normalizer leaves as it is. It may say yes of one that has none. */
  readonly mayHaveAddedToken: (text: string) => boolean;
  /** Whether some added token is looked for in the normalized text. */
  readonly needsNormalizedText: boolean;
  private readonly findRaw: TokenFinder;
  private readonly findNormalized: TokenFinder | undefined;

  constructor(
    addedTokens: readonly AddedToken[],
    stages: Stages,
    private readonly keepsMatchedTexts: boolean,
  ) {
    const raw = addedTokens.filter((token) => !token.normalized);
    const normalized = addedTokens.filter((token) => token.normalized);
    const spellings = normalized.map(({ text }) => stages.normalize(text, 0, text.length).toString());
    this.mayHaveAddedToken = createTokenTest([...raw.map(({ text }) => text), ...spellings]);
    this.needsNormalizedText = normalized.length > 0;
    this.findRaw = createTokenFinder(
      raw,
      raw.map(({ text }) => text),
    );
    this.findNormalized = normalized.length > 0 ? createTokenFinder(normalized, spellings) : undefined;
  }

  /** Adds the text's tokens to those of `stages`. */
  encode(text: string, stages: Stages, asText: EncodeOptions["specialTokensAsText"] = false): void {
    const staysText: StaysText = (start, end) => (typeof asText === "boolean" ? asText : overlaps(asText, start, end));
    if (this.keepsMatchedTexts) this.matchedTexts.clear();
    const { tokens } = stages;
    let done = 0;
    const matches = this.findRaw(text, staysText);
    for (let index = 0; index < matches.length; index++) {
      const { id, start, end, copies } = matches[index];
      this.encodeSegment(text, done, start, stages, staysText);
      done = start;
      for (let copy = 0; copy < copies; copy++, done += end - start) {
        if (this.keepsMatchedTexts) this.matchedTexts.set(tokens.length, text.slice(start, end));
        tokens.add(id, done, done + end - start);
        tokens.word++;
      }
    }
    this.encodeSegment(text, done, text.length, stages, staysText);
  }

  private encodeSegment(original: string, from: number, to: number, stages: Stages, staysText: StaysText): void {
    if (from >= to || (!this.findNormalized && stages.encodeAtOnce(original, from, to))) return;
    const text = stages.normalize(original, from, to);
    let done = 0;
    if (this.findNormalized) {
      const { tokens } = stages;
      const matches = this.findNormalized(text.toString(), (start, end) =>
        staysText(text.originalStart(start), text.originalEnd(end)),
      );
      for (const { id, start, end, copies } of matches) {
        stages.encodeWords(text, done, start);
        done = start;
        for (let copy = 0; copy < copies; copy++, done += end - start) {
          if (this.keepsMatchedTexts) this.matchedTexts.set(tokens.length, text.toString().slice(start, end));
          tokens.add(id, text.originalStart(done), text.originalEnd(done + end - start));
          tokens.word++;
        }
      }
    }
    stages.encodeWords(text, done, text.length);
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

// Takes a text through the stages of `tokenizers`, in its order:
//
//   added tokens → normalizer → added tokens that are matched in normalized text → pre-tokenizers → model
//
// The added tokens cut the text into segments, and the later stages see one segment at a time.
import type { AddedToken, EncodeOptions } from "../tokenizer.js";
import { createTokenFinder, staysText, type TokenFinder } from "./added-tokens.js";
import type { Stages } from "./stages.js";

type StaysText = (start: number, end: number) => boolean;

export class StagedEncoder {
  /** By token index, the text that each added token of the last result matched, with any spaces that it swallowed. */
  readonly matchedTexts: Map<number, string> = new Map();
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
    this.findRaw = createTokenFinder(
      raw,
      raw.map(({ text }) => text),
    );
    this.findNormalized = normalized.length > 0 ? createTokenFinder(normalized, spellings) : undefined;
  }

  /** Adds the text's tokens to those of `stages`. */
  encode(text: string, stages: Stages, asText: EncodeOptions["specialTokensAsText"]): void {
    const isText: StaysText = (start, end) => staysText(asText, start, end);
    if (this.keepsMatchedTexts) this.matchedTexts.clear();
    const { tokens } = stages;
    let done = 0;
    const matches = this.findRaw(text, isText);
    for (let index = 0; index < matches.length; index++) {
      const { id, start, end, copies } = matches[index];
      this.encodeSegment(text, done, start, stages, isText);
      done = start;
      for (let copy = 0; copy < copies; copy++, done += end - start) {
        if (this.keepsMatchedTexts) this.matchedTexts.set(tokens.length, text.slice(start, end));
        tokens.add(id, done, done + end - start);
        tokens.word++;
      }
    }
    this.encodeSegment(text, done, text.length, stages, isText);
  }

  private encodeSegment(original: string, from: number, to: number, stages: Stages, isText: StaysText): void {
    if (from >= to || (!this.findNormalized && stages.encodeAtOnce(original, from, to))) return;
    const text = stages.normalize(original, from, to);
    let done = 0;
    if (this.findNormalized) {
      const { tokens } = stages;
      const matches = this.findNormalized(text.toString(), (start, end) =>
        isText(text.originalStart(start), text.originalEnd(end)),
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

import type { Utf16Span } from "@x/tokenizer-adapter";
import { spanOfTokens } from "../text/token-text.js";
import type { EncodedContext } from "./encoded-context.js";
import type { Window } from "./split-windows.js";

/** The context's tokens that overlap an answer, `last` included. */
export interface AnswerTokens {
  readonly first: number;
  readonly last: number;
  /** They hold the answer and nothing more. */
  readonly exact: boolean;
}

/** `undefined` when the tokenizer drops every character of the answer. */
export function answerTokens({ text, encoding }: EncodedContext, answer: Utf16Span): AnswerTokens | undefined {
  const { offsets } = encoding;
  let first = -1;
  let last = -1;
  // No binary search: a normalizer that reorders marks leaves offsets out of order.
  for (let at = 0; at < offsets.length; at += 2) {
    if (offsets[at] >= answer.end || offsets[at + 1] <= answer.start) continue;
    last = at / 2;
    if (first < 0) first = last;
  }
  if (first < 0) return undefined;
  const covered = spanOfTokens(text, offsets[2 * first], offsets[2 * last + 1], offsets[2 * last + 2]);
  return { first, last, exact: covered.start >= answer.start && covered.end <= answer.end };
}

export function holds({ held }: Window, tokens: AnswerTokens | undefined): tokens is AnswerTokens {
  return tokens !== undefined && held.start <= tokens.first && tokens.last < held.end;
}

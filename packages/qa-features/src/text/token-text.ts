import type { Utf16Span } from "@x/tokenizer-adapter";
import { trimSpan } from "./white-space.js";

const MARKS = /\p{M}*/uy;

/**
 * The text that a run of tokens stands for, given its offsets and the start of the token after it. Some tokenizers
 * count the space before a word as part of it, and some strip marks, so that no token covers the end of a Thai word.
 */
export function spanOfTokens(text: string, start: number, end: number, nextStart: number = text.length): Utf16Span {
  MARKS.lastIndex = end;
  const afterMarks = MARKS.test(text) ? MARKS.lastIndex : end;
  return trimSpan(text, start, Math.max(end, Math.min(afterMarks, nextStart)));
}

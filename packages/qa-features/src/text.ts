// Text as Python sees it. Dataset files count code points and strip Python's white space, and so must we.
import type { Utf16Span } from "@x/tokenizer-adapter";

/** Python's white space. Unlike JavaScript's, it has U+001C to U+001F and U+0085, and lacks U+FEFF. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these separators as white space
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const SPACES = new RegExp(`${SPACE.source}+`, "u");

/** Whether the character at `at` is white space. Most are visible ASCII, which needs no regular expression. */
export function isSpaceAt(text: string, at: number): boolean {
  const unit = text.charCodeAt(at);
  return !(unit > 0x20 && unit < 0x80) && SPACE.test(text[at]);
}

/** The part of `text` from `start` to `end`, less the outer white space that Python's `strip` removes. */
export function trimSpan(text: string, start = 0, end: number = text.length): Utf16Span {
  let first = start;
  let last = end;
  while (first < last && isSpaceAt(text, first)) first++;
  while (last > first && isSpaceAt(text, last - 1)) last--;
  return { start: first, end: last };
}

/** Python's `text.strip()`. */
export function trim(text: string): string {
  const { start, end } = trimSpan(text);
  return text.slice(start, end);
}

/** Python's `text.split()`. */
export function splitWords(text: string): string[] {
  return text.split(SPACES).filter((word) => word !== "");
}

const MARKS = /\p{M}*/uy;
const FIRST_MARK = 0x300;

/**
 * The text that a run of tokens stands for, given its offsets and the start of the token after it. Some tokenizers
 * count the space before a word as part of it, and some strip marks, so that no token covers the end of a Thai word.
 */
export function spanOfTokens(text: string, start: number, end: number, nextStart: number = text.length): Utf16Span {
  MARKS.lastIndex = end;
  const afterMarks = text.charCodeAt(end) >= FIRST_MARK && MARKS.test(text) ? MARKS.lastIndex : end;
  return trimSpan(text, start, Math.max(end, Math.min(afterMarks, nextStart)));
}

const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/**
 * Converts positions in one text between JavaScript's UTF-16 units and the code points that dataset files count.
 *
 * @example
 * new CodePointIndex("😀 Bob").toUtf16(2); // 3
 */
export class CodePointIndex {
  /** Where each character of two units starts, in UTF-16 units. */
  readonly #pairs: number[];

  constructor(text: string) {
    this.#pairs = [];
    while (SURROGATE_PAIRS.test(text)) this.#pairs.push(SURROGATE_PAIRS.lastIndex - 2);
  }

  toUtf16(codePoint: number): number {
    return codePoint + this.#pairsBefore(codePoint, 1);
  }

  toCodePoint(utf16: number): number {
    return utf16 - this.#pairsBefore(utf16, 0);
  }

  /** A binary search. Pair number `k` starts `k` earlier in code points, which `shift` of 1 accounts for. */
  #pairsBefore(position: number, shift: 0 | 1): number {
    let low = 0;
    let high = this.#pairs.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#pairs[middle] - shift * middle < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

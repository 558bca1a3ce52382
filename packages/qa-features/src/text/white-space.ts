import type { Utf16Span } from "@x/tokenizer-adapter";

/** Python's white space. Unlike JavaScript's, it has U+001C to U+001F and U+0085, and lacks U+FEFF. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: Python counts these separators as white space
const SPACE = /[\p{White_Space}\x1c-\x1f]/u;
const SPACES = new RegExp(`${SPACE.source}+`, "u");

/** The part of `text` from `start` to `end`, less the outer white space that Python's `strip` removes. */
export function trimSpan(text: string, start = 0, end: number = text.length): Utf16Span {
  let [first, last] = [start, end];
  while (first < last && SPACE.test(text[first])) first++;
  while (last > first && SPACE.test(text[last - 1])) last--;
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

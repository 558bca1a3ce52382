import { isLowSurrogate } from "../text/code-points.js";
import { WHITE_SPACE } from "../text/unicode.js";
import type { TokenList } from "../token-list.js";
import type { Trim } from "./read-post-processor.js";

const SPELLED_SPACE = "Ġ".charCodeAt(0);

function isSpace(unit: number): boolean {
  return unit === SPELLED_SPACE || WHITE_SPACE.of(unit) === 1;
}

/** Moves each offset inwards by one character for each space at that end of its token's spelling. */
export function trimOffsets(text: string, tokens: TokenList, trim: Trim, spellingAt: (index: number) => string): void {
  const { offsets } = tokens;
  for (let index = 0; index < tokens.length; index++) {
    const spelling = spellingAt(index);
    let leading = 0;
    let trailing = 0;
    while (leading < spelling.length && isSpace(spelling.charCodeAt(leading))) leading++;
    while (trailing < spelling.length && isSpace(spelling.charCodeAt(spelling.length - 1 - trailing))) trailing++;
    let start = offsets[2 * index];
    let end = offsets[2 * index + 1];
    if (leading === 1 && trim.addsPrefixSpace && (index === 0 || start === 0)) leading = 0;
    for (; leading > 0 && start < end; leading--) start += isLowSurrogate(text.charCodeAt(start + 1)) ? 2 : 1;
    if (end < trailing) trailing = 0;
    for (; trailing > 0 && start < end; trailing--) end -= isLowSurrogate(text.charCodeAt(end - 1)) ? 2 : 1;
    offsets[2 * index] = start;
    offsets[2 * index + 1] = end;
  }
}

import { type CharRange, type CharSet, characterRange, MAX_CODE_POINT } from "../matching/character-sets.js";

const BASIC_PLANE = characterRange(0, 0xffff);
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

/** How an engine writes a character of the basic plane by its number. */
export type Escape = (code: number) => string;

export const escapeCode: Escape = (code) =>
  code > 0xff ? `\\u${code.toString(16).padStart(4, "0")}` : `\\x${code.toString(16).padStart(2, "0")}`;

export function printCharacter(code: number, syntax: string, byNumber: Escape = escapeCode): string {
  const character = String.fromCodePoint(code);
  if (syntax.includes(character)) return `\\${character}`;
  // Right-to-left letters are escaped too: they would reorder the pattern on the screen.
  if (code === 0x20 || code > 0xffff || !/[\p{C}\p{Z}\p{M}\u0590-\u08ff]/u.test(character)) return character;
  return SHORT_ESCAPES[character] ?? byNumber(code);
}

/** Where ASCII's digits, letters and punctuation meet. */
const BORDERS = [0x20, 0x30, 0x3a, 0x41, 0x5b, 0x61, 0x7b, 0x7f];

/** A short range that starts or ends in punctuation is hard to read: `,-9` is written `0-9,\-./`. */
function readableRanges(range: CharRange): CharRange[] {
  if (range.min < 0x20 || range.max > 0x7e || range.max - range.min > 0x40) return [range];
  return BORDERS.slice(1).flatMap((border, at) => {
    const [min, max] = [Math.max(range.min, BORDERS[at]), Math.min(range.max, border - 1)];
    if (min > max) return [];
    return at % 2 === 1
      ? { min, max }
      : Array.from({ length: max - min + 1 }, (_, i) => ({ min: min + i, max: min + i }));
  });
}

/** The escapes are those that JavaScript's `v` flag asks for, which is how a form reads `<input pattern>`. */
export function printMembers(ranges: readonly CharRange[], byNumber: Escape = escapeCode): string {
  const printed = ranges.flatMap(readableRanges).map(({ min, max }) => {
    const [first, last] = [min, max].map((code) => printCharacter(code, "\\[]^-(){}/|", byNumber));
    return min === max ? first : `${first}${max > min + 1 ? "-" : ""}${last}`;
  });
  const isRange = (members: string): number => Number(/^\w-\w$/.test(members));
  return printed.sort((a, b) => isRange(b) - isRange(a)).join("");
}

/**
 * A set, written so that Python and JavaScript, with or without the `u` flag, read it alike. That rules out `\d`, `\w`
 * and `.`, and an emoji inside brackets, which JavaScript would split in two.
 */
export function printSet(set: CharSet): string {
  if (set.isAll) return "[\\s\\S]";
  if (set.isEmpty) return "[^\\s\\S]";
  if (set.has(MAX_CODE_POINT) && set.size > 0xffff) return `[^${printMembers(set.negate().ranges)}]`;
  const basic = set.intersect(BASIC_PLANE);
  const options = [...set.without(BASIC_PLANE).characters()].map((code) => String.fromCodePoint(code));
  if (basic.size === 1) options.unshift(printCharacter(basic.ranges[0].min, "\\^$.*+?()[]{}|"));
  else if (basic.size > 1) options.unshift(`[${printMembers(basic.ranges)}]`);
  return basic.size === set.size ? options[0] : `(?:${options.join("|")})`;
}

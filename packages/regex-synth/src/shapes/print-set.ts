import { type CharRange, type CharSet, characterRange, MAX_CODE_POINT } from "../matching/character-sets.js";

const BASIC_PLANE = characterRange(0, 0xffff);
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\t": "\\t", "\n": "\\n", "\r": "\\r" };

function printCharacter(code: number, syntax: string): string {
  const character = String.fromCodePoint(code);
  if (syntax.includes(character)) return `\\${character}`;
  // Right-to-left letters are escaped too: they would reorder the pattern on the screen.
  if (code === 0x20 || code > 0xffff || !/[\p{C}\p{Z}\p{M}\u0590-\u08ff]/u.test(character)) return character;
  const [letter, digits] = code > 0xff ? ["u", 4] : ["x", 2];
  return SHORT_ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(digits, "0")}`;
}

function printMembers(ranges: readonly CharRange[]): string {
  const printed = ranges.map(({ min, max }) => {
    const [first, last] = [min, max].map((code) => printCharacter(code, "\\[]^-"));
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

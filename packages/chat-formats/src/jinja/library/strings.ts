// Python's operations on strings, for the methods and the filters that share them.
import { checkItemCount, checkLength, fail } from "../errors.js";
import {
  characters,
  concat,
  countCharacters,
  cut,
  escapeHtml,
  isMarkup,
  isSpace,
  join,
  mapPieces,
  plain,
  sealed,
  searched,
  type Text,
  withMarkup,
} from "../values/text.js";
import { asInteger, asText, type Value } from "../values/value.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python breaks lines at the separators too.
const LINE_BREAK = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/g;

const BLANKS = /^[ \t\r\n]*$/;

export function strip(text: Text, chars: Value, sides: "left" | "right" | "both"): Text {
  const set = chars === null ? undefined : plain(asText(chars));
  const whole = set === undefined || BLANKS.test(set) ? sealed(text) : plain(text);
  /** The width of the character at `at` if it is to go, else 0. */
  function strippedWidth(at: number): number {
    if (set === undefined) return isSpace(whole.charCodeAt(at)) ? 1 : 0;
    const point = whole.codePointAt(at) as number;
    const character = point > 0xffff ? String.fromCodePoint(point) : whole[at];
    return set.includes(character) ? character.length : 0;
  }
  let start = 0;
  let end = whole.length;
  while (sides !== "right" && start < end && strippedWidth(start) > 0) start += strippedWidth(start);
  while (sides !== "left" && start < end) {
    const width = strippedWidth((whole.codePointAt(end - 2) ?? 0) > 0xffff ? end - 2 : end - 1);
    if (width === 0) break;
    end -= width;
  }
  return cut(text, start, end);
}

export function split(text: Text, separator: Value, limit: Value, fromRight = false): Text[] {
  const most = asInteger(limit) < 0 ? sealed(text).length : asInteger(limit);
  const needle = separator === null ? undefined : plain(asText(separator)) || fail("the separator is empty");
  const edges =
    needle === undefined
      ? edgesOfWords(plain(text), most, fromRight)
      : edgesBetween(searched(text, needle), needle, most, fromRight);
  checkItemCount(edges.length / 2);
  const pieces: Text[] = [];
  for (let at = 0; at < edges.length; at += 2) pieces.push(cut(text, edges[at], edges[at + 1]));
  return pieces;
}

/** The start and the end of each piece between separators. */
function edgesBetween(whole: string, separator: string, most: number, fromRight: boolean): number[] {
  const { length } = separator;
  const findBefore = (end: number): number => (end < length ? -1 : whole.lastIndexOf(separator, end - length));
  const found: number[] = [];
  let at = fromRight ? findBefore(whole.length) : whole.indexOf(separator);
  for (; at >= 0 && found.length < most; at = fromRight ? findBefore(at) : whole.indexOf(separator, at + length))
    found.push(at);
  const edges = [0];
  for (const start of fromRight ? found.reverse() : found) edges.push(start, start + length);
  edges.push(whole.length);
  return edges;
}

/** The start and the end of each word. Past `most` cuts, the rest is one piece, with its white space. */
function edgesOfWords(whole: string, most: number, fromRight: boolean): number[] {
  const edges: number[] = [];
  for (let at = 0; at <= whole.length; at++) {
    const isInWord = at < whole.length && !isSpace(whole.charCodeAt(at));
    if (isInWord !== (edges.length % 2 === 1)) edges.push(at);
  }
  if (edges.length <= 2 * most) return edges;
  return fromRight ? [0, ...edges.slice(-2 * most - 1)] : [...edges.slice(0, 2 * most + 1), whole.length];
}

export function splitLines(text: Text, keepsEnds = false): Text[] {
  const lines: Text[] = [];
  let start = 0;
  for (const { 0: lineBreak, index } of plain(text).matchAll(LINE_BREAK)) {
    lines.push(cut(text, start, keepsEnds ? index + lineBreak.length : index));
    start = index + lineBreak.length;
  }
  return start < plain(text).length ? [...lines, cut(text, start)] : lines;
}

export function replace(text: Text, old: Text, replacement: Text, count: number): Text {
  const inserted = isMarkup(text) ? escapeHtml(replacement) : replacement;
  if (plain(old) !== "") return withMarkup(join(split(text, old, count), inserted), isMarkup(text));
  return join(
    [...characters(text), ""].map((piece, at) => (count < 0 || at < count ? concat(inserted, piece) : piece)),
  );
}

function changeCase(text: Text, change: (piece: string) => string): Text {
  return withMarkup(mapPieces(text, change), isMarkup(text));
}

export const upper = (text: Text): Text => changeCase(text, (piece) => piece.toUpperCase());
export const lower = (text: Text): Text => changeCase(text, (piece) => piece.toLowerCase());

/** Python's title case of one character, where it is not the capital: ß gives Ss, ǆ gives ǅ, and ᾳ gives ᾼ. */
export function titleCase(character: Text): Text {
  return changeCase(character, (letter) => {
    if (/[Ǆ-ǌǱ-ǳ]/.test(letter))
      return [..."ǅǈǋǲ"].find((digraph) => digraph.toLowerCase() === letter.toLowerCase()) ?? letter;
    if (/[ა-ჿ]/.test(letter)) return letter;
    if (/[ᾀ-ᾯᾲ-ᾴᾷᾼῂ-ῄῇῌῲ-ῴῷῼ]/.test(letter)) {
      const capital = `${letter.toUpperCase().slice(0, -1)}\u0345`;
      return capital.length === 2 && capital.normalize().length === 1 ? capital.normalize() : capital;
    }
    return letter.toUpperCase().replace(/(?<=\p{Lu}).+/u, (rest) => rest.toLowerCase());
  });
}

/** Gives each match a capital first letter, and small letters after it. */
export function capitalizeWords(text: Text, word: RegExp, capitalize: (character: Text) => Text): Text {
  const pieces: Text[] = [];
  let done = 0;
  for (const { 0: found, index } of plain(text).matchAll(word)) {
    const second = index + Array.from(found.slice(0, 2))[0].length;
    const [first, rest] = [cut(text, index, second), cut(text, second, index + found.length)];
    // Python's own methods see the first letter when they choose between σ and ς. Jinja's filter does not.
    const lowered =
      capitalize === titleCase && found.length === 2 && /^\p{Cased}Σ$/u.test(found)
        ? changeCase(rest, (piece) => piece && "ς")
        : lower(rest);
    pieces.push(cut(text, done, index), capitalize(first), lowered);
    done = index + found.length;
  }
  return withMarkup(join([...pieces, cut(text, done)]), isMarkup(text));
}

export function pad(text: Text, width: number, fill: string, align: string): Text {
  checkLength(width);
  const room = Math.max(0, width - countCharacters(plain(text)));
  const left = align === ">" ? room : align === "<" ? 0 : (room >> 1) + (align === "center" ? room & width & 1 : 0);
  return join([fill.repeat(left), text, fill.repeat(room - left)]);
}

// Python's operations on strings, for the methods and the filters that share them.
import { checkLength, fail, spend } from "../budget.js";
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
  type Text,
  withMarkup,
} from "../values/text.js";
import { asInteger, asText, type Value } from "../values/value.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: Python breaks lines at the separators too.
const LINE_BREAK = /\r\n|[\n\v\f\r\x1c-\x1e\x85\u2028\u2029]/g;

export function strip(text: Text, chars: Value, sides: "left" | "right" | "both"): Text {
  const whole = plain(text);
  const set = chars === null ? undefined : plain(asText(chars));
  /** The width of the character at `at` if it is to go, else 0. */
  function strippedWidth(at: number): number {
    if (set === undefined) return isSpace(whole.charCodeAt(at)) ? 1 : 0;
    const character = String.fromCodePoint(whole.codePointAt(at) as number);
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
  const whole = plain(text);
  const sought = separator === null ? undefined : plain(asText(separator)) || fail("the separator is empty");
  const pieces: Text[] = [];
  let rest = sought === undefined ? strip(text, null, fromRight ? "right" : "left") : text;
  if (sought === undefined && plain(rest) === "") return [];
  const find = (within: string): number => {
    if (sought !== undefined) return fromRight ? within.lastIndexOf(sought) : within.indexOf(sought);
    let at = fromRight ? within.length - 1 : 0;
    while (at >= 0 && at < within.length && !isSpace(within.charCodeAt(at))) at += fromRight ? -1 : 1;
    return at < within.length ? at : -1;
  };
  const most = asInteger(limit) < 0 ? whole.length : asInteger(limit);
  for (let at = find(plain(rest)); at >= 0 && pieces.length < most; at = find(plain(rest))) {
    spend(8);
    const [before, after] = [cut(rest, 0, at), cut(rest, at + (sought?.length ?? 1))];
    pieces.push(fromRight ? after : before);
    rest = fromRight ? before : after;
    if (sought === undefined) rest = strip(rest, null, fromRight ? "right" : "left");
  }
  if (sought !== undefined || plain(rest) !== "") pieces.push(rest);
  return fromRight ? pieces.reverse() : pieces;
}

export function splitLines(text: Text, keepsEnds = false): Text[] {
  const lines: Text[] = [];
  let start = 0;
  for (const { 0: lineBreak, index } of plain(text).matchAll(LINE_BREAK)) {
    spend(8);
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

/** Gives each match a capital first letter, and small letters after it. */
export function capitalizeWords(text: Text, word: RegExp): Text {
  const pieces: Text[] = [];
  let done = 0;
  for (const { 0: found, index } of plain(text).matchAll(word)) {
    spend(16);
    const second = index + Array.from(found.slice(0, 2))[0].length;
    pieces.push(
      cut(text, done, index),
      upper(cut(text, index, second)),
      lower(cut(text, second, index + found.length)),
    );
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

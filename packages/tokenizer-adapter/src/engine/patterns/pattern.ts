// The patterns by which normalizers replace and pre-tokenizers split. Python's are Oniguruma's, so they are translated.
import { escapePattern } from "@x/contracts";
import { toRegExp } from "oniguruma-to-es";
import type { StageConfig } from "../stage-config.js";
import type { AlignedText } from "../text/aligned-text.js";
import type { Spans } from "../text/buffers.js";
import { pointAt, widthOf } from "../text/code-points.js";
import { ASSIGNED, type CharacterTable, withoutNewerCharacters } from "../text/unicode.js";

/** Adds the matches between `start` and `end` to `matches`, as if the text held nothing else. */
export type Pattern = (text: AlignedText, start: number, end: number, matches: Spans) => void;

export function readPattern(stage: StageConfig): Pattern {
  const pattern = stage.child("pattern");
  if (pattern.fields.Regex === " {2,}") return runsOfSpaces;
  const isLiteral = pattern.has("String") && pattern.text("String") !== "";
  return isLiteral ? literalPattern(pattern.text("String")) : regexPattern(readRegex(stage));
}

/** The stage's pattern as a global regular expression. */
export function readRegex(stage: StageConfig): RegExp {
  const pattern = stage.child("pattern");
  if (pattern.has("String")) return new RegExp(escapePattern(pattern.text("String")), "gu");
  const source = pattern.text("Regex");
  try {
    return toRegExp(source, { global: true });
  } catch (error) {
    throw pattern.unsupported(`cannot be run (${(error as Error).message}): ${JSON.stringify(source)}`);
  }
}

export function literalPattern(literal: string): Pattern {
  const first = literal.charCodeAt(0);
  return ({ units }, start, end, matches) => {
    for (let at = start; at + literal.length <= end; at++) {
      if (units[at] !== first) continue;
      let length = 1;
      while (length < literal.length && units[at + length] === literal.charCodeAt(length)) length++;
      if (length < literal.length) continue;
      matches.add(at, at + length);
      at += length - 1;
    }
  };
}

/** Every converted SentencePiece model has this pattern, and a regular expression would need the text as a string. */
const runsOfSpaces: Pattern = ({ units }, start, end, matches) => {
  for (let at = start + 1; at < end; at++) {
    if (units[at] !== 0x20 || units[at - 1] !== 0x20) continue;
    const runStart = at - 1;
    while (at < end && units[at] === 0x20) at++;
    matches.add(runStart, at);
  }
};

/** Each character of the table is a match of its own. */
export function characterPattern(table: CharacterTable): Pattern {
  return ({ units }, start, end, matches) => {
    for (let at = start; at < end; ) {
      const point = pointAt(units, at);
      if (table.of(point)) matches.add(at, at + widthOf(point));
      at += widthOf(point);
    }
  };
}

function regexPattern(regex: RegExp): Pattern {
  return (text, start, end, matches) => {
    const piece = hideNewerCharacters(text, start, end);
    let lastEnd = -1;
    regex.lastIndex = 0;
    for (let match = regex.exec(piece); match; match = regex.exec(piece)) {
      const matchEnd = match.index + match[0].length;
      // Oniguruma reports no empty match right after another match.
      if (matchEnd > lastEnd) matches.add(start + match.index, start + matchEnd);
      lastEnd = matchEnd;
      if (match[0] === "") regex.lastIndex = matchEnd + widthOf(piece.codePointAt(matchEnd) ?? 0);
    }
  };
}

function hideNewerCharacters(text: AlignedText, start: number, end: number): string {
  const piece = text.toString().slice(start, end);
  if (text.isAscii) return piece;
  for (let at = start; at < end; ) {
    const point = pointAt(text.units, at);
    if (!ASSIGNED.of(point)) return withoutNewerCharacters(piece);
    at += widthOf(point);
  }
  return piece;
}

import type { Pattern } from "../patterns/pattern.js";
import { pointAt, widthOf } from "../text/code-points.js";
import { CharacterTable, referenceTable, WHITE_SPACE, WORD_CHARACTER } from "../text/unicode.js";

export const PUNCTUATION: CharacterTable = referenceTable("punctuation");
const SCRIPT = referenceTable("script");

const [DROPPED, ALONE, WORD, SYMBOL] = [0, 1, 2, 3];

/** Matches the runs of characters of one kind, with white space between them. */
function runsOf(kindOf: (point: number) => number): Pattern {
  const kinds = new CharacterTable((point) => (WHITE_SPACE.of(point) ? DROPPED : kindOf(point)));
  return ({ units }, start, end, runs) => {
    let runStart = start;
    let runKind = DROPPED;
    for (let at = start; at < end; ) {
      const point = pointAt(units, at);
      const kind = kinds.of(point);
      if (kind !== runKind || kind === ALONE) {
        if (runKind !== DROPPED) runs.add(runStart, at);
        runStart = at;
        runKind = kind;
      }
      at += widthOf(point);
    }
    if (runKind !== DROPPED) runs.add(runStart, end);
  };
}

export const spacedWords = (): Pattern => runsOf(() => WORD);
export const bertWords = (): Pattern => runsOf((point) => (PUNCTUATION.of(point) ? ALONE : WORD));
export const wordsAndSymbols = (): Pattern => runsOf((point) => (WORD_CHARACTER.of(point) ? WORD : SYMBOL));

/** A character of no script joins the run before it, and is dropped where there is none. */
export const scriptRuns: Pattern = ({ units }, start, end, runs) => {
  let runStart = start;
  let runScript = 0;
  for (let at = start; at < end; at += widthOf(pointAt(units, at))) {
    const script = SCRIPT.of(pointAt(units, at));
    if (script === 0 || script === runScript) continue;
    if (runScript !== 0) runs.add(runStart, at);
    runStart = at;
    runScript = script;
  }
  if (runScript !== 0) runs.add(runStart, end);
};

export function runsOfLength(length: number): Pattern {
  return ({ units }, start, end, runs) => {
    for (let at = start; at < end; ) {
      const runStart = at;
      for (let count = 0; count < length && at < end; count++) at += widthOf(pointAt(units, at));
      runs.add(runStart, at);
    }
  };
}

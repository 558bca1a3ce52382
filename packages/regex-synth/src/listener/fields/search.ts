// The listener for real values, such as a column of a table. It finds the values' formats, and takes each field's best
// reading. A negative example that still matches is a near miss: one field was read too widely. So the search tries
// the changes of one field that refuse it, cheapest first.
//
//   + 09:30  + 23:59  - 24:00      `[0-9]{2}:[0-9]{2}` takes 24:00, and the time's reading with ranges does not.
import { codePointsOf } from "../../shapes/atom.js";
import { keyOf, type Shape } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import type { Reading } from "./field.js";
import { type Format, findFormats, readingOf, scoreOf } from "./formats.js";

const MAX_READINGS = 20;
const MAX_TRIED = 100;
/** The readings that fit and are changed further, to give the user something to choose from. */
const VARIED = 2;
const AIMED_GAIN = 3;

interface Trial {
  readonly score: number;
  readonly format: Format;
  readonly picks: readonly number[];
}

/** The positions where a shape can end, from any of `starts`. */
function endsOf(shape: Shape, text: readonly number[], starts: ReadonlySet<number>): ReadonlySet<number> {
  let current = starts;
  for (const item of shape) {
    if (current.size === 0) break;
    const ends = new Set<number>();
    if (item.kind === "run") {
      for (const start of current) {
        for (let at = start; at < text.length && at - start < item.max && item.atom.set.has(text[at]); at++)
          if (at + 1 - start >= item.min) ends.add(at + 1);
      }
    } else if (item.kind === "choice") {
      for (const option of item.options) for (const end of endsOf(option, text, current)) ends.add(end);
    } else {
      for (let count = 0; count <= item.max && current.size > 0; count++) {
        if (count >= item.min) current = new Set([...current].filter((end) => ends.size < ends.add(end).size));
        current = endsOf(item.body, text, current);
      }
    }
    current = ends;
  }
  return current;
}

function matches(shape: Shape, text: readonly number[]): boolean {
  return endsOf(shape, text, new Set([0])).has(text.length);
}

/** Readings that match all the positives and none of the negatives, best first. */
export function searchFields(positives: readonly string[], negatives: readonly string[], hasTime: HasTime): Reading[] {
  if (!positives.some(Boolean)) return [];
  const refused = negatives.map(codePointsOf);
  const numbers = new Set(negatives.flatMap((text) => text.match(/\d+/g) ?? []));
  const trialOf = (format: Format, picks: readonly number[], repair?: Reading): Trial => {
    const isAimedAt = numbers.has(repair?.justBeyond ?? "");
    return { score: scoreOf(format, picks) + (isAimedAt ? AIMED_GAIN : 0), format, picks };
  };
  const waiting = findFormats(positives, hasTime).flatMap((format) => {
    const plain = format.fields.map(() => 0);
    const ranged = format.fields.map((field) =>
      Math.max(
        0,
        field.readings().findIndex(({ checksRange }) => checksRange),
      ),
    );
    return [trialOf(format, plain), trialOf(format, ranged)];
  });
  const best = Math.max(...waiting.map(({ score }) => score));
  const tried = new Set<string>();
  const fitting: Reading[] = [];
  while (fitting.length < MAX_READINGS && tried.size < MAX_TRIED && (hasTime() || tried.size === 0)) {
    const trial = waiting.sort((a, b) => a.score - b.score).pop();
    if (!trial) break;
    const { format, picks, score } = trial;
    const reading = readingOf(format, picks);
    if (tried.size === tried.add(keyOf(reading.shape)).size) continue;
    const nearMiss = refused.find((text) => matches(reading.shape, text));
    if (!nearMiss && fitting.push({ ...reading, score, repairCost: best - score }) > VARIED) continue;
    let starts: ReadonlySet<number> = new Set([0]);
    const fields = format.fields.map(({ readings }) => readings());
    fields.forEach((field, at) => {
      const rest = fields.flatMap((later, index) => (index > at ? later[picks[index]].shape : []));
      for (let pick = picks[at] + 1; pick < field.length; pick++) {
        if (nearMiss && endsOf(rest, nearMiss, endsOf(field[pick].shape, nearMiss, starts)).has(nearMiss.length))
          continue;
        waiting.push(trialOf(format, picks.with(at, pick), nearMiss && field[pick]));
      }
      if (nearMiss) starts = endsOf(field[picks[at]].shape, nearMiss, starts);
    });
  }
  return fitting.sort((a, b) => b.score - a.score);
}

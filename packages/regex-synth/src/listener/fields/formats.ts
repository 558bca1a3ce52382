// Finds the likeliest formats of some values: the ways to cut them all into the same row of fields.
//
//   $5.99         $  5      .  99       A place is a position in each value. Each cut leads from one place to a later
//   $1,299.50     $  1,299  .  50       one, and the best paths from the start to the end are the formats.
import { optional } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import { datesAndTimes, knownWords } from "./calendar.js";
import { alternatives, fixedStarts, lists, optionalParts, runs, symbols } from "./cuts.js";
import { type Cut, type Field, lazyField, type Reading, type ReadValues, sum, wrapped } from "./field.js";
import { groupedNumbers, splitNumbers } from "./numbers.js";
import { readRun } from "./runs.js";
import { fileNames, personalNames, quantities, standardFields } from "./well-known.js";

const PATHS_KEPT = 8;
const READINGS_KEPT = 24;
/** A place is dropped when one that is further on in every value scores this much more. */
const MARGIN = 7;
/** How deep optional parts, lists and alternatives nest. */
const MAX_DEPTH = 2;
/** In places visited: for one row of fields, and for all that are nested in it. */
const MAX_PLACES = 150;
const MAX_NESTED_PLACES = 600;
/** Values that have more than this in all are read as one run. */
const MAX_CHARACTERS = 6000;

/** A row of fields, with the score of their best readings. */
export interface Format {
  readonly fields: readonly Field[];
  readonly score: number;
  /** The place at the start of each field, with the score up to there. */
  readonly stops: readonly (readonly [Place, number])[];
}

interface Place {
  readonly positions: readonly number[];
  readonly progress: number;
  /** The best ways to get here. */
  formats: Format[];
  /** The well-known fields that end here. Their scores are gains over the plain fields that they stand for. */
  readonly known: (Cut & { readonly from: Place })[];
}

/** A format with one reading picked for each field. */
export function readingOf(format: Format, picks: readonly number[]): Reading {
  const picked = format.fields.map((field, at) => field.readings()[picks[at]]);
  return {
    shape: picked.flatMap(({ shape }) => shape),
    score: scoreOf(format, picks),
    checksRange: picked.some(({ checksRange }) => checksRange),
    isKnown: picked.some(({ isKnown }) => isKnown),
  };
}

export function scoreOf({ fields }: Format, picks: readonly number[]): number {
  let [total, checks] = [0, 0];
  fields.forEach((field, at) => {
    const { score, checksRange } = field.readings()[picks[at]];
    total += score;
    if (checksRange) checks++;
  });
  // Checking ranges is one decision, however many fields it touches.
  return total + 1.6 * Math.max(0, checks - 1);
}

/** A format's best reading, and each that differs from it in one field. */
function readingsOf(format: Format): Reading[] {
  const best = format.fields.map(() => 0);
  const changes = format.fields.flatMap((field, at) =>
    field
      .readings()
      .slice(1, 12)
      .map((_, pick) => best.with(at, pick + 1)),
  );
  return [best, ...changes].map((picks) => readingOf(format, picks));
}

function memoized(read: ReadValues): ReadValues {
  const known = new Map<string, Field>();
  return (values) => {
    const key = JSON.stringify(values);
    const field = known.get(key) ?? read(values);
    known.set(key, field);
    return field;
  };
}

function* cutsOf(texts: readonly string[], readers: readonly ReadValues[], isStart: boolean): Generator<Cut> {
  yield* symbols(texts);
  yield* runs(texts, readers[readers.length - 1]);
  yield* fixedStarts(texts);
  yield* groupedNumbers(texts);
  yield* splitNumbers(texts);
  if (readers.length === 1) return;
  yield* optionalParts(texts, readers[0]);
  yield* lists(texts, readers[0], isStart);
  if (isStart && readers.length > MAX_DEPTH) yield* alternatives(texts, readers[0]);
}

function extend(from: Place, field: Field, to: Place): void {
  const longer = from.formats.map(
    ({ fields, score, stops }): Format => ({
      fields: [...fields, field],
      score: score + field.score,
      stops: [...stops, [from, score]],
    }),
  );
  to.formats = [...to.formats, ...longer].sort((a, b) => b.score - a.score).slice(0, PATHS_KEPT);
}

/** Once all plain paths to a place are in, each well-known field that ends there takes the score of the best that it spans. */
function settleKnown(place: Place, readAsRun: ReadValues): void {
  const gainers = new Set<Field>();
  // From the innermost out, so that a mail address gains on its host name. Rivals for one stretch do not gain on each other.
  for (const { from, values, field } of place.known.toReversed()) {
    const spans = place.formats.flatMap(({ score, stops, fields }) => {
      const at = stops.findIndex(([stop]) => stop === from);
      return at < 0 || gainers.has(fields[at]) ? [] : score - stops[at][1];
    });
    const settled = wrapped(field, -Math.max(readAsRun(values).score, ...spans), (shape) => shape);
    gainers.add(settled);
    extend(from, settled, place);
  }
}

function outruns({ formats, positions }: Place, other: Place): boolean {
  return (
    formats[0]?.score > other.formats[0].score + MARGIN &&
    positions.every((position, at) => position >= other.positions[at])
  );
}

/** `readers` read what is nested in these values, each one level deeper. The last reads any values as one run. */
function search(values: readonly string[], readers: readonly ReadValues[], canGoOn: () => boolean): Format[] {
  const total = sum(values.map(({ length }) => length));
  const start: Place = {
    positions: values.map(() => 0),
    progress: 0,
    formats: [{ fields: [], score: 0, stops: [] }],
    known: [],
  };
  const waiting = new Map([["", start]]);
  for (let count = 0; ; count++) {
    const [key, place] = [...waiting].reduce((a, b) => (b[1].progress < a[1].progress ? b : a));
    settleKnown(place, readers[readers.length - 1]);
    if (place.progress === total) return place.formats;
    waiting.delete(key);
    if (count > 0 && (count > MAX_PLACES || [...waiting.values()].some((other) => outruns(other, place)))) continue;

    const after = (taken: readonly string[]): Place => {
      const positions = place.positions.map((position, at) => position + taken[at].length);
      const next = waiting.get(positions.join()) ?? { positions, progress: sum(positions), formats: [], known: [] };
      waiting.set(positions.join(), next);
      return next;
    };
    const texts = values.map((value, at) => value.slice(place.positions[at]));
    for (const cut of cutsOf(texts, canGoOn() ? readers : readers.slice(-1), count === 0)) {
      extend(place, cut.field, after(cut.values));
    }
    if (values.some((value, at) => isWithinWord(value, place.positions[at]))) continue;
    for (const known of [standardFields, fileNames, quantities, datesAndTimes, knownWords, personalNames]) {
      for (const cut of known(texts)) after(cut.values).known.push({ ...cut, from: place });
    }
  }
}

function isWithinWord(text: string, at: number): boolean {
  return at > 0 && /^(?:\p{L}\p{L}|\p{Ll}\d|\d\d|\d\p{Ll})/u.test(text.slice(at - 1, at + 1));
}

/** The best formats of some values, best first. */
export function findFormats(values: readonly string[], hasTime: HasTime): Format[] {
  let visited = 0;
  const canGoOn = (): boolean => hasTime() && ++visited <= MAX_NESTED_PLACES;
  let readers = [memoized(readRun)];
  const isLong = sum(values.map(({ length }) => length)) > MAX_CHARACTERS;
  while (readers.length <= MAX_DEPTH && !isLong) {
    const deeper = readers;
    const read = memoized((nested) => {
      const [best, ...others] = search(nested, deeper, canGoOn);
      return lazyField(best.score, () =>
        [...readingsOf(best), ...others.slice(0, 2).flatMap((format) => readingsOf(format).slice(0, 2))]
          .sort((a, b) => b.score - a.score)
          .slice(0, READINGS_KEPT),
      );
    });
    readers = [read, ...deeper];
  }
  // The empty text has no field of its own, so it makes the whole optional.
  const mayBeEmpty = values.includes("");
  if (!mayBeEmpty && !isLong) return search(values, readers, canGoOn);
  const field = wrapped(readers[0](values.filter(Boolean)), 2, (shape) => (mayBeEmpty ? [optional(shape)] : shape));
  return [{ fields: [field], score: field.score, stops: [] }];
}

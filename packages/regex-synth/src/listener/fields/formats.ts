// Finds the likeliest formats of some values: the ways to cut them all into the same row of fields.
//
//   80,443         80,443           The first field is a run, punctuation, a well-known field, or a rule of the grammar.
//   22,3000-3005   22,3000-3005     What is left after it, and each column that a rule holds, is read in the same way.
import { keyOf, optional } from "../../shapes/shape.js";
import type { HasTime } from "../budget.js";
import { datesAndTimes, knownWords } from "./calendar.js";
import { COSTS } from "./costs.js";
import { type Cut, distinct, type Field, lazyField, type Reading, sum, wrapped } from "./field.js";
import { bracketed, type Form, type Rule, rulesFor } from "./grammar.js";
import { groupedNumbers, splitNumbers } from "./numbers.js";
import { plainFields } from "./plain-fields.js";
import { readRun } from "./runs.js";
import { disorderOf, isWord, outlineOf } from "./tokens.js";
import { amounts, fileNames, freeText, personalNames, quantities, standardFields } from "./well-known.js";

const FORMATS_KEPT = 12;
const READINGS_KEPT = 30;
/** How far the search may stray from the most promising steps, in all. */
const SLACK = 9;
/** The quick guess takes a loop for granted, so it is unfair to a rule that pays for one. */
const RULE_BONUS = 3;
/** A field is dropped when it cannot come within this of the best format. */
const MARGIN = 5;
/** In characters looked at. Past the first, only the most promising step is read; past the second, the rest is one run. */
const [WIDE_WORK, MAX_WORK] = [60_000, 150_000];
/** Values that have more characters than this in all, or more fields, are read as one run. */
const MAX_CHARACTERS = 6000;
const MAX_DEPTH = 300;
/** So are those inside this many rules. A list spells its item twice, so each level may double a pattern. */
const MAX_NESTING = 8;
/** A number plate, a telephone number with its extension, and the like. */
const CODE = /^[\p{Lu}\p{Lo}\p{Nd} ()+./-]{4,}(?:(?<=\D\d+)x\d+)?$/u;

const WELL_KNOWN = [standardFields, fileNames, quantities, amounts, datesAndTimes, knownWords, personalNames, freeText];

/** A row of fields, with the score of their best readings. */
export interface Format {
  readonly fields: readonly Field[];
  readonly score: number;
}

/** A field that can come next. It is read only if its promise, a quick guess at the score of the whole, is good. */
interface Step {
  readonly values: readonly string[];
  readonly promise: number;
  readonly isPlain?: true;
  readonly read: (slack: number) => Field;
}

interface Column {
  readonly slack: number;
  /** Best first. */
  readonly formats: Format[];
  /** The best score without a well-known field that spans the whole. Such a field's own score is its gain over this. */
  readonly plainScore: number;
  readonly field: Field;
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

function columnOf(all: readonly Format[], slack: number, plainScore?: number): Column {
  const formats = all.toSorted((a, b) => b.score - a.score).slice(0, FORMATS_KEPT);
  const [best, ...others] = formats;
  const field = lazyField(best.score, () => {
    const readings = [...readingsOf(best), ...others.slice(0, 4).flatMap((format) => readingsOf(format).slice(0, 2))];
    const seen = new Set<string>();
    return readings
      .sort((a, b) => b.score - a.score)
      .filter(({ shape }) => seen.size < seen.add(keyOf(shape)).size)
      .slice(0, READINGS_KEPT);
  });
  return { formats, slack, plainScore: plainScore ?? best.score, field };
}

/** A rule's best form around its columns' best readings, and each reading that differs from that in one of them. */
function fieldOfRule({ forms }: Rule, columns: readonly Field[]): Field {
  const inner = sum(columns.map(({ score }) => score));
  return lazyField(inner + forms[0].score, () => {
    const best = columns.map(({ readings }) => readings()[0]);
    const changed = columns.flatMap(({ readings }, at) =>
      readings().flatMap((reading, rank) => (rank > 0 ? [best.with(at, reading)] : [])),
    );
    const write = (form: Form, parts: readonly Reading[]): Reading => ({
      ...(parts.length === 1 || parts[0] !== best[0] ? parts[0] : {}),
      shape: form.write(parts.map(({ shape }) => shape)),
      score: form.score + sum(parts.map(({ score }) => score)),
      isKnown: parts.some(({ isKnown }) => isKnown),
    });
    return [...forms.map((form) => write(form, best)), ...changed.map((parts) => write(forms[0], parts))];
  });
}

function restOf(texts: readonly string[], values: readonly string[]): string[] {
  return texts.map((text, at) => text.slice(values[at].length));
}

/** A part that only some values have, and that starts or ends inside a word, costs more than one between punctuation. */
function costOfCutting(texts: readonly string[], values: readonly string[]): number {
  const isInside = (value: string, at: number): boolean =>
    value !== "" && /^[\p{L}\p{Nd}]{2}/u.test(texts[at].slice(value.length - 1, value.length + 1));
  return values.some(isInside) && values.some((value, at) => !isInside(value, at)) ? COSTS.withinWord : 0;
}

/** The best formats of some values, best first. */
export function findFormats(examples: readonly string[], hasTime: HasTime): Format[] {
  // The parts of a code keep their lengths. Where words or lengths vary, a number's length is more likely chance.
  const isCode = examples.every((text) => CODE.test(text));
  const readAsRun = memoized((values) => readRun(values, !isCode));
  const disorder = memoized((values) => disorderOf(values.map(outlineOf)));
  const known = new Map<string, Column>();
  let [work, depth, nesting] = [0, 0, 0];

  function readRule(rule: Rule, slack: number): Field {
    nesting++;
    const columns = rule.columns.map((column) => read(column, slack).field);
    nesting--;
    return fieldOfRule(rule, columns);
  }

  /** The fields that can come next, the most promising first. */
  function stepsFor(texts: readonly string[], slack: number): Step[] {
    const ofRule = (rule: Rule): Step => ({
      values: rule.values,
      promise: rule.forms[0].score + RULE_BONUS - sum([...rule.columns, restOf(texts, rule.values)].map(disorder)),
      read: (left) => readRule(rule, left),
    });
    const ofCut = ({ values, field }: Cut): Step => ({
      values,
      promise: -disorder(restOf(texts, values)) - (values.every(isWord) ? 1.5 : disorder(values)),
      isPlain: true,
      read: () => field,
    });
    const brackets = bracketed(texts);
    if (brackets && slack < 3) return [ofRule(brackets)];
    const cuts = [...plainFields(texts, readAsRun)];
    const rules = hasTime() || cuts.length === 0 ? [...rulesFor(texts, isCode)] : [];
    const steps = [...rules.concat(brackets ?? []).map(ofRule), ...cuts.map(ofCut)];
    return steps.sort((a, b) => b.promise - a.promise);
  }

  /** `slack` is how far behind the most promising step another may be, and still be read. Each such step uses some up. */
  function search(texts: readonly string[], slack: number): Column {
    const formats: Format[] = [];
    let best = -Infinity;
    const isWhole = (values: readonly string[]): boolean => !restOf(texts, values).some(Boolean);
    function follow(values: readonly string[], own: Field, left: number): void {
      const [field, rest] = [wrapped(own, costOfCutting(texts, values)), restOf(texts, values)];
      if (field.score - disorder(rest) < best - MARGIN) return;
      for (const { fields, score } of read(rest, left).formats.slice(0, FORMATS_KEPT / 2)) {
        formats.push({ fields: [field, ...fields], score: field.score + score });
        best = Math.max(best, field.score + score);
      }
    }
    const steps = stepsFor(texts, slack);
    // Texts of one outline may always be a plain row of fields, whose lengths the promise knows nothing of.
    const plainest = distinct(texts.map(outlineOf)).length === 1 && steps.find(({ isPlain }) => isPlain);
    for (const [rank, step] of steps.entries()) {
      const left = slack - (step === plainest ? 0 : (steps[0].promise - step.promise) * 0.7 + 0.3 * rank);
      if (rank === 0 || (left >= 0 && work < WIDE_WORK) || (step.isPlain && isWhole(step.values)))
        follow(step.values, step.read(Math.max(0, left)), Math.max(0, left));
    }
    // In a part that one value alone has, `22,443` is more often two items than thousands.
    const numbers = texts.length > 1 || examples.length === 1 ? [...groupedNumbers(texts), ...splitNumbers(texts)] : [];
    for (const { values, field } of numbers) follow(values, field, slack);
    const wellKnown = WELL_KNOWN.flatMap((find) => [...find(texts)]);
    const gainOn = ({ values, field }: Cut, score: number): void => follow(values, wrapped(field, -score), slack);
    for (const cut of wellKnown) if (!isWhole(cut.values)) gainOn(cut, read(cut.values, slack).plainScore);
    const plainScore = best;
    for (const cut of wellKnown) if (isWhole(cut.values)) gainOn(cut, plainScore);
    return columnOf(formats, slack, plainScore);
  }

  function read(texts: readonly string[], slack: number): Column {
    const key = JSON.stringify(texts);
    const earlier = known.get(key);
    if (earlier && (earlier.slack > slack - 2 || work > WIDE_WORK)) return earlier;
    if (!texts.some(Boolean)) return columnOf([{ fields: [], score: 0 }], Infinity);
    work += key.length;
    if (key.length > MAX_CHARACTERS || depth > MAX_DEPTH || nesting > MAX_NESTING || work > MAX_WORK) {
      const whole = readAsRun(texts.filter(Boolean));
      const field = texts.includes("") ? wrapped(whole, COSTS.optional, (shape) => [optional(shape)]) : whole;
      return columnOf([{ fields: [field], score: field.score }], Infinity);
    }
    depth++;
    const column = search(texts, slack);
    depth--;
    known.set(key, column);
    return column;
  }

  return read(examples, SLACK).formats;
}

function memoized<Result>(read: (values: readonly string[]) => Result): (values: readonly string[]) => Result {
  const known = new Map<string, Result>();
  return (values) => {
    const key = JSON.stringify(values);
    const result = known.get(key) ?? read(values);
    known.set(key, result);
    return result;
  };
}

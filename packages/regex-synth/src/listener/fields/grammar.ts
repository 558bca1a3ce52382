// The rules that hold other parts: brackets, an optional part, a list, a loop and a choice. Each says which columns of
// values it holds, and how it is written around them. Every column is read by the whole grammar again, so any rule may
// hold any other, and the items of a list are learnt from all the items at once.
import { charactersOf, codePointsOf } from "../../shapes/atom.js";
import { choice, group, optional, type Shape, verbatim, withoutInAnyText } from "../../shapes/shape.js";
import { alignmentsOf } from "./alignments.js";
import { COSTS } from "./costs.js";
import { distinct, sum, urnScore } from "./field.js";
import { commonPrefix } from "./runs.js";
import {
  ALPHANUMERIC,
  HIDDEN,
  isWord,
  literally,
  loosenessOf,
  marksOf,
  outlineOf,
  searchFor,
  withBracketsHidden,
} from "./tokens.js";

const MAX_OPTIONS = 5;
const MAX_SEPARATORS = 5;

/** One way to write a rule around the shapes of its columns. */
export interface Form {
  readonly score: number;
  readonly write: (parts: readonly Shape[]) => Shape;
}

export interface Rule {
  /** What it takes from the start of each text. */
  readonly values: readonly string[];
  readonly columns: readonly (readonly string[])[];
  /** Best first. */
  readonly forms: readonly Form[];
}

type Parts = Omit<Rule, "values">;
type WriteRounds = (parts: readonly Shape[], min: number, max: number) => Shape;

/** Any text inside a list or brackets stops at their punctuation. */
function within(shape: Shape, marks: string): Shape {
  return withoutInAnyText(shape, charactersOf(codePointsOf(marks)));
}

/** Brackets or quotes of one kind, at the start of every text. */
export function bracketed(texts: readonly string[]): Rule | undefined {
  if (!texts.every((text) => /^[([{<"']/.test(text) && text[0] === texts[0][0])) return undefined;
  const pair = new RegExp(`^.${HIDDEN}*`);
  const values = texts.map((text) => text.slice(0, pair.exec(withBracketsHidden(text))?.[0].length));
  if (values.some(({ length }) => length < 2)) return undefined;
  const [open, close] = [values[0][0], values[0].slice(-1)];
  const write = ([inner]: readonly Shape[]): Shape =>
    verbatim(open).concat(within(inner, open + close), verbatim(close));
  return { values, columns: [values.map((value) => value.slice(1, -1))], forms: [{ score: -COSTS.brackets, write }] };
}

function crossingCost(mark: string, hidden: readonly string[]): number {
  const own = loosenessOf(mark);
  const crossed = own < 0 ? 0 : hidden.filter((text) => loosenessOf(text) > own).length;
  return COSTS.crossing * Math.sqrt(crossed);
}

function thinCost(hidden: readonly string[]): number {
  const [only, other] = distinct(hidden.filter(Boolean));
  return other === undefined && /\p{L}{2}/u.test(only) ? COSTS.thinToken * Math.max(0, outlineOf(only).length - 2) : 0;
}

function optionalPart(values: readonly string[], hidden: readonly string[]): Parts {
  const first = hidden.find(Boolean) ?? "";
  const crossing = crossingCost(isWord(first[0]) ? first.slice(-1) : first[0], hidden) / 2;
  // Of `7(?:-9)?` and `(?:7-)?9`, people write the first.
  const isNextWord = hidden.every((text) => /^(?:[ _-]\p{L}\p{Ll}+)?$/u.test(text)) && distinct(hidden).length > 2;
  const cost = COSTS.optional + (isWord(first[0]) ? 0.1 : 0) + (isNextWord ? COSTS.unpooled : 0);
  const score = urnScore(values.map(Boolean), () => 0.5) - cost - crossing - thinCost(hidden);
  return { columns: [values.filter(Boolean)], forms: [{ score, write: ([part]) => [optional(part)] }] };
}

/** How often a part may come, given how often it did. `least` is the lowest count that the rule can write. */
function countForms(
  counts: readonly number[],
  least: number,
  costs: Readonly<Record<"any" | "more" | "fixed", number>>,
  write: WriteRounds,
): Form[] {
  const [low, high] = [Math.min(...counts), Math.max(...counts)];
  const from = (min: number): number => urnScore(counts, (count) => 0.35 * 0.65 ** Math.min(count - min, 12));
  const bounds: [min: number, max: number, score: number][] = [[least, Infinity, from(least)]];
  if (low > least) bounds.push([least + 1, Infinity, from(least + 1) - costs.more]);
  if (low > least + 1) bounds.push([low, Infinity, from(least + 1) - 1.5 - costs.more]);
  bounds.push([low, high, low === high ? -costs.fixed - 0.1 * Math.min(low, 12) : from(least) - 2.5]);
  return bounds
    .map(([min, max, score]): Form => ({ score: score - costs.any, write: (parts) => write(parts, min, max) }))
    .sort((a, b) => b.score - a.score);
}

/** Each value's pieces between the matches of a pattern in its hidden twin, and the matches. */
function split(values: readonly string[], hidden: readonly string[], border: RegExp): [string[][], string[]] {
  const borders: string[] = [];
  const rows = values.map((value, at) => {
    const pieces: string[] = [];
    let start = 0;
    (value ? hidden[at].split(border) : []).forEach(({ length }, index) => {
      (index % 2 === 0 ? pieces : borders).push(value.slice(start, start + length));
      start += length;
    });
    return pieces;
  });
  return [rows, borders];
}

/** Columns that each keep a length, a word or a kind of their own, as in `555-01-2345`, are no list. */
function areFields(rows: readonly (readonly string[])[]): boolean {
  const columns = rows[0].map((_, at) => rows.map((row) => row[at]));
  const steady = (traitOf: (item: string) => unknown): unknown[] =>
    columns.map((column) => distinct(column.map(traitOf))).flatMap((traits) => (traits.length === 1 ? traits : []));
  const widths = steady(({ length }) => length);
  if (rows.length > 1 && widths.length === columns.length && distinct(widths).length > 1) return true;
  if (rows.length > 2 && steady((item) => item).some((item) => /\p{L}/u.test(String(item)))) return true;
  const countsOf = (mark: string): number[] =>
    columns.map((column) => column.filter((item) => item.includes(mark, 1)).length);
  const isOwn = (mark: string): boolean => Math.max(...countsOf(mark)) > rows.length / 2 && countsOf(mark).includes(0);
  if (marksOf(rows.flat()).some(isOwn)) return true;
  return distinct(steady((item) => outlineOf(item)[0])).length > 1;
}

function* lists(values: readonly string[], hidden: readonly string[], next: string): Generator<Parts> {
  const marks = marksOf(hidden).filter((mark) => !hidden.some((text) => text.includes(mark + HIDDEN)));
  const sources = marks.slice(0, MAX_SEPARATORS).map((mark) => (mark === " " ? " +" : ` *${literally(mark)}+ *`));
  if (marks.includes(" ") && marks.length > 2) sources.push(` [^${ALPHANUMERIC}${HIDDEN} ]+ `);
  if (marks.filter((mark) => "-._".includes(mark)).length > 1 && /\p{L}/u.test(values[0])) sources.push("[-._]");
  for (const source of sources) {
    const [rows, separators] = split(values, hidden, searchFor(`(${source})`));
    const [items, counts] = [rows.flat(), rows.map(({ length }) => length)];
    if (items.includes("") || separators.length === 0) continue;
    const areWords = items.every((item) => /^\p{L}[\p{Ll}_]*$/u.test(item)) && /^[-_/. ]$/.test(separators[0]);
    const isFixed = distinct(counts).length === 1;
    if (isFixed && (areFields(rows) || (counts[0] === 2 && items.every(isWord)))) continue;
    const isShort = Math.max(...counts) === 2 && !isFixed && /^[-.:/]$/.test(separators[0]) && !areWords;
    const cutsItem = /[,;&|]/.test(separators[0]) && /[-.:=]/.test(next);
    const cost = COSTS.list + (isShort ? COSTS.shortList : 0) + (cutsItem ? COSTS.crossing : 0);
    // A slug or a path has any number of words, though a few may happen to have as many.
    const fixed = areWords && separators[0] !== " " ? 2 * counts.length : COSTS.fixedCount;
    const more = COSTS.moreRounds + (areWords ? (separators[0] === "-" ? -1 : 1) : 0);
    const write: WriteRounds = ([whole, separator], min, max) => {
      const item = within(whole, separators.join(""));
      const round = [...separator, ...item];
      return min === 2 && max === 2 ? [...item, ...round] : [...item, group(round, min - 1, max - 1)];
    };
    const any = cost + crossingCost(separators[0], hidden);
    yield { columns: [items, separators], forms: countForms(counts, 1, { any, more, fixed }, write) };
  }
}

/** Rounds that each start alike, as in `/usr/bin` and `1h30m`, or that each end in one mark. */
function* loops(values: readonly string[], hidden: readonly string[]): Generator<Parts> {
  const outlines = hidden.filter(Boolean).map(outlineOf);
  if (outlines.every(({ length }) => length < 3)) return;
  const [firsts, lasts] = [0, -1].map((end) => distinct(outlines.map((outline) => outline.at(end) ?? "")));
  const starts: Readonly<Record<string, string>> = { 0: "(?<=\\p{L})(?=\\d)", A: "(?<!^)(?=\\p{Lu})" };
  const isBare = hidden.every(isWord);
  const borders: string[] = [];
  if (firsts.length === 1 && !isWord(firsts[0])) borders.push(`(?<!^)(?=${literally(firsts[0])})`);
  if (lasts.length === 1 && !isWord(lasts[0]) && lasts[0] !== HIDDEN) borders.push(`(?<=${literally(lasts[0])})(?!$)`);
  if (isBare && firsts.length === 1 && firsts[0] in starts) borders.push(starts[firsts[0]]);
  for (const border of borders) {
    const [rows] = split(values, hidden, searchFor(`(${border})`));
    const counts = rows.map(({ length }) => length);
    if (Math.max(...counts) < 2 || distinct(counts).length === 1) continue;
    if (!isBare && rows.flat().some((round) => round.length === 1)) continue;
    const marks = [...firsts, ...lasts].filter((mark) => !isWord(mark) && border.includes(mark)).join("");
    const write: WriteRounds = ([round], min, max) => [group(within(round, marks), min, max)];
    const any = COSTS.list + (isBare ? COSTS.bareLoop : crossingCost(marks, hidden));
    const costs = { any: any + (/[,;&|:]/.test(marks) ? COSTS.unpooled : 0), more: 2 * COSTS.moreRounds, fixed: 0 };
    yield { columns: [rows.flat()], forms: countForms(counts, Math.min(1, ...counts), costs, write) };
  }
}

/** One option for each kind of start, for each outline, or for each outline and length. */
function* choices(values: readonly string[], hidden: readonly string[], isCode: boolean): Generator<Parts> {
  const outlines = hidden.map((text) => outlineOf(isCode ? text : text.toLowerCase()).replaceAll(HIDDEN, ""));
  // What all the options would start with stands before the choice.
  if (/^(?:[^\p{L}\p{Nd}]|\p{Ll}{2})/u.test(commonPrefix(values))) return;
  const loose = outlines.map((outline) => outline.replace(/[0Aa]+/g, "a"));
  const keyings = [
    loose.map(([first]) => first),
    outlines.map(([first]) => first),
    loose,
    outlines,
    outlines.map((outline, at) => outline + values[at].length),
  ];
  const found = new Set<string>();
  for (const keys of keyings) {
    const kinds = distinct(keys);
    const options = keys.map((key) => kinds.indexOf(key));
    if (kinds.length === 1 || kinds.length > MAX_OPTIONS || found.size === found.add(options.join()).size) continue;
    const thinness = sum(kinds.map((kind) => thinCost(hidden.filter((_, at) => keys[at] === kind))));
    const score =
      -thinness +
      urnScore(options, () => 1 / kinds.length, kinds.length) -
      kinds.length * (isCode ? COSTS.optionInCode : COSTS.option + (values.every(isWord) ? COSTS.withinWord / 2 : 0));
    const columns = kinds.map((kind) => values.filter((_, at) => keys[at] === kind));
    yield { columns, forms: [{ score, write: (parts): Shape => [choice(parts)] }] };
  }
}

/** The rules that can come next in all the texts. */
export function* rulesFor(texts: readonly string[], isCode: boolean): Generator<Rule> {
  const allHidden = texts.map(withBracketsHidden);
  for (const ends of alignmentsOf(allHidden)) {
    if (ends.some((end, at) => allHidden[at][end] === HIDDEN || /^[\udc00-\udfff]/.test(texts[at][end] ?? "")))
      continue;
    const [values, hidden] = [texts, allHidden].map((all) => all.map((text, at) => text.slice(0, ends[at])));
    const next = texts.map((text, at) => text.charAt(ends[at])).join("");
    const isAbsent = values.includes("");
    const readings = isAbsent ? [optionalPart(values, hidden)] : lists(values, hidden, next);
    for (const { columns, forms } of [...readings, ...loops(values, hidden)]) {
      const cost = isCode ? COSTS.inCode : 0;
      yield { values, columns, forms: forms.map(({ score, write }) => ({ score: score - cost, write })) };
    }
    if (!isAbsent) for (const reading of choices(values, hidden, isCode)) yield { values, ...reading };
  }
}

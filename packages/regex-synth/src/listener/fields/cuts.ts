// What can come next in all the texts at once: fixed text, a run, a part that only some have, a list, or alternatives.
// Each takes the longest value that it can from the start of each text, so there are few ways to cut.
import { atomOf, charactersOf, codePointsOf } from "../../shapes/atom.js";
import { choice, group, optional, run, type Shape, verbatim } from "../../shapes/shape.js";
import { kindOfCharacter } from "./alphabets.js";
import {
  type Cut,
  distinct,
  type Field,
  fieldOf,
  lazyField,
  merged,
  type ReadValues,
  sum,
  takeFromAll,
  urnScore,
  wrapped,
} from "./field.js";
import { commonPrefix } from "./runs.js";

const COSTS = {
  symbol: 1.5,
  symbolClass: 3,
  optional: 2,
  list: 3.5,
  listOfWords: -1.5,
  option: 3,
  cutWord: 4,
} as const;
const MAX_OPTIONS = 5;

const LETTER = "\\p{L}\\p{M}";
const ALPHANUMERIC = `${LETTER}\\p{Nd}`;
const SYMBOL = new RegExp(`^[^${ALPHANUMERIC}]`, "u");
const TOKEN = new RegExp(`\\p{Nd}+|[${LETTER}]+|.`, "gsu");
const WORD_OR_SYMBOL = new RegExp(`[${ALPHANUMERIC}]+|.`, "gsu");
const RUNS = [
  "\\p{Nd}+",
  "\\p{Lu}+",
  "\\p{Ll}+",
  "\\p{Lu}\\p{Ll}+",
  `[${LETTER}]+`,
  `[0-9A-Fa-f]+(?![${ALPHANUMERIC}])`,
  "[\\p{Nd}\\p{Lu}]+",
  `[${ALPHANUMERIC}]+`,
  `[${ALPHANUMERIC}_-]+`,
  `[${ALPHANUMERIC}_.'+-]+`,
  `[${ALPHANUMERIC}+/]+`,
  "\\S+",
  "[^]+",
].map((source) => new RegExp(`^${source}`, "u"));

/** A text's kinds of token: `AB-12` gives `A-0`. */
export function outlineOf(text: string): string {
  return text.replace(/\p{Nd}+/gu, "0").replace(/[\p{L}\p{M}]+/gu, "A");
}

function openerOf(text: string): string {
  const [first = ""] = text;
  const kind = first && kindOfCharacter(first);
  return kind === "symbol" || kind === "" ? first : kind === "digit" ? "0" : "A";
}

export function* symbols(texts: readonly string[]): Generator<Cut> {
  const values = takeFromAll(texts, SYMBOL);
  if (!values) return;
  const set = charactersOf(codePointsOf(values.join("")));
  const choices = set.size === 1 ? 0 : urnScore(values, () => 1 / set.size) - COSTS.symbolClass;
  const score = choices - COSTS.symbol * set.size;
  yield { values, field: lazyField(score, () => [{ shape: [run(atomOf(set))], score }]) };
}

/** Fixed text that ends within a word, such as the `0x` of `0xff`. */
export function* fixedStarts(texts: readonly string[]): Generator<Cut> {
  const prefix = commonPrefix(texts).match(WORD_OR_SYMBOL)?.[0] ?? "";
  if (distinct(texts).length < 2 || prefix.length < 2 || !/\p{L}$/u.test(prefix)) return;
  const score = 0.3 * prefix.length * (texts.length - 1) - COSTS.cutWord;
  yield { values: texts.map(() => prefix), field: fieldOf([{ shape: verbatim(prefix), score: Math.min(score, -1) }]) };
}

export function* runs(texts: readonly string[], readRun: ReadValues): Generator<Cut> {
  const found = new Set<string>();
  for (const start of RUNS) {
    const values = takeFromAll(texts, start);
    if (values && found.size < found.add(values.map(({ length }) => length).join()).size)
      yield { values, field: readRun(values) };
  }
}

/** The ways to take a start from some of the texts, and nothing from the others. */
function* optionalValues(texts: readonly string[]): Generator<string[]> {
  const openers = texts.map(openerOf);
  const kinds = distinct(openers);
  for (const opener of kinds.length > 1 ? kinds.filter(Boolean) : []) {
    const own = texts.map((text, at) => (openers[at] === opener ? text : ""));
    for (const token of [TOKEN, WORD_OR_SYMBOL]) {
      const tokens = own.map((text) => text.match(token) ?? []);
      for (let count = 1; count <= 4; count++) yield tokens.map((all) => all.slice(0, count).join(""));
    }
    if (kinds.includes("")) yield own;
  }
  if (kinds.includes("")) yield [...texts];
  yield texts.map((text) => SYMBOL.exec(text)?.[0] ?? "");
  // The texts may all start alike, and some have one more separator: `www.` or `Dr. `.
  for (const mark of distinct(texts.flatMap((text) => /[^\p{L}\p{M}\p{Nd}]/u.exec(text)?.[0] ?? []))) {
    const pieces = texts.map((text) => text.split(mark));
    const fewest = Math.min(...pieces.map(({ length }) => length));
    yield pieces.map((all) => (all.length > fewest ? all[0] + mark : ""));
  }
}

/** One value shows the outline of a code, but not that of words: `my-first-post` may be any slug. */
function readPart(values: readonly string[], read: ReadValues): Field {
  const field = read(values);
  const isThin = values.length === 1 && /\p{Ll}{2}/u.test(values[0]);
  return isThin ? wrapped(field, -0.35 * field.score, (shape) => shape) : field;
}

export function* optionalParts(texts: readonly string[], read: ReadValues): Generator<Cut> {
  const found = new Set<string>();
  const before = distinct(texts.map(openerOf)).length;
  for (const values of optionalValues(texts)) {
    const present = values.filter(Boolean);
    if (present.length === 0 || present.length === texts.length) continue;
    if (found.size === found.add(values.map(({ length }) => length).join()).size) continue;
    // An optional part is there to bring the texts back into step.
    const after = distinct(texts.map((text, at) => openerOf(text.slice(values[at].length)))).length;
    if (after > 1 && after >= before) continue;
    const cost = COSTS.optional - urnScore(values.map(Boolean), () => 0.5);
    yield { values, field: wrapped(readPart(present, read), cost, (shape) => [optional(shape)]) };
  }
}

/** How often `(?:,F)` repeats after the first item, and the score of each answer. */
function repeatsFor(counts: readonly number[], areWords: boolean): [min: number, max: number, score: number][] {
  const [low, high] = [Math.min(...counts) - 1, Math.max(...counts) - 1];
  const open = urnScore(counts, (count) => 0.3 * 0.7 ** Math.min(count - 1, 12));
  if (low === high && !areWords) {
    return [
      [low, low, Math.log(0.3) - 0.1 * Math.min(low, 12)],
      [0, Infinity, open - 0.7],
    ];
  }
  // Two items at most are more often a field and an optional one.
  const doubt = high === 1 && !areWords ? 2 + 0.5 * counts.length : 0;
  return [
    [Math.min(low, 1), Infinity, open - doubt],
    [low === 1 ? 0 : low, Infinity, open - doubt - 1],
    [low, high, open - doubt - 2],
  ];
}

function listField(items: readonly string[][], separator: string, read: ReadValues): Field | undefined {
  const counts = items.map(({ length }) => length);
  if (items.flat().includes("") || Math.max(...counts) < 2) return undefined;
  // A slug or a path has any number of words, though three may happen to have as many.
  const areWords =
    items.length > 2 && "-_/".includes(separator) && items.every((row) => /^\p{Ll}{5,}$/u.test(row.join("")));
  if (distinct(counts).length === 1 && !areWords) {
    // Fields that each keep a length of their own, as in `555-01-2345`, are no list.
    const widths = items.map((row) => row.map(({ length }) => length).join());
    const isEven = distinct(items.flat().map(({ length }) => length)).length === 1;
    if (counts[0] < 3 || (items.length > 1 && distinct(widths).length === 1 && !isEven)) return undefined;
  }
  const plain = read(items.flat());
  const isSlug =
    separator === "-" && distinct(counts).length > 2 && items.flat().every((word) => /^(?:[a-z]+|\d+)$/.test(word));
  const item = isSlug
    ? lazyField(plain.score, () => plain.readings().map((each) => ({ ...each, isKnown: true })))
    : plain;
  return merged(
    repeatsFor(counts, areWords).map(([min, max, score]) =>
      wrapped(item, (areWords ? COSTS.listOfWords : COSTS.list) + COSTS.symbol - score, (shape) => [
        ...shape,
        group([...verbatim(separator), ...shape], min, max),
      ]),
    ),
  );
}

/** Lists, whose item is learnt from all the items at once. */
export function* lists(texts: readonly string[], read: ReadValues, isWhole: boolean): Generator<Cut> {
  const separator = new RegExp(` ?[^${ALPHANUMERIC} ] ?| `, "gu");
  const separators = texts.flatMap((text) => (text.match(separator) ?? []).slice(0, isWhole ? 4 : 1));
  for (const mark of distinct(separators).slice(0, 4)) {
    const escaped = [...mark].map((character) => `\\u{${character.codePointAt(0)?.toString(16)}}`).join("");
    const starts = ["\\p{Nd}+", `[${ALPHANUMERIC}]+`].map((item) => new RegExp(`^${item}(?:${escaped}${item})*`, "u"));
    const found = new Set<string>();
    for (const values of [...starts.map((start) => takeFromAll(texts, start)), isWhole ? texts : undefined]) {
      if (!values || found.size === found.add(values.map(({ length }) => length).join()).size) continue;
      const field = listField(
        values.map((value) => value.split(mark)),
        mark,
        read,
      );
      if (field) yield { values, field };
    }
  }
}

/** One option for each outline, or for each outline and length. */
export function* alternatives(texts: readonly string[], read: ReadValues): Generator<Cut> {
  if (texts.includes("")) return;
  const keyings = [
    (text: string): string => outlineOf(text).replace(/[0A]+/g, "A"),
    outlineOf,
    (text: string): string => outlineOf(text) + text.length,
  ];
  let previous = 1;
  for (const keyOf of keyings) {
    const keys = texts.map(keyOf);
    const kinds = distinct(keys);
    if (kinds.length === previous || kinds.length > MAX_OPTIONS) continue;
    previous = kinds.length;
    const fields = kinds.map((kind) =>
      readPart(
        texts.filter((_, at) => keys[at] === kind),
        read,
      ),
    );
    const total =
      sum(fields.map(({ score }) => score - COSTS.option)) + urnScore(keys, () => 1 / kinds.length, kinds.length);
    const best = (): Shape[] => fields.map(({ readings }) => readings()[0].shape);
    const varied = fields.map((field, at) =>
      wrapped(field, field.score - total, (shape) => [choice(best().with(at, shape))]),
    );
    yield { values: texts, field: merged(varied) };
  }
}

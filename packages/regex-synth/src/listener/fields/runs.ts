// The plainest field: a run of characters of one class. Its readings differ in class and in length. The best is the
// widest that the values make likely, so `7, 30912` is `[0-9]+`; narrower ones wait for a negative example to need them.

import { type CharSet, characterRange } from "../../matching/character-sets.js";
import { atomOf, CLASSES, charactersOf, codePointsOf } from "../../shapes/atom.js";
import { anyOf, optional, run, type Shape, verbatim } from "../../shapes/shape.js";
import { tail } from "../probability.js";
import { casesOfAll, classOfAll, type Kind, kindOfCharacter, strictCase } from "./alphabets.js";
import { COSTS } from "./costs.js";
import { distinct, type Field, fieldOf, lazyField, merged, type Reading, sum, urnScore, wrapped } from "./field.js";
import { byteReadings, rangeReadings } from "./numbers.js";
import { marksOf } from "./tokens.js";

const MAX_WORDS = 12;
const MAX_LISTED = 6;
/** Nobody counts further, and RE2 cannot. */
const MAX_COUNT = 1000;

interface Bounds {
  readonly min: number;
  readonly max: number;
  readonly score: number;
}

interface ClassChoice {
  readonly set: () => CharSet;
  readonly score: number;
}

function lengthChance(length: number): number {
  return tail(length, 4);
}

/** The likelihood of lengths that nothing bounds. */
function openLengthScore(lengths: readonly number[]): number {
  return urnScore(lengths, lengthChance);
}

/** `fixedCost` is how surprising a fixed length is: little for a code, much for a word. */
function boundsFor(lengths: readonly number[], fixedCost: number, isLoose: boolean): Bounds[] {
  const [low, high] = [Math.min(...lengths), Math.max(...lengths)];
  const open = openLengthScore(lengths) - 0.5;
  if (high > MAX_COUNT) return [{ min: 1, max: Infinity, score: open }];
  // Each further value that stays within the bounds speaks for them.
  const closed = open - 3.2 - fixedCost + Math.min(0.22 * lengths.length, isLoose ? 1.5 : 3.6);
  const all: Bounds[] = [
    { min: 1, max: Infinity, score: open },
    {
      min: low,
      max: high,
      score: low === high ? Math.log(lengthChance(low)) - fixedCost : closed - (low > 4 ? 0 : 0.6),
    },
    { min: 1, max: high, score: closed - (low > 4 ? 2 : 0) - (low === high ? 1 : 0) },
    { min: low, max: Infinity, score: open - 2.8 },
    { min: 2, max: Infinity, score: low > 2 ? open - 3.4 : -Infinity },
    { min: 1, max: high + 1, score: closed - 2.5 },
    { min: low, max: high + 1, score: closed - 2.8 },
  ];
  return all
    .filter(
      ({ min, max, score }, at) => score > -Infinity && all.findIndex((b) => b.min === min && b.max === max) === at,
    )
    .sort((a, b) => b.score - a.score);
}

/**
 * A class of several kinds pays for saying which kind each character is. Kinds may mix freely, as in `4f9a2`, or come in
 * stretches, as in `top10`. Each symbol is a kind of its own.
 */
function mixtureScore(values: readonly string[]): number {
  const rows = values.map((value) =>
    Array.from(value, (character) => {
      const kind = kindOfCharacter(character);
      return kind === "symbol" ? character : kind;
    }),
  );
  const seen = distinct(rows.flat());
  if (seen.length === 1 && seen[0].length > 2) return 0;
  // A word may or may not start with a capital, whatever its length.
  if (values.every((value) => /^\p{L}\p{Ll}*$/u.test(value))) return -0.5 - 0.4 * values.length;
  const choose = (kinds: readonly string[]): number => urnScore(kinds, () => 1 / seen.length, seen.length);
  const changes = rows.flatMap((row) => row.slice(1).map((kind, at) => kind !== row[at]));
  const stretches = rows.flatMap((row) => row.filter((kind, at) => kind !== row[at - 1]));
  const score = Math.max(choose(rows.flat()), urnScore(changes, () => 0.5) + choose(stretches) - 1);
  return score - 0.5 * (seen.length - 1);
}

/** Punctuation is seldom a member of a class, and less so if all the values have it. */
function punctuationCost(values: readonly string[]): number {
  const areNames = /\p{L}/u.test(values.join(""));
  const costs = marksOf(values).map((mark) => {
    const isShared = values.length > 1 && values.every((value) => value.includes(mark));
    const own = mark === "_" ? 1 : areNames && "-.' +/".includes(mark) ? COSTS.joinerInClass : COSTS.markInClass;
    return own + (isShared ? COSTS.sharedInClass : 0);
  });
  return sum(costs) + COSTS.eachInClass * values.join("").replace(/[\p{L}\p{M}\p{Nd}_]/gu, "").length;
}

/** The classes that may be the best: that of the characters' kinds, hexadecimal digits, and just the characters seen. */
function likelyClasses(values: readonly string[], kinds: readonly Kind[]): ClassChoice[] {
  const text = values.join("");
  const characters = [...text];
  const score = mixtureScore(values) - (kinds.includes("symbol") ? punctuationCost(values) : 0);
  const classes: ClassChoice[] = [{ set: () => classOfAll(text), score }];
  if (/^[0-9A-Fa-f]+$/.test(text) && kinds.join() !== "digit") {
    const { set } = CLASSES[kinds.includes("upper") ? (kinds.includes("lower") ? "hex" : "upperHex") : "lowerHex"];
    const letters = text.replace(/[0-9]/g, "").length;
    const gain = kinds.includes("digit") ? letters * Math.log(26 / 6) - 3.5 : Math.min(letters - 8, -2);
    classes.push({ set: () => set, score: score + gain });
  }
  const { size } = new Set(characters);
  if (kinds.length === 1 && kinds[0] !== "symbol" && size > 1 && characters.length === values.length) {
    // Options and grades run from the first letter on.
    const codes = codePointsOf(text);
    const range = characterRange(Math.min(...codes), Math.max(...codes));
    if (/[Aa]/.test(text) && range.isSubsetOf(classOfAll(text))) classes.push({ set: () => range, score: score - 2.5 });
  }
  if (size <= MAX_LISTED) {
    // A few letters that keep coming back, as in DNA, are the whole alphabet.
    const gain = Math.max(Math.min(0.25 * (characters.length - 10 * size), 5) - 2.5, -3.5 - 0.5 * size);
    classes.push({ set: () => charactersOf(codePointsOf(text)), score: score + gain });
  }
  return classes.sort((a, b) => b.score - a.score);
}

/** Classes that are wider than the values show, and those that keep strictly to one case. */
function otherClasses(text: string, kinds: readonly Kind[], score: number): ClassChoice[] {
  const natural = classOfAll(text);
  const { upper, lower } = casesOfAll(text);
  const letters = natural.union(upper, lower);
  const alphanumeric = letters.union(CLASSES.digit.set, kinds.join() === "digit" ? CLASSES.letter.set : []);
  const isOneCase = kinds.length === 1 && ["upper", "lower"].includes(kinds[0]);
  const sets: [set: CharSet, cost: number][] = [
    [letters, 1.2 + 0.1 * text.length],
    [alphanumeric, 2.5 + 0.2 * text.length],
    [isOneCase ? strictCase(natural, kinds[0]) : natural, 4],
  ];
  return sets.filter(([set]) => !set.equals(natural)).map(([set, cost]) => ({ set: () => set, score: score - cost }));
}

function runOf(set: CharSet, min: number, max: number): Shape {
  if (max === 0) return [];
  return min > 0 ? [run(atomOf(set), min, max)] : [optional([run(atomOf(set), 1, max)])];
}

export function commonPrefix(values: readonly string[]): string {
  const first = [...values[0]];
  let length = 0;
  for (let prefix = first[0]; length < first.length; prefix += first[++length]) {
    if (!values.every((value) => value.startsWith(prefix))) break;
  }
  return first.slice(0, length).join("");
}

/** Readings whose first characters are narrower than the rest: `[1-9][0-9]*`, `09[0-9]{7}`, `[a-z][a-z0-9]*`. */
function headReadings(values: readonly string[], best: ClassChoice, bounds: readonly Bounds[]): Reading[] {
  const [set, score] = [best.set(), best.score];
  const firsts = values.map((value) => [...value][0]).join("");
  const prefix = [...commonPrefix(values)];
  const heads: [head: Shape, cost: number][] = prefix
    .slice(0, 4)
    .map((_, at) => [verbatim(prefix.slice(0, at + 1).join("")), 3.2 + 0.2 * at]);
  if (/^[1-9]+$/.test(firsts)) heads.push([[run(CLASSES.nonZero)], 2.6]);
  if (!classOfAll(firsts).equals(set)) heads.push([runOf(classOfAll(firsts), 1, 1), 2]);
  if (prefix.length === 0)
    heads.push([runOf(charactersOf(codePointsOf(firsts)), 1, 1), 4 + 0.7 * new Set(firsts).size]);
  return heads.flatMap(([head, cost]) =>
    bounds.map(({ min, max, score: lengths }) => ({
      shape: [...head, ...runOf(set, min - head.length, max - head.length)],
      score: score + lengths - cost,
    })),
  );
}

/** What the values gain as a constant or a small set of words. That takes values which come back, or a negative. */
function wordSetGain(values: readonly string[], isNumber: boolean): number {
  const words = distinct(values);
  if (words.length === 1)
    return isNumber ? Math.min(0.45 * values.length - 3.5, 1) : Math.min(1.3 * values.length - 2, 5);
  // Good and Turing: the words that were seen just once say how many more are to come.
  const loners = words.filter((word) => values.indexOf(word) === values.lastIndexOf(word));
  return Math.min(0.45 * (values.length - words.length) - 0.2 * loners.join("").length - (isNumber ? 6 : 2.8), 2);
}

/** A capital, then small letters. Words of a language have no set length. */
function capitalized(text: string, lengths: readonly number[]): Field {
  const bounds = boundsFor(
    lengths.map((length) => length - 1),
    3.5,
    true,
  );
  return lazyField(bounds[0].score - 0.5, () => {
    const { upper, lower } = casesOfAll(text);
    const strict = [strictCase(upper, "upper"), strictCase(lower, "lower")];
    return [[upper, lower], strict].flatMap(([first, rest], isStrict) =>
      bounds.map(({ min, max, score }) => ({
        shape: [...runOf(first, 1, 1), ...runOf(rest, min, max)],
        score: score - 0.5 - 4 * isStrict,
      })),
    );
  });
}

function fixedLengthCost(kinds: readonly Kind[], length: number): number {
  if (kinds.includes("symbol")) return kinds.includes("lower") ? 5 : 1.5;
  if (kinds.includes("digit") || kinds.join() === "upper" || length === 1) return 0;
  return length === 2 && !kinds.includes("caseless") ? 0.5 : 3;
}

/** Two lengths and none between them, as years have: `[0-9]{2}(?:[0-9]{2})?`. */
function twoLengths(lengths: readonly number[], { set, score }: ClassChoice): Field[] {
  const [short, long, third] = distinct(lengths).sort((a, b) => a - b);
  const isRare = (length: number): boolean => lengths.indexOf(length) === lengths.lastIndexOf(length);
  if (third !== undefined || !(long > short + 1) || isRare(short) || isRare(long)) return [];
  const total = score + openLengthScore(lengths) - 4.2 + Math.min(0.35 * lengths.length, 5);
  const shapeOf = (): Shape => [...runOf(set(), short, short), optional(runOf(set(), long - short, long - short))];
  return [lazyField(total, () => [{ shape: shapeOf(), score: total }])];
}

/** `isLoose` says that the format is no code, so that a short number's length is more likely chance than a rule. */
export function readRun(values: readonly string[], isLoose: boolean): Field {
  const text = values.join("");
  const kinds = distinct([...new Set(text)].map(kindOfCharacter));
  const isNumber = /^[0-9]+$/.test(text);
  const lengths = values.map((value) => [...value].length);
  const isChance =
    isLoose &&
    (isNumber || distinct(values).length < (kinds.includes("lower") ? 5 : 3)) &&
    !values.some((value) => /^0./.test(value));
  const doubt = isChance ? COSTS.fixedNumber * ([1, 1, 0.6, 0.5][lengths[0] - 1] ?? 0) : 0;
  const bounds = boundsFor(lengths, fixedLengthCost(kinds, lengths[0]) + doubt, isLoose);
  const classes = likelyClasses(values, kinds);
  const plain: Field = lazyField(classes[0].score + bounds[0].score, () => [
    ...[...classes, ...otherClasses(text, kinds, classes[0].score)].flatMap(({ set, score }, rank) =>
      bounds
        .slice(0, rank === 0 ? undefined : 3)
        .map(({ min, max, score: length }) => ({ shape: runOf(set(), min, max), score: score + length })),
    ),
    ...headReadings(values, classes[0], bounds.slice(0, 3)),
    ...(isNumber ? rangeReadings(values, plain.score) : []),
  ]);
  const fields: Field[] = [plain, ...(isLoose && !isNumber ? [] : twoLengths(lengths, classes[0]))];
  if (isNumber) fields.push(fieldOf(byteReadings(values)));
  if (values.every((value) => /^\p{Lu}\p{Ll}+$/u.test(value))) fields.push(capitalized(text, lengths));
  const words = distinct(values).sort();
  if (words.length <= MAX_WORDS && sum(lengths) <= 20 * values.length && !kinds.includes("symbol")) {
    const score = merged(fields).score + wordSetGain(values, isNumber);
    fields.push(lazyField(score, () => [{ shape: anyOf(words), score }]));
  }
  // Letters that all the values share between their digits, as in `640x480`, are structure as punctuation is.
  const isRow =
    values.length > 2 &&
    !isNumber &&
    words.length > 1 &&
    distinct(values.map((value) => value.replace(/\d/g, ""))).length === 1;
  return wrapped(
    merged(fields),
    isLoose ? COSTS.field + (isRow ? COSTS.markInClass + values.length : 0) : COSTS.fieldInCode,
  );
}

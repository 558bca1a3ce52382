// Examples come from two kinds of people. A teacher makes them up to show the pattern's edges (`aa`, `aaaa`, not `a`),
// so a length that is never shown is probably not allowed. Others paste real values, which show no edges at all. Each
// kind has its own search, in `teacher/` and in `fields/`. This file weighs the two, and says how sure the result is.
import { backtracksExponentially } from "../shapes/backtracking.js";
import { plainer } from "../shapes/plainer.js";
import { printShape } from "../shapes/print-shape.js";
import { runsOf, type Shape } from "../shapes/shape.js";
import type { HasTime } from "./budget.js";
import { distinct, type Reading } from "./fields/field.js";
import { searchFields } from "./fields/search.js";
import { marksOf, withBracketsHidden } from "./fields/tokens.js";
import type { Candidate } from "./languages.js";
import type { Sample } from "./pick-varied.js";
import { logistic, logSum, weighted } from "./probability.js";
import { Corpus } from "./teacher/corpus.js";
import { type ScoredShape, Scorer } from "./teacher/scorer.js";
import { search } from "./teacher/search.js";
import { WEIGHTS } from "./weights.js";

/** What the two searches found, each best first. */
export interface Findings {
  readonly taught: readonly ScoredShape[];
  readonly sampled: readonly Reading[];
  /** The signs that the examples are real values. */
  readonly signs: Record<keyof typeof WEIGHTS.realValues, number>;
}

export interface Guess {
  readonly pattern: string;
  readonly shape: Shape;
  /** The logarithm of its share of the belief. */
  readonly logScore: number;
}

function clamp(value: number, limit: number): number {
  return Math.max(-limit, Math.min(limit, value)) / limit;
}

/** How much more the letters read like a language than like keys struck at will: common letters, and vowels by turns. */
function wordliness(text: string): number {
  const words = distinct(text.toLowerCase().match(/[a-z]{2,}/g) ?? []).join(" ");
  const count = (pattern: RegExp): number => words.match(pattern)?.length ?? 0;
  const turns = count(/[aeiou](?=[^aeiou ])|[^aeiou ](?=[aeiou])/g);
  return 0.4 * count(/[etionsrl]/g) + 0.5 * turns - 0.35 * count(/\S/g) - count(/[jqxz]|aa|[^aeiouy ]{4}/g);
}

/** Whether the teacher's best has a mere class where the grammar's has a separator or a unit that several values show. */
function blursStructure(values: readonly string[], taught?: ScoredShape, sampled?: Reading): boolean {
  const grouped = (sampled?.shape ?? []).flatMap((item) => (item.kind === "group" ? runsOf(item.body) : []));
  const classes = runsOf(taught?.shape ?? []).filter(({ atom }) => atom.set.has(0x30) && atom.set.size > 10);
  return grouped.some(({ atom: { literal } }) => {
    if (literal === undefined || /\d/.test(String.fromCodePoint(literal))) return false;
    const isShown = values.filter((value) => value.includes(String.fromCodePoint(literal))).length > 1;
    return isShown && classes.some(({ atom }) => atom.set.has(literal));
  });
}

function signsOf({ values }: Sample, scorer: Scorer, taught?: ScoredShape, sampled?: Reading): Findings["signs"] {
  const text = values.join("\n");
  const shareOf = (pattern: RegExp): number => (text.match(pattern)?.join("").length ?? 0) / Math.max(1, text.length);
  const marks = marksOf(values).filter((mark) => values.filter((value) => value.includes(mark)).length > 1);
  const wide = runsOf(sampled?.shape ?? []).filter(({ atom }) => atom.set.size > 8);
  const [format, exercise] = taught?.styleScores ?? [0, 0];
  const [teachers, fields] = [taught?.score ?? -Infinity, sampled?.score ?? 0];
  return {
    bias: 1,
    isKnown: Number(sampled?.isKnown ?? false),
    isExercise: clamp(exercise - format, 6),
    fieldsExplainMore: clamp(fields - teachers, 15),
    teacherDisagrees: taught && sampled ? clamp(teachers - (scorer.score(sampled.shape)?.score ?? -Infinity), 15) : 0,
    repairCost: clamp(sampled?.repairCost ?? 0, 6),
    fewValues: Number(values.length < 3),
    repeatedKeys: clamp(shareOf(/([^0])\1\1+/g), 0.2),
    typedInOrder: clamp(shareOf(/abc|xyz|123|asd|qwe/gi), 0.1),
    areWords: clamp(Math.max(0, wordliness(text)), 4),
    allHaveWords: Number(
      values.every((value) => /(?=[a-z]{0,2}[aeiou][^aeiou])[a-z]{4}/.test(value) && !/[A-Z]{2}/.test(value)),
    ),
    allNumbers: Number(values.length > 2 && values.every((value) => /^\d+$/.test(value))),
    teacherIsOdd: Math.min(1, (taught?.features.negatedClasses ?? 0) + (taught?.features.overlaps ?? 0) / 2),
    shortestValue: clamp(Math.min(...values.map(({ length }) => length)), 8),
    allPunctuated: Number(values.every((value) => /[\p{L}\p{N}][^\p{L}\p{N}]+[\p{L}\p{N}]/u.test(value))),
    kindsOfPunctuation: clamp(marks.length, 4),
    isLongAndKnown: Number(sampled?.isKnown === true && values.every(({ length }) => length > 12)),
    fieldsBlurPunctuation: Number(marks.some((mark) => wide.some(({ atom }) => atom.set.has(mark.charCodeAt(0))))),
    hasBrackets: Number(values.filter((value) => withBracketsHidden(value) !== value).length > 1),
    beyondAscii: Number(/\P{ASCII}/u.test(text)),
  };
}

export function find(sample: Sample, hasTime: HasTime): Findings {
  const isSafe = ({ shape }: { shape: Shape }): boolean => !backtracksExponentially(shape);
  const sampled = searchFields(sample.values, sample.negatives, hasTime).filter(isSafe);
  const scorer = new Scorer(new Corpus(sample.positives, sample.negatives));
  // Values that are all too long to have been typed leave the teacher's search nothing to read.
  const taught = sample.positives.length === 0 && sampled.length > 0 ? [] : search(scorer, hasTime).filter(isSafe);
  const signs = signsOf(sample, scorer, taught[0], sampled[0]);
  // The teacher's model knows little of nesting, so there its doubt is a sign for the grammar.
  if (blursStructure(sample.values, taught[0], sampled[0])) signs.teacherDisagrees = -0.5;
  return { taught, sampled, signs };
}

/** One guess for each spelling, best first. */
export function guessesOf({ taught, sampled }: Findings, realShare: number): Guess[] {
  const guesses = new Map<string, Guess>();
  for (const [found, share] of [
    [taught, sampled.length > 0 ? 1 - realShare : 1],
    [sampled, taught.length > 0 ? realShare : 1],
  ] as const) {
    const total = found.reduce((sum, { score }) => logSum(sum, score), -Infinity);
    for (const { shape, score } of found) {
      const pattern = printShape(plainer(shape));
      const logScore = logSum(guesses.get(pattern)?.logScore ?? -Infinity, score - total + Math.log(share));
      guesses.set(pattern, { pattern, shape, logScore });
    }
  }
  return [...guesses.values()].sort((a, b) => b.logScore - a.logScore);
}

/** The belief that the examples are real values. */
export function realShareOf({ signs }: Findings): number {
  return logistic(weighted(WEIGHTS.realValues, signs));
}

/** The signs that the meant pattern is among those found at all. A search can be sure of the best of a bad lot. */
export function trustSignsOf(
  findings: Findings,
  { values, negatives }: Sample,
  best: Candidate,
): Record<keyof typeof WEIGHTS.trust, number> {
  const realShare = realShareOf(findings);
  return {
    bias: 1,
    realShare,
    isKnown: realShare * findings.signs.isKnown,
    isExercise: (1 - realShare) * findings.signs.isExercise,
    positives: Math.log(Math.max(1, Math.min(values.length, 12))),
    negatives: Math.log1p(Math.min(negatives.length, 12)),
    bestShare: best.score,
    bestLength: Math.log1p(best.pattern.length) - 3,
    repairCost: realShare * findings.signs.repairCost,
    isList: Number(best.isList ?? false),
  };
}

import { automatonOf } from "../automata/compare-patterns.js";
import { check } from "../check.js";
import type { Example } from "../example.js";
import { isConsistent } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { countTexts } from "../shapes/shape.js";
import { shapeOf } from "../shapes/shape-of.js";
import { type Candidate, rankLanguages, tryAutomaton } from "./languages.js";
import { pickSample } from "./pick-varied.js";
import { sortExamples } from "./sort-examples.js";
import { Corpus } from "./teacher/corpus.js";
import { Scorer } from "./teacher/scorer.js";

/** What a lookaround or a back reference costs, which the prior has no rule for. */
const CONDITION_COST = 6;
/** The score of a pattern that fits, but is too large to be weighed. */
const UNWEIGHED = -1000;
const MAX_WEIGHED_LENGTH = 300;

/** A model's candidate, with the log of the probability that the model gave it. */
export interface ScoredPattern {
  readonly pattern: string;
  readonly logProbability: number;
}

/**
 * Filters and ranks patterns from any source, such as a model's beams, as `synthesize` does its own. Those that are
 * invalid, or do not fit the examples, are left out. Where a model's scores are given, its belief multiplies ours.
 *
 * @example
 * rankPatterns([{ pattern: ".+", logProbability: -1 }, { pattern: "[0-9]+", logProbability: -2 }], [["2024", "+"], ["73", "+"]]);
 * // "[0-9]+" is first: a teacher who meant ".+" would not type only digits
 */
export function rankPatterns(patterns: readonly (string | ScoredPattern)[], examples: readonly Example[]): Candidate[] {
  const modelScores = modelScoresOf(patterns);
  const all = sortExamples(examples);
  const { positives, negatives } = pickSample(all);
  const scorer = new Scorer(new Corpus(positives, negatives));
  const fitting = [...modelScores.keys()].filter((pattern) => isConsistent(pattern, examples));
  return rankLanguages(
    fitting.map((pattern) => {
      let conditions = 0;
      const shape = shapeOf(parsePattern(pattern), () => conditions++);
      const automaton = tryAutomaton(() => automatonOf(pattern));
      const isSmall = pattern.length <= MAX_WEIGHED_LENGTH && (automaton !== undefined || conditions > 0);
      const score = isSmall ? scorer.score(shape)?.score : undefined;
      const ownScore = Math.max(UNWEIGHED, score ?? UNWEIGHED) - CONDITION_COST * conditions;
      const isList = conditions === 0 && countTexts(shape) <= all.positives.length;
      return { pattern, automaton, isList, logScore: ownScore + (modelScores.get(pattern) ?? 0) };
    }),
  );
}

/** A pattern that a model sampled many times counts once. */
function modelScoresOf(patterns: readonly (string | ScoredPattern)[]): Map<string, number> {
  const scores = new Map<string, number>();
  for (const given of patterns) {
    const { pattern, logProbability } = typeof given === "string" ? { pattern: given, logProbability: 0 } : given;
    const score = Math.max(UNWEIGHED, check.number("logProbability", logProbability, -Infinity));
    scores.set(pattern, Math.max(score, scores.get(pattern) ?? score));
  }
  return scores;
}

import { automatonOf } from "../automata/compare-patterns.js";
import type { Example } from "../example.js";
import { consistent } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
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

/**
 * Filters and ranks patterns from any source, such as a model's beams, as `synthesize` does its own. Those that are
 * invalid, or do not fit the examples, are left out.
 */
export function rankPatterns(patterns: readonly string[], examples: readonly Example[]): Candidate[] {
  const { positives, negatives } = pickSample(sortExamples(examples));
  const scorer = new Scorer(new Corpus(positives, negatives));
  const fitting = [...new Set(patterns)].filter((pattern) => consistent(pattern, examples).outcome === "consistent");
  return rankLanguages(
    fitting.map((pattern) => {
      let conditions = 0;
      const shape = shapeOf(parsePattern(pattern), () => conditions++);
      const automaton = tryAutomaton(() => automatonOf(pattern));
      const isSmall = pattern.length <= MAX_WEIGHED_LENGTH && (automaton !== undefined || conditions > 0);
      const score = isSmall ? scorer.score(shape)?.score : undefined;
      return { pattern, automaton, logScore: Math.max(UNWEIGHED, score ?? UNWEIGHED) - CONDITION_COST * conditions };
    }),
  );
}

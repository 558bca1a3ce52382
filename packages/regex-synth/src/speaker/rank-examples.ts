import { check } from "../check.js";
import { type Example, isLabel } from "../example.js";
import { sortExamples } from "../listener/sort-examples.js";
import { isConsistent } from "../matching/consistent.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { printShape } from "../shapes/print-shape.js";
import { shapeOf } from "../shapes/shape-of.js";
import { rivalsOf } from "./rivals.js";

/** Options of `rankExamples`. */
export interface RankExamplesOptions {
  /** The examples that the listener has seen so far. */
  readonly given?: readonly Example[];
  /** The patterns that the listener has in mind, such as its model's beams. Default: those one change away. */
  readonly rivals?: readonly string[];
}

/** A true and new example of the pattern. */
export interface RankedExample {
  readonly example: Example;
  /** From 0 to 1: how often a pragmatic speaker would choose it, among those ranked. */
  readonly score: number;
}

/**
 * Filters and ranks examples from any source, such as a speaker model's beams, as PraX does. A literal listener spreads
 * its belief evenly over the patterns that fit, and the speaker says each example as often as that listener would then
 * be right. Examples that are false, malformed or given already are left out, and so are rivals that do not fit.
 *
 * @example
 * rankExamples("a{2,3}", [["aa", "+"], ["aaaa", "-"], ["b", "+"]], { rivals: ["a+", "a{2,}"] });
 * // ["aaaa", "-"] rules out both rivals and scores 0.75; ["aa", "+"] rules out none and scores 0.25
 */
export function rankExamples(
  pattern: string,
  candidates: readonly (readonly [text: string, label: string])[],
  options: RankExamplesOptions = {},
): RankedExample[] {
  const { given = [], rivals } = check.known(options, { given: true, rivals: true });
  sortExamples(given);
  const shape = shapeOf(parsePattern(pattern));
  const patterns = rivals ?? Array.from(rivalsOf(shape), printShape);
  const fitting = [...new Set(patterns)].filter((rival) => rival !== pattern && isConsistent(rival, given));
  const seen = new Set(given.map(([text]) => text));
  const beliefs = candidates.flatMap(([text, label]) => {
    if (!isLabel(label) || seen.has(text) || !isConsistent(pattern, [[text, label]])) return [];
    seen.add(text);
    const example: Example = [text, label];
    return { example, belief: 1 / (1 + fitting.filter((rival) => isConsistent(rival, [example])).length) };
  });
  const total = beliefs.reduce((sum, { belief }) => sum + belief, 0);
  return beliefs.map(({ example, belief }) => ({ example, score: belief / total })).sort((a, b) => b.score - a.score);
}

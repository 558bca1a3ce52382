import { automatonOf } from "../automata/compare-patterns.js";
import type { Example } from "../example.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, verbatim } from "../shapes/shape.js";
import { logSum } from "./judge.js";
import { type Candidate, rankLanguages, type Spelling } from "./languages.js";
import { Lesson } from "./lesson.js";
import { pickVaried } from "./pick-varied.js";
import { search } from "./search.js";
import { sortExamples } from "./sort-examples.js";

const MAX_ROUNDS = 4;

/** Options of `synthesize`. */
export interface SynthesizeOptions {
  /** The most patterns to return. Default: 10. */
  readonly top?: number;
}

/** The patterns that the examples most likely mean, best first. */
export function synthesize(examples: readonly Example[], { top = 10 }: SynthesizeOptions = {}): Candidate[] {
  const { positives, negatives } = sortExamples(examples);
  const isShort = (text: string): boolean => text.length <= 500;
  const taught = {
    positives: pickVaried(positives.filter(isShort), 12),
    negatives: pickVaried(negatives.filter(isShort), 24),
  };
  const spellings: Spelling[] = [];
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const scores = new Map<string, number>();
    for (const { shape, score } of search(new Lesson(taught.positives, taught.negatives)).slice(0, 200)) {
      const pattern = printShape(shape);
      scores.set(pattern, logSum(scores.get(pattern) ?? -Infinity, score));
    }
    spellings.length = 0;
    const missed = new Set<string>();
    const admitted = new Set<string>();
    for (const [pattern, logScore] of scores) {
      if (spellings.length >= 20 + top) break;
      const automaton = automatonOf(pattern);
      const positive = positives.find((text) => !automaton.matches(text));
      const negative = negatives.find((text) => automaton.matches(text));
      if (positive === undefined && negative === undefined) spellings.push({ pattern, logScore, automaton });
      else if (spellings.length === 0) {
        if (positive !== undefined && isShort(positive)) missed.add(positive);
        if (negative !== undefined && isShort(negative)) admitted.add(negative);
      }
    }
    if (missed.size + admitted.size === 0) break;
    taught.positives.push(...[...missed].slice(0, 3));
    taught.negatives.push(...[...admitted].slice(0, 3));
  }
  if (spellings.length === 0) return [{ pattern: printShape([choice(positives.map(verbatim))]), score: 1 }];
  return rankLanguages(spellings).slice(0, top);
}

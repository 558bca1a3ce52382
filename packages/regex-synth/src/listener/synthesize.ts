import { automatonOf } from "../automata/compare-patterns.js";
import { checkCount } from "../check-count.js";
import type { Example } from "../example.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, verbatim } from "../shapes/shape.js";
import { type Candidate, rankLanguages, type Spelling, tryAutomaton } from "./languages.js";
import { isTeachable, pickSample } from "./pick-varied.js";
import { logSum } from "./probability.js";
import { type SortedExamples, sortExamples } from "./sort-examples.js";
import { Corpus } from "./teacher/corpus.js";
import { search } from "./teacher/search.js";

export type { Candidate };

const MAX_ROUNDS = 4;
const SHAPES_VERIFIED = 200;
/** Beyond those asked for, since some will turn out to be the same language. */
const SPARE_SPELLINGS = 20;
const ADDED_PER_ROUND = 3;

/** Options of `synthesize`. */
export interface SynthesizeOptions {
  /** The most patterns to return. Default: 10. */
  readonly top?: number;
}

/**
 * The patterns that the examples most likely mean, best first and distinct as languages. Each fits every example, and
 * there is always one. It throws if a text has both labels.
 *
 * @example
 * synthesize([["2024-05", "+"], ["1999-12", "+"], ["24-05", "-"]])[0].pattern; // "[0-9]{4}-[0-9]{2}"
 */
export function synthesize(examples: readonly Example[], { top = 10 }: SynthesizeOptions = {}): Candidate[] {
  checkCount("top", top, 1, 100);
  const all = sortExamples(examples);
  const taught = pickSample(all);
  let spellings: Spelling[] = [];
  // Where the best patterns fail on examples that the search did not read, it reads those too.
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const { fitting, missed, admitted } = verify(
      new Corpus(taught.positives, taught.negatives),
      all,
      top + SPARE_SPELLINGS,
    );
    if (fitting.length > 0) spellings = fitting;
    if (missed.length + admitted.length === 0) break;
    taught.positives.push(...missed);
    taught.negatives.push(...admitted);
  }
  return spellings.length > 0 ? rankLanguages(spellings).slice(0, top) : [{ pattern: listOf(all.positives), score: 1 }];
}

/** The search's patterns that fit all the examples, and the examples that rule out better ones. */
function verify(
  corpus: Corpus,
  all: SortedExamples,
  count: number,
): { fitting: Spelling[]; missed: string[]; admitted: string[] } {
  const scores = new Map<string, number>();
  for (const { shape, score } of search(corpus).slice(0, SHAPES_VERIFIED)) {
    const pattern = printShape(shape);
    scores.set(pattern, logSum(scores.get(pattern) ?? -Infinity, score));
  }
  const fitting: Spelling[] = [];
  const missed = new Set<string>();
  const admitted = new Set<string>();
  for (const [pattern, logScore] of scores) {
    if (fitting.length >= count) break;
    tryAutomaton(() => {
      const automaton = automatonOf(pattern);
      const positive = all.positives.find((text) => !automaton.matches(text));
      const negative = all.negatives.find((text) => automaton.matches(text));
      if (positive === undefined && negative === undefined) fitting.push({ pattern, logScore, automaton });
      if (fitting.length === 0 && positive !== undefined) missed.add(positive);
      if (fitting.length === 0 && negative !== undefined) admitted.add(negative);
    });
  }
  const firstOf = (texts: Set<string>): string[] => [...texts].filter(isTeachable).slice(0, ADDED_PER_ROUND);
  return { fitting, missed: firstOf(missed), admitted: firstOf(admitted) };
}

/** The pattern that matches these texts and no others. */
function listOf(texts: readonly string[]): string {
  return texts.length === 0 ? "[^\\s\\S]" : printShape([choice(texts.map(verbatim))]);
}

// From examples to patterns: pick a varied few of the examples, search on those (`listen.ts`), check what was found
// against all, and merge the spellings of one language.
import { automatonOf } from "../automata/compare-patterns.js";
import { check } from "../check.js";
import type { Example } from "../example.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, countTexts, verbatim } from "../shapes/shape.js";
import { type HasTime, type SearchLimits, startClock } from "./budget.js";
import { type Candidate, rankLanguages, type Spelling, tryAutomaton } from "./languages.js";
import { find, type Guess, guessesOf, realShareOf, trustSignsOf } from "./listen.js";
import { pickSample, widenSample } from "./pick-varied.js";
import { logistic, weighted } from "./probability.js";
import { type SortedExamples, sortExamples } from "./sort-examples.js";
import { WEIGHTS } from "./weights.js";

const MAX_ROUNDS = 4;
/** Whoever asks for a pattern seldom wants their examples back. */
const LIST_COST = 2;
/** At least this many spellings are weighed, so that a score does not depend on how many patterns were asked for. */
const SPELLINGS = 30;

/** Options of `synthesize`. */
export interface SynthesizeOptions extends SearchLimits {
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
export function synthesize(examples: readonly Example[], options: SynthesizeOptions = {}): Candidate[] {
  const top = readOptions(options);
  const all = sortExamples(examples);
  return findCandidates(all, all, Math.max(SPELLINGS, top + 20), startClock(options)).slice(0, top);
}

/** Checks the options, and gives `top`. */
export function readOptions(options: SynthesizeOptions): number {
  const { top = 10 } = check.known(options, { top: true, signal: true, timeBudget: true });
  return check.count("top", top, 1, 100);
}

/** The patterns that `read` suggests and that fit `all`, from the best `count` spellings. */
export function findCandidates(
  read: SortedExamples,
  all: SortedExamples,
  count: number,
  hasTime: HasTime,
): Candidate[] {
  let sample = pickSample(read);
  let candidates: Candidate[] = [{ pattern: listOf(all.positives), score: 0, isList: true }];
  // Where the best patterns fail on examples that the search did not read, it reads those too.
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const findings = find(sample, hasTime);
    const { fitting, failedOn } = verify(guessesOf(findings, realShareOf(findings)), all, count);
    if (fitting.length > 0) {
      const ranked = rankLanguages(fitting);
      const trust = logistic(weighted(WEIGHTS.trust, trustSignsOf(findings, sample, ranked[0])));
      candidates = ranked.map((candidate) => ({ ...candidate, score: trust * candidate.score }));
    }
    const wider = widenSample(sample, failedOn);
    if (!wider || !hasTime()) break;
    sample = wider;
  }
  return candidates;
}

/** The guesses that fit all the examples, and the examples that rule out better ones. */
export function verify(
  guesses: readonly Guess[],
  all: SortedExamples,
  count: number = SPELLINGS,
): { fitting: Spelling[]; failedOn: SortedExamples } {
  const fitting: Spelling[] = [];
  const missed = new Set<string>();
  const admitted = new Set<string>();
  for (const { pattern, shape, logScore } of guesses) {
    if (fitting.length >= count) break;
    tryAutomaton(() => {
      const automaton = automatonOf(pattern);
      const positive = all.positives.find((text) => !automaton.matches(text));
      const negative = all.negatives.find((text) => automaton.matches(text));
      const isList = countTexts(shape) <= all.positives.length;
      if (positive === undefined && negative === undefined)
        fitting.push({ pattern, logScore: isList ? logScore - LIST_COST : logScore, automaton, isList });
      if (fitting.length === 0 && positive !== undefined) missed.add(positive);
      if (fitting.length === 0 && negative !== undefined) admitted.add(negative);
    });
  }
  return { fitting, failedOn: { positives: [...missed], negatives: [...admitted] } };
}

/** The pattern that matches these texts and no others. */
function listOf(texts: readonly string[]): string {
  return texts.length === 0 ? "[^\\s\\S]" : printShape([choice(texts.map(verbatim))]);
}

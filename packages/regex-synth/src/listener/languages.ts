import { isProblem } from "@x/contracts";
import { alphabetOf } from "../automata/alphabet.js";
import type { Automaton } from "../automata/automaton.js";
import { differences } from "../automata/differences.js";
import { logSum } from "./probability.js";

/** A pattern that fits the examples. */
export interface Candidate {
  readonly pattern: string;
  /**
   * From 0 to 1. From `synthesize`, the chance that this is the pattern meant; what the scores leave of 1 is the chance
   * that none is. From `rankPatterns`, its share of the belief in the patterns that were given.
   */
  readonly score: number;
  /** Set if it matches the positive examples and nothing else: a list of them, and no rule. */
  readonly isList?: true;
}

export interface Spelling {
  readonly pattern: string;
  readonly logScore: number;
  readonly isList?: boolean;
  /** Without one, the pattern is taken to differ from all others. */
  readonly automaton: Automaton | undefined;
}

/** Tells automata apart. A text that tells two apart tends to tell others apart, and is far cheaper than a search. */
function createComparer(alphabet: readonly number[]): (first: Automaton, second: Automaton) => boolean {
  const witnesses: string[] = [];
  const verdicts = new Map<Automaton, boolean[]>();

  function accepts(automaton: Automaton, witness: number): boolean {
    const known = verdicts.get(automaton) ?? [];
    verdicts.set(automaton, known);
    known[witness] ??= automaton.matches(witnesses[witness]);
    return known[witness];
  }

  return function mayBeSame(first, second): boolean {
    const differ = tryAutomaton(() => {
      if (witnesses.some((_, witness) => accepts(first, witness) !== accepts(second, witness))) return true;
      const text = differences(first, second, alphabet, 3000).next().value;
      if (text !== undefined) witnesses.push(text);
      return text !== undefined;
    });
    return !differ;
  };
}

/** One candidate for each language, best first, under its shortest spelling and with the belief in all of them. */
export function rankLanguages(spellings: readonly Spelling[]): Candidate[] {
  const mayBeSame = createComparer(alphabetOf(spellings.flatMap(({ automaton }) => automaton?.sets ?? [])));
  const languages: Spelling[] = [];
  for (const spelling of spellings) {
    const { pattern, automaton, logScore } = spelling;
    const at = languages.findIndex((known) => known.automaton && automaton && mayBeSame(known.automaton, automaton));
    if (at < 0) languages.push(spelling);
    else {
      const known = languages[at];
      const shorter = pattern.length < known.pattern.length ? spelling : known;
      languages[at] = {
        ...shorter,
        logScore: logSum(known.logScore, logScore),
        isList: known.isList || spelling.isList,
      };
    }
  }
  const total = languages.reduce((sum, { logScore }) => logSum(sum, logScore), -Infinity);
  return languages
    .sort((a, b) => b.logScore - a.logScore)
    .map(({ pattern, logScore, isList }) => ({
      pattern,
      score: Math.exp(logScore - total),
      ...(isList && { isList }),
    }));
}

/** Nothing where a pattern is beyond what automata can do. */
export function tryAutomaton<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (isProblem(error)) return undefined;
    throw error;
  }
}

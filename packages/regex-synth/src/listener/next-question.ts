import { automatonOf } from "../automata/compare-patterns.js";
import { differences } from "../automata/differences.js";
import { type Candidate, tryAutomaton } from "./languages.js";

const MAX_COMPARED = 10;
const TEXTS_PER_PAIR = 3;
/** With this much belief in one pattern, another question is not worth its trouble. */
const SURE = 0.97;

/**
 * The text whose label best tells some candidates apart: the one that splits their belief most evenly. There is none
 * once the first candidate has nearly all of it.
 */
export function nextQuestion(candidates: readonly Candidate[]): string | undefined {
  const compared = candidates.slice(0, MAX_COMPARED).flatMap(({ pattern, score }) => {
    const automaton = tryAutomaton(() => automatonOf(pattern));
    return automaton ? [{ automaton, score }] : [];
  });
  const total = candidates.reduce((sum, { score }) => sum + score, 0);
  if (compared.length < 2 || compared[0].score >= SURE * total) return undefined;
  const texts = new Set<string>();
  for (const { automaton } of compared.slice(1)) {
    const found = differences(compared[0].automaton, automaton);
    for (let count = 0; count < TEXTS_PER_PAIR; count++) {
      const text = tryAutomaton(() => found.next().value);
      if (text !== undefined) texts.add(text);
    }
  }
  const imbalance = (text: string): number =>
    Math.abs(compared.reduce((sum, { automaton, score }) => sum + (automaton.matches(text) ? score : -score), 0));
  return [...texts].sort((first, second) => imbalance(first) - imbalance(second) || first.length - second.length)[0];
}

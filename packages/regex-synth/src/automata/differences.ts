import { phrase } from "@x/contracts";
import { RegexError } from "../regex-error.js";
import { alphabetOf } from "./alphabet.js";
import type { Automaton, State } from "./automaton.js";

const MAX_PAIRS = 200_000;

interface Pair {
  readonly first: State;
  readonly second: State;
  readonly text: string;
}

/** The texts that just one of two automata accepts, shortest first: one for each pair of states that disagree. */
export function* differences(
  first: Automaton,
  second: Automaton,
  alphabet: readonly number[] = alphabetOf([...first.sets, ...second.sets]),
  maxPairs: number = MAX_PAIRS,
): Generator<string, undefined> {
  const queue: Pair[] = [{ first: first.start, second: second.start, text: "" }];
  const seen = new Set<number>();
  for (const pair of queue) {
    if (first.accepts(pair.first) !== second.accepts(pair.second)) yield pair.text;
    if (pair.first.threads.length + pair.second.threads.length === 0) continue;
    for (const character of alphabet) {
      const a = first.move(pair.first, character);
      const b = second.move(pair.second, character);
      if (seen.size === seen.add(a.id * 2 ** 24 + b.id).size) continue;
      queue.push({ first: a, second: b, text: pair.text + String.fromCodePoint(character) });
    }
    if (queue.length > maxPairs) {
      throw new RegexError(
        "limit-exceeded",
        phrase`Comparing the patterns takes over ${maxPairs} states. Simplify them.`,
      );
    }
  }
}

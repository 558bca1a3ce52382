import { check } from "../check.js";
import { parsePattern } from "../matching/parse-pattern.js";
import { alphabetOf, asciiAlphabetOf } from "./alphabet.js";
import { Automaton } from "./automaton.js";
import { differences } from "./differences.js";

/** What `comparePatterns` found. */
export type Comparison =
  | { readonly equivalent: true }
  /** `text` is a shortest text that just one of the patterns matches. */
  | { readonly equivalent: false; readonly text: string; readonly matchedBy: "first" | "second" };

export function automatonOf(pattern: string): Automaton {
  return new Automaton(parsePattern(pattern));
}

/**
 * Whether two patterns, in the syntax of Python's `regex` module, fully match the same texts. Throws
 * `unsupported-pattern` for back references, conditionals, atomic groups and lookbehinds of more than one class. With
 * `ascii`, only texts of printable ASCII count, so `\d` is `[0-9]`.
 *
 * @example
 * comparePatterns("a+", "aa*"); // { equivalent: true }
 * comparePatterns("a{2,}", "a{2,3}"); // { equivalent: false, text: "aaaa", matchedBy: "first" }
 */
export function comparePatterns(first: string, second: string, options: { readonly ascii?: boolean } = {}): Comparison {
  check.known(options, { ascii: true });
  const [automaton, other] = [automatonOf(first), automatonOf(second)];
  const sets = [...automaton.sets, ...other.sets];
  const text = differences(automaton, other, options.ascii ? asciiAlphabetOf(sets) : alphabetOf(sets)).next().value;
  if (text === undefined) return { equivalent: true };
  return { equivalent: false, text, matchedBy: automaton.matches(text) ? "first" : "second" };
}

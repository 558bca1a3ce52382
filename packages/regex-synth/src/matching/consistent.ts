import { isProblem } from "@x/contracts";
import { isLabel } from "../example.js";
import type { RegexErrorCode } from "../regex-error.js";
import { compileProgram } from "./compile-program.js";
import { fullMatch } from "./full-match.js";
import { parsePattern } from "./parse-pattern.js";

/** What `consistent` found. */
export type Consistency =
  | { readonly outcome: "consistent" }
  /** `example` is the index of the first example that the pattern gets wrong. */
  | { readonly outcome: "inconsistent"; readonly example: number }
  /** The pattern or a label is invalid, the syntax is not supported, or a limit was reached: `code` says which. */
  | { readonly outcome: "undecided"; readonly code: RegexErrorCode; readonly reason: string };

/** A test of whole texts, as Python's `regex.fullmatch` makes it. Both steps throw a `RegexError` rather than guess. */
export function compileMatcher(pattern: string): (text: string) => boolean {
  const program = compileProgram(parsePattern(pattern));
  return (text) => fullMatch(program, text);
}

/**
 * `consistent` as a predicate: false also where that is undecided.
 *
 * @example
 * ["a+", "b", "("].filter((pattern) => isConsistent(pattern, [["aa", "+"]])); // ["a+"]
 */
export function isConsistent(pattern: string, examples: readonly (readonly [text: string, label: string])[]): boolean {
  return consistent(pattern, examples).outcome === "consistent";
}

/**
 * Whether a pattern, in the syntax of Python's `regex` module, matches the whole of every `"+"` text and of no `"-"`
 * text. It never hangs, and takes any pattern and label, such as a model's output.
 *
 * @example
 * consistent("a{,2}", [["aa", "+"], ["aaa", "-"]]); // { outcome: "consistent" }
 */
export function consistent(
  pattern: string,
  examples: readonly (readonly [text: string, label: string])[],
): Consistency {
  const bad = examples.findIndex(([text, label]) => typeof text !== "string" || !isLabel(label));
  if (bad >= 0) {
    return {
      outcome: "undecided",
      code: "invalid-example",
      reason: `Example ${bad} is not a text with the label "+" or "-".`,
    };
  }
  try {
    const matches = compileMatcher(pattern);
    const example = examples.findIndex(([text, label]) => matches(text) !== (label === "+"));
    return example < 0 ? { outcome: "consistent" } : { outcome: "inconsistent", example };
  } catch (error) {
    if (!isProblem<RegexErrorCode>(error)) throw error;
    return { outcome: "undecided", code: error.code, reason: error.message };
  }
}

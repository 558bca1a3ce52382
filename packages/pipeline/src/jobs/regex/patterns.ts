// What the jobs that take examples, or print patterns, share.

import { option, phrase } from "@x/contracts";
import type { Example, explainPattern } from "@x/regex-synth";
import { choice, SWITCH, TEXT, TEXTS } from "../../options/kinds.js";
import { type Given, optional, required } from "../../options/option.js";
import { optionError } from "../../pipeline-error.js";

export const LIST_WARNING = "only a list of the examples";

export const PATTERN = required(TEXT, "the pattern, for a full match", { isArgument: true });

export const EXAMPLE_OPTIONS = {
  match: optional(TEXTS, "a text that the pattern must match whole"),
  reject: optional(TEXTS, "a text that it must not match"),
};

export function examplesOf({ match = [], reject = [] }: Given<typeof EXAMPLE_OPTIONS>): Example[] {
  return [...match.map((text): Example => [text, "+"]), ...reject.map((text): Example => [text, "-"])];
}

export const SPELLING_OPTIONS = {
  dialect: optional(choice("javascript", "python", "re2"), "spell the pattern for this engine"),
  anchored: optional(SWITCH, phrase`with ${option("dialect")}, match only a whole text`),
  explain: optional(SWITCH, "add a reading in plain English, and texts at the pattern's edges"),
};

/** A pattern as `SPELLING_OPTIONS` ask for it. */
export interface SpeltPattern {
  readonly pattern: string;
  readonly explanation?: ReturnType<typeof explainPattern>;
}

export async function openSpeller(options: Given<typeof SPELLING_OPTIONS>): Promise<(pattern: string) => SpeltPattern> {
  const { dialect, anchored, explain } = options;
  if (anchored && !dialect) throw optionError(phrase`${option("anchored")} needs ${option("dialect")}`);
  const { explainPattern, printPattern } = await import("@x/regex-synth");
  return (pattern) => ({
    pattern: dialect ? printPattern(pattern, { dialect, anchored }) : pattern,
    explanation: explain ? explainPattern(pattern) : undefined,
  });
}

export function describeExplanation({ explanation }: SpeltPattern): string[] {
  if (!explanation) return [];
  const list = (verb: string, texts: readonly string[]): string[] =>
    texts.length === 0 ? [] : [`${verb} ${texts.map((text) => JSON.stringify(text)).join(", ")}`];
  return [explanation.reading, ...list("takes", explanation.matches), ...list("refuses", explanation.rejects)];
}

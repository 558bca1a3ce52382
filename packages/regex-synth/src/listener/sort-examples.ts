import { phrase } from "@x/contracts";
import { type Example, isLabel } from "../example.js";
import { RegexError } from "../regex-error.js";

const MAX_EXAMPLES = 100_000;
const MAX_CHARACTERS = 5_000_000;

export interface SortedExamples {
  readonly positives: readonly string[];
  readonly negatives: readonly string[];
}

/** Each label's distinct texts, in an order of their own. Throws if an example is malformed, or if a text has both labels. */
export function sortExamples(examples: readonly Example[]): SortedExamples {
  if (!Array.isArray(examples))
    throw new RegexError("invalid-example", 'The examples must be a list of [text, "+" or "-"].');
  const firsts = { "+": new Map<string, number>(), "-": new Map<string, number>() };
  let characters = 0;
  for (const [index, example] of examples.entries()) {
    const [text, label]: unknown[] = Array.isArray(example) && example.length === 2 ? example : [];
    if (typeof text !== "string" || !isLabel(label)) {
      throw new RegexError(
        "invalid-example",
        phrase`Example ${index} is not a pair of a text and the label "+" or "-".`,
      );
    }
    if (!text.isWellFormed()) {
      throw new RegexError(
        "invalid-example",
        phrase`Example ${index} holds half of a surrogate pair. Remove or complete it.`,
      );
    }
    characters += text.length;
    if (index >= MAX_EXAMPLES || characters > MAX_CHARACTERS) {
      throw new RegexError(
        "limit-exceeded",
        phrase`The limit is ${MAX_EXAMPLES} examples, of ${MAX_CHARACTERS} characters in all. Pass a sample.`,
      );
    }
    const opposite = firsts[label === "+" ? "-" : "+"].get(text);
    if (opposite !== undefined) {
      throw new RegexError(
        "contradictory-examples",
        phrase`Examples ${opposite} and ${index} contradict each other: ${JSON.stringify(text.slice(0, 200))} must both match and not match. Remove one.`,
      );
    }
    if (!firsts[label].has(text)) firsts[label].set(text, index);
  }
  const inOrder = (texts: Map<string, number>): string[] =>
    [...texts.keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  return { positives: inOrder(firsts["+"]), negatives: inOrder(firsts["-"]) };
}

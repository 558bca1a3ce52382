import { splitWords } from "../text.js";

const ASCII_PUNCTUATION = /[!-/:-@[-`{-~]/g;
/** Python's `\b` knows every script's letters and digits. JavaScript's would take the `a` of `của` for an article. */
const ARTICLES = /(?<![\p{L}\p{N}])(?:an?|the)(?![\p{L}\p{N}])/gu;

/** How well one prediction matches its best gold answer, each from 0 to 1. */
export interface AnswerScore {
  readonly exact: number;
  readonly f1: number;
}

/**
 * SQuAD's exact match and F1 for one question. No gold answers mean that the right prediction is `""`.
 *
 * @example
 * scoreAnswer("the Eiffel Tower.", ["Eiffel tower", "a tower"]); // { exact: 1, f1: 1 }
 */
export function scoreAnswer(prediction: string, goldTexts: readonly string[]): AnswerScore {
  const predicted = words(prediction);
  const golds = goldTexts.map(words).filter((gold) => gold.length > 0);
  if (golds.length === 0) golds.push([]);
  return {
    exact: Number(golds.some((gold) => gold.join(" ") === predicted.join(" "))),
    f1: golds.reduce((best, gold) => Math.max(best, wordF1(predicted, gold)), 0),
  };
}

function words(text: string): string[] {
  return splitWords(text.toLowerCase().replace(ASCII_PUNCTUATION, "").replace(ARTICLES, " "));
}

function wordF1(predicted: readonly string[], gold: readonly string[]): number {
  if (predicted.length === 0 || gold.length === 0) return Number(predicted.length === gold.length);
  const unmatched = new Map<string, number>();
  for (const word of gold) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of predicted) {
    const left = unmatched.get(word) ?? 0;
    if (left === 0) continue;
    unmatched.set(word, left - 1);
    shared++;
  }
  if (shared === 0) return 0;
  const [precision, recall] = [shared / predicted.length, shared / gold.length];
  return (2 * precision * recall) / (precision + recall);
}

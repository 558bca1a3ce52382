import type { OptionNames } from "@x/contracts";
import { check, QaError } from "../qa-error.js";
import type { AnswerSpan, FoundAnswers } from "./best-spans.js";
import { checkLogits } from "./find-answers.js";

/** How the two readers' doubts are weighed. */
export interface VerifyOptions {
  /** The weight of `ext`, the sketch reader's doubt. Default: 1. */
  readonly beta1?: number;
  /** The weight of `diff`, the intensive reader's. Default: 1. */
  readonly beta2?: number;
  /** There is no answer when the weighed doubt is over this. `Infinity` always answers. Default: 0. */
  readonly threshold?: number;
  /** The `sketchLabels` that the sketch reader was trained with. Default: `"example"`. */
  readonly sketchLabels?: "example" | "window";
}

/** The answer to one question, and what it was decided from. */
export interface VerifiedAnswer extends FoundAnswers {
  /** The best span's text, or `""` for no answer. */
  readonly answer: string;
  /** The best span, unless there is no answer. */
  readonly span?: AnswerSpan;
  /** From 0 to 1: the intensive reader's probability of the best span, or of no answer where none is given. */
  readonly confidence?: number;
  /** The sketch reader's no-answer logit less its answer logit: the mean over windows, or the least if it judges each. */
  readonly ext?: number;
  /** What the threshold is compared with: `(beta1 * ext + beta2 * diff) / 2`, or `diff` without a sketch reader. */
  readonly noAnswerScore: number;
}

export function readVerifyOptions(options: VerifyOptions): Required<VerifyOptions> {
  const { beta1 = 1, beta2 = 1, threshold = 0, sketchLabels = "example" } = options;
  return {
    beta1: check.number("beta1", beta1),
    beta2: check.number("beta2", beta2),
    threshold: check.number("threshold", threshold, -Infinity, Infinity),
    sketchLabels: check.choice("sketchLabels", sketchLabels, ["example", "window"]),
  };
}

const VERIFY_OPTIONS: OptionNames<VerifyOptions> = { beta1: true, beta2: true, threshold: true, sketchLabels: true };

/**
 * Retro-Reader's rear verification: gives the best span, or no answer. `sketchLogits` holds the sketch reader's two
 * logits, answerable and then unanswerable, for each of its windows.
 *
 * @example
 * verifyAnswer({ spans, nullScore: 2, diff: -1 }, [[0, 5]]);
 * // ext is 5 and noAnswerScore is (5 - 1) / 2 = 2, so the answer is ""
 */
export function verifyAnswer(
  found: FoundAnswers,
  sketchLogits?: readonly ArrayLike<number>[],
  options: VerifyOptions = {},
): VerifiedAnswer {
  check.known(options, VERIFY_OPTIONS);
  const { beta1, beta2, threshold, sketchLabels } = readVerifyOptions(options);
  const ext = sketchLogits && sketchDoubt(sketchLogits, sketchLabels);
  const noAnswerScore = weighDoubts({ ext, diff: found.diff }, beta1, beta2);
  const span = noAnswerScore > threshold ? undefined : found.spans[0];
  const confidence = span ? span.confidence : found.nullConfidence;
  return Object.assign({}, found, { answer: span?.text ?? "", span, confidence, noAnswerScore, ext });
}

export function weighDoubts({ ext, diff }: Pick<VerifiedAnswer, "ext" | "diff">, beta1: number, beta2: number): number {
  return ext !== undefined && Number.isFinite(diff) ? (beta1 * ext + beta2 * diff) / 2 : diff;
}

/**
 * A reader that was trained on the example's label says the same of every window, so its doubts are averaged. One that
 * judges each window rightly doubts all but the one with the answer, so only the least doubt counts.
 *
 *     doubts of three windows    9, -9, 9
 *     by example                 3, no answer
 *     by window                  -9, an answer
 */
function sketchDoubt(windows: readonly ArrayLike<number>[], labels: "example" | "window"): number {
  for (const logits of windows) checkLogits("The sketch reader's output", logits, 2);
  const doubts = windows.map((logits) => logits[1] - logits[0]);
  const mean = doubts.reduce((sum, doubt) => sum + doubt, 0) / doubts.length;
  if (Number.isFinite(mean)) return labels === "example" ? mean : doubts.reduce((a, b) => Math.min(a, b));
  throw new QaError("invalid-logits", "The sketch reader's logits must be finite, with a pair for each window.");
}

import { checkFinite, checkThreshold } from "../check-option.js";
import { QaError } from "../qa-error.js";
import type { AnswerSpan, FoundAnswers } from "./best-spans.js";
import { checkLogits } from "./check-logits.js";

/** How the two readers' doubts are weighed. */
export interface VerifyOptions {
  /** The weight of `ext`, the sketch reader's doubt. Default: 1. */
  readonly beta1?: number;
  /** The weight of `diff`, the intensive reader's. Default: 1. */
  readonly beta2?: number;
  /** There is no answer when the weighed doubt is over this. `Infinity` always answers. Default: 0. */
  readonly threshold?: number;
}

/** The answer to one question, and what it was decided from. */
export interface VerifiedAnswer extends FoundAnswers {
  /** The best span's text, or `""` for no answer. */
  readonly answer: string;
  /** The best span, unless there is no answer. */
  readonly span?: AnswerSpan;
  /** The mean over windows of the sketch reader's no-answer logit less its answer logit. */
  readonly ext?: number;
  /** What the threshold is compared with: `(beta1 * ext + beta2 * diff) / 2`, or `diff` without a sketch reader. */
  readonly noAnswerScore: number;
}

export function readVerifyOptions({ beta1 = 1, beta2 = 1, threshold = 0 }: VerifyOptions): Required<VerifyOptions> {
  return {
    beta1: checkFinite("beta1", beta1),
    beta2: checkFinite("beta2", beta2),
    threshold: checkThreshold(threshold),
  };
}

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
  const { beta1, beta2, threshold } = readVerifyOptions(options);
  const ext = sketchLogits && meanDoubt(sketchLogits);
  const weighs = ext !== undefined && Number.isFinite(found.diff);
  const noAnswerScore = weighs ? (beta1 * ext + beta2 * found.diff) / 2 : found.diff;
  const span = noAnswerScore > threshold ? undefined : found.spans[0];
  return { ...found, answer: span?.text ?? "", span, noAnswerScore, ext };
}

function meanDoubt(windows: readonly ArrayLike<number>[]): number {
  for (const logits of windows) checkLogits("The sketch reader's output", logits, 2);
  const mean = windows.reduce((sum, logits) => sum + logits[1] - logits[0], 0) / windows.length;
  if (Number.isFinite(mean)) return mean;
  throw new QaError("invalid-logits", "The sketch reader's logits must be finite, with a pair for each window.");
}

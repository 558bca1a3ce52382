import { checkChoice } from "../check-option.js";
import { QaError, quote } from "../qa-error.js";
import { BestSpans, type FoundAnswers, readSpanOptions, type SpanOptions } from "./best-spans.js";
import { checkLogits, checkWindows } from "./check-logits.js";
import type { AnswerWindow } from "./find-answers.js";

/** The output of `XLNetForQuestionAnswering` or `XLMForQuestionAnswering` for one window. */
export interface BeamOutput {
  readonly start_top_log_probs: ArrayLike<number>;
  readonly start_top_index: ArrayLike<number | bigint>;
  /** The best ends for each of the starts, as one flat list. */
  readonly end_top_log_probs: ArrayLike<number>;
  readonly end_top_index: ArrayLike<number | bigint>;
  /** The logit of "no answer". */
  readonly cls_logits: number;
}

/** Options of `findBeamAnswers`. */
export interface BeamOptions extends SpanOptions {
  /**
   * How the flat list of ends is ordered. `"byRank"` has every start's best end, then every start's second best, as the
   * models of `transformers` return them. `"byStart"` has all the ends of the first start first. Default: `"byRank"`.
   */
  readonly endOrder?: "byRank" | "byStart";
}

/**
 * `findAnswers` for a model that predicts an end for each of its best starts. Such a model judges "no answer" with a
 * head of its own, so `diff` is that head's least logit.
 */
export function findBeamAnswers(
  context: string,
  features: readonly Pick<AnswerWindow, "offset_mapping">[],
  outputs: readonly BeamOutput[],
  options: BeamOptions = {},
): FoundAnswers {
  const { nBest, maxAnswerLength } = readSpanOptions(options);
  const byRank = checkChoice("endOrder", options.endOrder ?? "byRank", ["byRank", "byStart"]) === "byRank";
  checkWindows(features, outputs);
  const best = new BestSpans(context, nBest);
  let nullScore = Number.POSITIVE_INFINITY;

  features.forEach(({ offset_mapping: mapping }, window) => {
    const output = outputs[window];
    const starts = positions("start_top_index", output.start_top_index);
    const ends = positions("end_top_index", output.end_top_index);
    checkLogits("start_top_log_probs", output.start_top_log_probs, starts.length);
    checkLogits("end_top_log_probs", output.end_top_log_probs, ends.length);
    checkLogits("cls_logits", [output.cls_logits], 1);
    const endsPerStart = ends.length / starts.length;
    if (!Number.isInteger(endsPerStart)) {
      throw new QaError("invalid-logits", `${ends.length} ends cannot be shared evenly by ${starts.length} starts.`);
    }
    ends.forEach((last, end) => {
      const start = byRank ? end % starts.length : Math.floor(end / endsPerStart);
      const first = starts[start];
      if (last < first || last - first >= maxAnswerLength) return;
      best.offer(mapping, first, last, output.start_top_log_probs[start] + output.end_top_log_probs[end]);
    });
    nullScore = Math.min(nullScore, output.cls_logits);
  });
  const { spans } = best;
  return { spans, nullScore, diff: spans.length > 0 ? nullScore : Number.POSITIVE_INFINITY };
}

function positions(name: string, indices: ArrayLike<number | bigint>): number[] {
  const numbers = Array.from(indices ?? [], Number);
  if (numbers.length > 0 && numbers.every((index) => Number.isInteger(index) && index >= 0)) return numbers;
  throw new QaError("invalid-logits", `${name} is ${quote(indices)}; it must be a list of token positions.`);
}

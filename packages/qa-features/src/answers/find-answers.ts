import type { Tokenizer } from "@x/tokenizer-adapter";
import { clsLocator } from "../features/pair-layout.js";
import { BestSpans, type FoundAnswers, type OffsetMapping, readSpanOptions, type SpanOptions } from "./best-spans.js";
import { checkLogits, checkWindows } from "./check-logits.js";

/** The columns of an eval or test feature that answers are read with. */
export interface AnswerWindow {
  readonly attention_mask: ArrayLike<number>;
  readonly offset_mapping: OffsetMapping;
}

/** A model's output for one window: a logit for each token. */
export interface SpanLogits {
  readonly start_logits: ArrayLike<number>;
  readonly end_logits: ArrayLike<number>;
}

/**
 * The best answers to one question, given all its windows and the model's logits for each. Every span is weighed, not
 * only those between the best starts and the best ends.
 *
 * @example
 * const { spans, diff } = findAnswers(bert, "Ann met Bob", features, [{ start_logits, end_logits }]);
 * spans[0]; // { text: "Bob", utf16Start: 8, utf16End: 11, …, score: 14.2 }
 */
export function findAnswers(
  tokenizer: Tokenizer,
  context: string,
  features: readonly AnswerWindow[],
  logits: readonly SpanLogits[],
  options: SpanOptions = {},
): FoundAnswers {
  const { nBest, maxAnswerLength } = readSpanOptions(options);
  checkWindows(features, logits);
  const locateCls = clsLocator(tokenizer);
  const best = new BestSpans(context, nBest);
  let nullScore = Number.POSITIVE_INFINITY;

  features.forEach(({ attention_mask: attentionMask, offset_mapping: mapping }, window) => {
    const { start_logits: starts, end_logits: ends } = logits[window];
    checkLogits("start_logits", starts, mapping.length, longestLogits(tokenizer, mapping.length));
    checkLogits("end_logits", ends, starts.length);
    let contextLength = 0;
    for (let first = 0; first < mapping.length; first++) {
      if (!mapping[first]) continue;
      contextLength++;
      for (let last = first; last < first + maxAnswerLength && mapping[last]; last++) {
        const score = starts[first] + ends[last];
        if (score > best.floor) best.offer(mapping, first, last, score);
      }
    }
    const cls = locateCls(attentionMask, contextLength);
    nullScore = Math.min(nullScore, starts[cls] + ends[cls]);
  });
  const { spans } = best;
  return { spans, nullScore, diff: spans.length > 0 ? nullScore - spans[0].score : Number.POSITIVE_INFINITY };
}

/** A collator may have padded the window further. On the right that moves no token. */
function longestLogits(tokenizer: Tokenizer, windowLength: number): number {
  return tokenizer.config.paddingSide === "right" ? Number.POSITIVE_INFINITY : windowLength;
}

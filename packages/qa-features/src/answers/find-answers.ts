// From a model's output to the best spans. Most models give a start and an end logit for each token, and a span's score
// is the sum of two. XLNet's and XLM's give a few starts, and a few ends for each.
import { type OptionNames, phrase, quote, toPhrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { isList } from "../examples/cells.js";
import { clsLocator, type PaddingOption, paddingSideOf } from "../features/pair-layout.js";
import { check, QaError } from "../qa-error.js";
import { BestSpans, type FoundAnswers, type OffsetMapping, readSpanOptions, type SpanOptions } from "./best-spans.js";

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

const FIND_ANSWERS_OPTIONS: OptionNames<SpanOptions & PaddingOption> = {
  nBest: true,
  maxAnswerLength: true,
  paddingSide: true,
};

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
  options: SpanOptions & PaddingOption = {},
): FoundAnswers {
  check.known(options, FIND_ANSWERS_OPTIONS);
  const { nBest, maxAnswerLength } = readSpanOptions(options);
  checkWindows(features, logits);
  const paddingSide = paddingSideOf(tokenizer, options);
  const locateCls = clsLocator(tokenizer, paddingSide);
  const best = new BestSpans(context, nBest);
  let nullScore = Number.POSITIVE_INFINITY;
  let nullConfidence = 1;

  features.forEach(({ attention_mask: attentionMask, offset_mapping: mapping }, window) => {
    const { start_logits: starts, end_logits: ends } = logits[window];
    // A collator may have padded the window further. On the right that moves no token.
    checkLogits("start_logits", starts, mapping.length, paddingSide === "right" ? Infinity : mapping.length);
    checkLogits("end_logits", ends, starts.length);
    const inContext: number[] = [];
    for (let at = 0; at < mapping.length; at++) if (mapping[at]) inContext.push(at);
    const cls = locateCls(attentionMask, inContext.length);
    // As in Python's pipeline, only the context and CLS share the probability.
    const logTotal = logSumExp(starts, cls, inContext) + logSumExp(ends, cls, inContext);
    const confidenceOf = (score: number): number => Math.min(1, Math.exp(score - logTotal) || 0);

    if (inContext.length > 0) {
      // This refuses the features of a longer context, even if no span near their end is offered.
      best.endOf(mapping[inContext[inContext.length - 1]] as ArrayLike<number>);
      const scored = { mapping, inContext, starts, ends, maxAnswerLength, confidenceOf };
      const likelyFloor = guessFloor(scored, nBest);
      offerSpans(scored, likelyFloor, best);
      // Some of the spans over it were blank, or stood for the same text, so there is room for lesser ones.
      if (best.floor < likelyFloor) offerSpans(scored, Number.NEGATIVE_INFINITY, best);
    }
    nullScore = Math.min(nullScore, starts[cls] + ends[cls]);
    nullConfidence = Math.min(nullConfidence, confidenceOf(starts[cls] + ends[cls]));
  });
  const { spans } = best;
  const diff = spans.length > 0 ? nullScore - spans[0].score : Number.POSITIVE_INFINITY;
  return { spans, nullScore, nullConfidence, diff };
}

/** One window with its logits. */
interface ScoredWindow {
  readonly mapping: OffsetMapping;
  /** The positions of the context's tokens. */
  readonly inContext: readonly number[];
  readonly starts: ArrayLike<number>;
  readonly ends: ArrayLike<number>;
  readonly maxAnswerLength: number;
  confidenceOf(score: number): number;
}

/** Offers the spans that score at least `least`, in order. Most tokens start none, even with the best end near them. */
function offerSpans(window: ScoredWindow, least: number, best: BestSpans): void {
  const { mapping, inContext, starts, ends, maxAnswerLength } = window;
  // A span ends in the block of positions that it starts in, or in the next.
  const blockOf = (position: number): number => Math.floor(position / maxAnswerLength);
  const bestEnds = new Array<number>(blockOf(mapping.length) + 2).fill(Number.NEGATIVE_INFINITY);
  for (const last of inContext) bestEnds[blockOf(last)] = Math.max(bestEnds[blockOf(last)], ends[last]);
  for (const first of inContext) {
    const reach = starts[first] + Math.max(bestEnds[blockOf(first)], bestEnds[blockOf(first) + 1]);
    if (reach < least || reach <= best.floor) continue;
    for (let last = first; last < first + maxAnswerLength && mapping[last]; last++) {
      const score = starts[first] + ends[last];
      if (score >= least && score > best.floor) best.offer(mapping, first, last, score, window.confidenceOf(score));
    }
  }
}

/** A score that `count` spans reach, found among those that have the best start or the best end. */
function guessFloor({ mapping, inContext, starts, ends, maxAnswerLength }: ScoredWindow, count: number): number {
  const [bestFirst, bestLast] = [highestAt(starts, inContext), highestAt(ends, inContext)];
  const highest: number[] = [];
  function weigh(score: number): void {
    if (highest.length === count && score <= highest[count - 1]) return;
    let at = Math.min(highest.length, count - 1);
    for (; at > 0 && highest[at - 1] < score; at--) highest[at] = highest[at - 1];
    highest[at] = score;
  }
  for (let last = bestFirst; last < bestFirst + maxAnswerLength && mapping[last]; last++) {
    weigh(starts[bestFirst] + ends[last]);
  }
  for (let first = bestLast; first > bestLast - maxAnswerLength && mapping[first]; first--) {
    if (first !== bestFirst) weigh(starts[first] + ends[bestLast]);
  }
  return highest[count - 1] ?? Number.NEGATIVE_INFINITY;
}

function highestAt(logits: ArrayLike<number>, positions: readonly number[]): number {
  let highest = positions[0];
  for (const at of positions) if (logits[at] > logits[highest]) highest = at;
  return highest;
}

function logSumExp(logits: ArrayLike<number>, cls: number, inContext: readonly number[]): number {
  let most = logits[cls];
  for (const at of inContext) if (logits[at] > most) most = logits[at];
  let sum = Math.exp(logits[cls] - most);
  for (const at of inContext) sum += Math.exp(logits[at] - most);
  return most + Math.log(sum);
}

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

const BEAM_OPTIONS: OptionNames<BeamOptions> = { endOrder: true, nBest: true, maxAnswerLength: true };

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
  check.known(options, BEAM_OPTIONS);
  const { nBest, maxAnswerLength } = readSpanOptions(options);
  const byRank = check.choice("endOrder", options.endOrder ?? "byRank", ["byRank", "byStart"]) === "byRank";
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
      throw new QaError(
        "invalid-logits",
        phrase`${ends.length} ends cannot be shared evenly by ${starts.length} starts.`,
      );
    }
    // Despite their names, the lists that `transformers` returns hold probabilities. True logs are negative.
    const holdsLogs = Array.from(output.start_top_log_probs).some((value) => value < 0);
    ends.forEach((last, end) => {
      const start = byRank ? end % starts.length : Math.floor(end / endsPerStart);
      const first = starts[start];
      if (last < first || last - first >= maxAnswerLength) return;
      const [ofStart, ofEnd] = [output.start_top_log_probs[start], output.end_top_log_probs[end]];
      const confidence = holdsLogs ? Math.exp(ofStart + ofEnd) : ofStart * ofEnd;
      best.offer(mapping, first, last, ofStart + ofEnd, Math.max(0, Math.min(1, confidence)));
    });
    nullScore = Math.min(nullScore, output.cls_logits);
  });
  const { spans } = best;
  const nullConfidence = 1 / (1 + Math.exp(-nullScore));
  return { spans, nullScore, nullConfidence, diff: spans.length > 0 ? nullScore : Number.POSITIVE_INFINITY };
}

function positions(name: string, indices: ArrayLike<number | bigint>): number[] {
  const numbers = Array.from(indices ?? [], Number);
  if (numbers.length > 0 && numbers.every((index) => Number.isInteger(index) && index >= 0)) return numbers;
  throw new QaError(
    "invalid-logits",
    phrase`${toPhrase(name)} is ${quote(indices)}; it must be a list of token positions.`,
  );
}

/** Minus infinity is how a model masks a token. */
export function checkLogits(name: string, logits: ArrayLike<number>, least: number, most: number = least): void {
  if (!isList(logits) || logits.length < least || logits.length > most) {
    const found = isList(logits) ? `has ${logits.length} values` : `is ${quote(logits)}`;
    throw new QaError(
      "invalid-logits",
      phrase`${toPhrase(name)} ${found}; it must be a list of ${least} numbers for one window.`,
    );
  }
  for (let at = 0; at < logits.length; at++) {
    if (typeof logits[at] === "number" && logits[at] < Number.POSITIVE_INFINITY) continue;
    throw new QaError(
      "invalid-logits",
      phrase`${toPhrase(name)} holds ${quote(logits[at])} at position ${at}, not a finite number.`,
    );
  }
}

function checkWindows(features: readonly { readonly offset_mapping: unknown }[], outputs: readonly unknown[]): void {
  if (features.length === 0 || features.length !== outputs.length) {
    const counts = phrase`There are ${features.length} features and ${outputs.length} model outputs`;
    throw new QaError(
      "invalid-logits",
      phrase`${counts}. Give all the windows of one example, and an output for each.`,
    );
  }
  if (features.some((feature) => !isList(feature.offset_mapping))) {
    throw new QaError("invalid-logits", 'A feature has no "offset_mapping". Make features in eval or test mode.');
  }
}

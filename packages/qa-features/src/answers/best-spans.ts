// The list of the best spans of one example, to which each of its windows makes offers.
import { phrase } from "@x/contracts";
import { check, QaError } from "../qa-error.js";
import { CodePointIndex, spanOfTokens } from "../text.js";

/** How many spans are kept, and how long they may be. */
export interface SpanOptions {
  /** Default: 20. */
  readonly nBest?: number;
  /** In tokens. Default: 30. */
  readonly maxAnswerLength?: number;
}

/** A possible answer: `text` is `context.slice(utf16Start, utf16End)`. */
export interface AnswerSpan {
  readonly text: string;
  readonly utf16Start: number;
  readonly utf16End: number;
  /** As Python and `answer_start` count. */
  readonly codePointStart: number;
  readonly codePointEnd: number;
  /** The sum of the scores of its first and last tokens. */
  readonly score: number;
  /** From 0 to 1: the probability of its first token times that of its last, within its window. */
  readonly confidence?: number;
}

/** What the intensive reader makes of one example. */
export interface FoundAnswers {
  /** The best spans of all windows, best first. */
  readonly spans: readonly AnswerSpan[];
  /** The least score for "no answer" over the windows. */
  readonly nullScore: number;
  /** From 0 to 1: the least probability of "no answer" over the windows. */
  readonly nullConfidence?: number;
  /** How far "no answer" is ahead of the best span. Infinite when there is no span. */
  readonly diff: number;
}

/** A feature's `offset_mapping`, as it was made or as a file gives it back. */
export type OffsetMapping = ArrayLike<ArrayLike<number> | null>;

export function readSpanOptions({ nBest = 20, maxAnswerLength = 30 }: SpanOptions): Required<SpanOptions> {
  return {
    nBest: check.count("nBest", nBest, 1, 10_000),
    maxAnswerLength: check.count("maxAnswerLength", maxAnswerLength, 1, 2 ** 24),
  };
}

/** Keeps the best of the spans that it is offered. A stretch of text that several windows offer is kept once. */
export class BestSpans {
  readonly #context: string;
  readonly #index: CodePointIndex;
  readonly #size: number;
  readonly #spans: AnswerSpan[] = [];
  /** A span must score more than this to be kept. */
  floor: number = Number.NEGATIVE_INFINITY;

  constructor(context: string, size: number) {
    this.#context = context;
    this.#index = new CodePointIndex(context);
    this.#size = size;
  }

  get spans(): readonly AnswerSpan[] {
    return this.#spans;
  }

  /** Offers the tokens `first` to `last` of a window. Those outside the context are no answer. */
  offer(mapping: OffsetMapping, first: number, last: number, score: number, confidence: number): void {
    const span = score > this.floor ? this.#spanOf(mapping, first, last, score, confidence) : undefined;
    if (!span) return;
    const spans = this.#spans;
    const twin = spans.findIndex((kept) => kept.utf16Start === span.utf16Start && kept.utf16End === span.utf16End);
    if (twin >= 0 && spans[twin].score >= score) return;
    // It takes the place of its twin, or a new one, or that of the worst, and moves up from there.
    let at = twin >= 0 ? twin : Math.min(spans.length, this.#size - 1);
    for (; at > 0 && spans[at - 1].score < score; at--) spans[at] = spans[at - 1];
    spans[at] = span;
    if (spans.length === this.#size) this.floor = spans[spans.length - 1].score;
  }

  /** Where a token of the context ends, in UTF-16 units. */
  endOf(token: ArrayLike<number>): number {
    const end = this.#index.toUtf16(Number(token[1]));
    if (end <= this.#context.length) return end;
    const fault = phrase`A feature has the offset ${token[1]}, which is outside the context`;
    throw new QaError("invalid-logits", phrase`${fault}. Give the context that the features were made from.`);
  }

  #spanOf(
    mapping: OffsetMapping,
    first: number,
    last: number,
    score: number,
    confidence: number,
  ): AnswerSpan | undefined {
    const opening = mapping[first];
    const closing = mapping[last];
    if (!opening || !closing) return undefined;
    const context = this.#context;
    const index = this.#index;
    const next = mapping[last + 1];
    const nextStart = next ? index.toUtf16(Number(next[0])) : undefined;
    const { start, end } = spanOfTokens(context, index.toUtf16(Number(opening[0])), this.endOf(closing), nextStart);
    if (start >= end) return undefined;
    return {
      text: context.slice(start, end),
      utf16Start: start,
      utf16End: end,
      codePointStart: index.toCodePoint(start),
      codePointEnd: index.toCodePoint(end),
      score,
      confidence,
    };
  }
}

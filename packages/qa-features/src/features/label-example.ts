// From a gold answer to tokens: find its text in the context, then the tokens that overlap it. A window is labelled
// with the answer only if it holds all of those tokens.
import { phrase, quote } from "@x/contracts";
import type { OffsetUnit, Utf16Span } from "@x/tokenizer-adapter";
import type { GoldAnswer, TidyExample } from "../examples/example.js";
import { QaError } from "../qa-error.js";
import { type CodePointIndex, spanOfTokens, trim, trimSpan } from "../text.js";
import type { FeatureCounts } from "./feature.js";
import type { EncodedContext, SplitExample, Window } from "./windows.js";

/** What the labels of an example's windows are made from. */
export interface ExampleLabel {
  readonly impossible: boolean;
  readonly tokens?: AnswerTokens;
  readonly counts?: Partial<FeatureCounts>;
}

interface LabelOptions {
  /** The labels say where the answer is, and not only that there is one. */
  readonly needsSpan: boolean;
  readonly answerStartUnit: OffsetUnit;
}

export function labelExample(example: TidyExample, split: SplitExample, options: LabelOptions): ExampleLabel {
  const { answers, is_impossible: flag } = example;
  if (flag) return { impossible: true };
  if (answers === undefined) {
    if (flag === false && !options.needsSpan) return { impossible: false };
    const advice = "Give it an empty list for no answer, or use test mode for questions whose answers are not known.";
    throw new QaError("invalid-example", `Labels need an "answers" column. ${advice}`);
  }
  // A blank answer is no answer, as it is to SQuAD's scoring script.
  const answer = answers.find(({ text }) => trim(text) !== "");
  if (!answer) return flag === false ? { impossible: false, counts: { missingAnswers: 1 } } : { impossible: true };

  const { context, windows } = split;
  const placeIsMoot = !options.needsSpan && answer.answer_start === undefined;
  if (placeIsMoot && context.text.includes(trim(answer.text))) return { impossible: false };
  const span = locateAnswer(answer, context.text, context.index, options.answerStartUnit);
  const tokens = answerTokens(context, span);
  const counts = {
    repairedOffsets: Number(span.repaired),
    answersInNoWindow: Number(!windows.some((window) => holds(window, tokens))),
    answersOffTokenBoundaries: Number(tokens?.exact === false),
  };
  return { impossible: false, tokens, counts };
}

interface LocatedAnswer extends Utf16Span {
  /** `answer_start` was wrong or missing. */
  readonly repaired: boolean;
}

/**
 * Where the answer is, less its outer white space. If it is not at `answer_start`, the nearest occurrence is taken, and
 * the earlier of two that are equally near.
 *
 *     "Bob met Ann and Bob"   with " Bob" at 15   is 16 to 19
 *                             with "Bob" at 14    is 16 to 19 too, and counts as repaired
 */
function locateAnswer(answer: GoldAnswer, context: string, index: CodePointIndex, unit: OffsetUnit): LocatedAnswer {
  const trimmed = trimSpan(answer.text);
  const text = answer.text.slice(trimmed.start, trimmed.end);
  const stated = answer.answer_start === undefined ? undefined : answer.answer_start + trimmed.start;
  const expected = stated === undefined || unit === "utf16" ? stated : index.toUtf16(stated);
  const start =
    expected === undefined ? onlyOccurrence(text, context) : nearestOccurrence(text, context, expected, index);
  if (start < 0) {
    const advice = "Its letters, case and spaces must be the context's own.";
    throw new QaError("answer-not-found", phrase`The answer ${quote(text)} is not in the context. ${advice}`);
  }
  return { start, end: start + text.length, repaired: start !== expected };
}

function nearestOccurrence(text: string, context: string, expected: number, index: CodePointIndex): number {
  const after = context.indexOf(text, expected);
  if (after === expected) return after;
  const before = context.lastIndexOf(text, expected);
  if (before < 0 || after < 0) return Math.max(before, after);
  const origin = index.toCodePoint(expected);
  return origin - index.toCodePoint(before) <= index.toCodePoint(after) - origin ? before : after;
}

function onlyOccurrence(text: string, context: string): number {
  const start = context.indexOf(text);
  if (start === context.lastIndexOf(text)) return start;
  const message = phrase`The answer ${quote(text)} is in the context more than once. Give its "answer_start".`;
  throw new QaError("invalid-example", message);
}

/** The context's tokens that overlap an answer, `last` included. */
interface AnswerTokens {
  readonly first: number;
  readonly last: number;
  /** They hold the answer and nothing more. */
  readonly exact: boolean;
}

/** `undefined` when the tokenizer drops every character of the answer. */
function answerTokens({ text, encoding }: EncodedContext, answer: Utf16Span): AnswerTokens | undefined {
  const { offsets } = encoding;
  let first = -1;
  let last = -1;
  // No binary search: a normalizer that reorders marks leaves offsets out of order.
  for (let at = 0; at < offsets.length; at += 2) {
    if (offsets[at] >= answer.end || offsets[at + 1] <= answer.start) continue;
    last = at / 2;
    if (first < 0) first = last;
  }
  if (first < 0) return undefined;
  const covered = spanOfTokens(text, offsets[2 * first], offsets[2 * last + 1], offsets[2 * last + 2]);
  return { first, last, exact: covered.start >= answer.start && covered.end <= answer.end };
}

export function holds({ held }: Window, tokens: AnswerTokens | undefined): tokens is AnswerTokens {
  return tokens !== undefined && held.start <= tokens.first && tokens.last < held.end;
}

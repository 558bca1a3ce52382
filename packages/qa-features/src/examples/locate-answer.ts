import type { OffsetUnit, Utf16Span } from "@x/tokenizer-adapter";
import { QaError, quote } from "../qa-error.js";
import type { CodePointIndex } from "../text/code-point-index.js";
import { trimSpan } from "../text/white-space.js";
import type { GoldAnswer } from "./example.js";

export interface LocatedAnswer extends Utf16Span {
  /** `answer_start` was wrong or missing. */
  readonly repaired: boolean;
}

/**
 * Where the answer is, less its outer white space. If it is not at `answer_start`, the nearest occurrence is taken, and
 * the earlier of two that are equally near.
 */
export function locateAnswer(
  answer: GoldAnswer,
  context: string,
  index: CodePointIndex,
  unit: OffsetUnit,
): LocatedAnswer {
  const trimmed = trimSpan(answer.text);
  const text = answer.text.slice(trimmed.start, trimmed.end);
  const stated = answer.answer_start === undefined ? undefined : answer.answer_start + trimmed.start;
  const expected = stated === undefined || unit === "utf16" ? stated : index.toUtf16(stated);
  const start =
    expected === undefined ? onlyOccurrence(text, context) : nearestOccurrence(text, context, expected, index);
  if (start < 0) {
    const advice = "Its letters, case and spaces must be the context's own.";
    throw new QaError("answer-not-found", `The answer ${quote(text)} is not in the context. ${advice}`);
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
  const message = `The answer ${quote(text)} is in the context more than once. Give its "answer_start".`;
  throw new QaError("invalid-example", message);
}

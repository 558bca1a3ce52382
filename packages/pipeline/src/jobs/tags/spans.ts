// What all formats are read into, and labelled spans as files hold them: `[start, end, label]`, or an object with such keys.
import { isRecord, type Notice, type Phrase, phrase, quote } from "@x/contracts";
import type { LabelledSpan } from "@x/tokenizer-adapter";
import { isText } from "../../options/kinds.js";
import { dataError } from "../../pipeline-error.js";
import type { JsonWords } from "./json-words.js";

export interface WordAnnotation {
  readonly words: readonly string[] | JsonWords;
  readonly tags: readonly (string | number)[];
}

export interface SpanAnnotation {
  readonly text: string;
  readonly spans: readonly LabelledSpan[];
  /** Only the spans were judged, so the other tokens may be entities too. */
  readonly isPartial?: boolean;
  readonly notice?: Notice;
}

export type Annotation = WordAnnotation | SpanAnnotation;

/** A row that its tool exports, though nobody has accepted it. */
export interface Unannotated {
  readonly dropReason: Phrase;
}

/** Files count code points, as Python does. A span that quotes its text may show that its tool counted UTF-16 units. */
export function readSpans(text: string, spans: readonly unknown[]): LabelledSpan[] {
  const indexOf = codePointIndexer(text);
  const found = new Map<string, LabelledSpan>();
  spans.forEach((span, at) => {
    const fields = isRecord(span) ? span : {};
    // Prodigy keeps the spans that were turned down, when it merges its answers.
    if (fields.answer === "reject" || fields.answer === "ignore") return;
    const [from, to, name] = Array.isArray(span)
      ? span
      : [fields.start ?? fields.start_offset, fields.end ?? fields.end_offset, labelOf(fields)];
    if (!Number.isInteger(from) || !Number.isInteger(to) || !(isText(name) || Number.isInteger(name))) {
      throw dataError(phrase`span ${at} must have a start, an end and one label`);
    }
    const quoted = isText(fields.text) ? fields.text : undefined;
    const isQuoted = (start: number, end: number): boolean =>
      quoted !== undefined && !Number.isNaN(end) && saysTheSame(quoted, text.slice(start, end));
    const countsUnits = !isQuoted(indexOf(from), indexOf(to)) && to <= text.length && isQuoted(from, to);
    const [start, end] = countsUnits ? [from, to] : [indexOf(from), indexOf(to)];
    if (!(start < end)) throw dataError(phrase`span ${at}, from ${from} to ${to}, is empty or not within the text`);
    if (quoted !== undefined && !isQuoted(start, end)) {
      throw dataError(
        phrase`span ${at} says ${quote(quoted)}, but the text there is ${quote(text.slice(start, end))}. Offsets count code points`,
      );
    }
    found.set(`${start} ${end} ${name}`, { start, end, label: String(name) });
  });
  return [...found.values()];
}

/** Where the code point with each number starts in the text. NaN outside the text. */
function codePointIndexer(text: string): (codePoint: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (at) => (at >= 0 && at <= text.length ? at : Number.NaN);
  const indices = [0];
  for (const character of text) indices.push(indices[indices.length - 1] + character.length);
  return (at) => indices[at] ?? Number.NaN;
}

/** Tools collapse the white space of a quoted text, and Label Studio spells a line break there as `\n`. */
export function saysTheSame(quoted: string, text: string): boolean {
  const squeezed = (some: string): string => some.replace(/\s+|\\n/g, "");
  return squeezed(quoted) === squeezed(text);
}

function labelOf({ label, type, labels }: Record<string, unknown>): unknown {
  return label ?? (Array.isArray(labels) && labels.length === 1 ? labels[0] : type);
}

/** Of spans that overlap, the longest, and of those the first. */
export function longestSpans(spans: readonly LabelledSpan[], textLength: number): LabelledSpan[] {
  const isTaken = new Uint8Array(textLength);
  return spans
    .toSorted((a, b) => b.end - b.start - (a.end - a.start) || a.start - b.start)
    .filter(({ start, end }) => {
      // A span that was taken is no shorter, so it cannot lie between this one's ends.
      if (isTaken[start] || isTaken[end - 1]) return false;
      isTaken.fill(1, start, end);
      return true;
    });
}

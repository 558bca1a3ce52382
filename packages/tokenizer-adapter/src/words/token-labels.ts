// Annotations are made on words or on characters, and a model is trained on tokens. These spread the one over the other.
import { allocateIds, IGNORED_LABEL, option, type PoolOption, phrase, quote } from "@x/contracts";
import { checkList, toNumber } from "../arguments.js";
import type { Utf16Span } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";

/** Options of `labelWords`. */
export interface WordLabelOptions extends PoolOption {
  /** The label of a word's tokens after the first, such as that of I-PER for B-PER. Default: -100. */
  readonly continueLabel?: (label: number) => number;
}

/**
 * A label for each token, from one for each word. Special tokens get -100, which leaves them out of the loss.
 *
 * @example
 * //          [CLS] Ro ##me fell [SEP]
 * labelWords([   -1, 0,   0,   1,   -1], [5, 0]); // -100, 5, -100, 0, -100
 */
export function labelWords(
  wordIds: ArrayLike<number | bigint | null>,
  labels: ArrayLike<number | bigint>,
  options: WordLabelOptions = {},
): Int32Array {
  checkList("word ids", wordIds, "invalid-labels");
  checkList("labels", labels, "invalid-labels");
  const { continueLabel, pooled } = check.known(options, { continueLabel: true, pooled: true });
  if (continueLabel && typeof continueLabel !== "function") check.fail("continueLabel", continueLabel, "a function");
  const spread = allocateIds(wordIds.length, pooled).fill(IGNORED_LABEL);
  for (let at = 0, previous = -1; at < wordIds.length; at++) {
    // Python's `word_ids()` has None for a special token.
    const word = toNumber(wordIds[at] ?? -1);
    const startsWord = word !== previous;
    previous = word;
    if (word < 0) continue;
    const label = toNumber(labels[word]);
    if (!Number.isInteger(label)) {
      throw new TokenizerError("invalid-labels", phrase`The label of word ${word} is ${quote(label)}. Give its id.`);
    }
    if (startsWord) spread[at] = label;
    else if (continueLabel) spread[at] = continueLabel(label);
  }
  return spread;
}

/** A stretch of text with its kind, such as `PER`. */
export interface LabelledSpan extends Utf16Span {
  readonly label: string;
}

/** Options of `tagSpans`. */
export interface SpanOptions {
  /** Where a span starts or ends inside a token: refuse it, or give it the whole token. Default: `"strict"`. */
  readonly alignment?: "strict" | "expand";
}

/**
 * A BIO tag for each token, from labelled spans of its text. `offsets` are those of `encode`, in UTF-16 units. Special
 * tokens get no tag. White space at the edge of a span or a token does not count.
 *
 * @example
 * // [CLS] Ro ##me fell [SEP]
 * tagSpans("Rome fell", offsets, [{ start: 0, end: 4, label: "LOC" }]); // undefined, "B-LOC", "I-LOC", "O", undefined
 */
export function tagSpans(
  text: string,
  offsets: ArrayLike<number>,
  spans: readonly LabelledSpan[],
  options: SpanOptions = {},
): (string | undefined)[] {
  check.text("text", text);
  checkList("offsets", offsets, "invalid-labels");
  if (offsets.length > 0 && typeof offsets[0] !== "number") {
    throw new TokenizerError("invalid-labels", "The offsets must be one flat list of numbers, as encode gives them.");
  }
  if (!Array.isArray(spans) || !spans.every(Boolean)) {
    throw new TokenizerError("invalid-labels", "Give a list of spans, each with a start, an end and a label.");
  }
  check.known(options, { alignment: true });
  const isStrict = check.choice("alignment", options.alignment ?? "strict", ["strict", "expand"]) === "strict";
  const tags: (string | undefined)[] = [];
  for (let end = 1; end < offsets.length; end += 2) tags.push(offsets[end] > 0 ? "O" : undefined);
  const tokenAt = (at: number): Utf16Span => trim(text, { start: offsets[2 * at], end: offsets[2 * at + 1] });
  // RobBERT trims a space that it made up, so the token of the word "7" is empty, and stands at that word's end.
  const startOf = (at: number): number =>
    offsets[2 * at] === offsets[2 * at + 1] && offsets[2 * at] > (offsets[2 * at - 1] ?? 0)
      ? offsets[2 * at] - 1
      : offsets[2 * at];
  const show = ({ start, end }: Utf16Span): string => quote(text.slice(start, end));

  let at = 0;
  let previous: Utf16Span | undefined;
  for (const given of spans.toSorted((first, second) => first.start - second.start)) {
    const span = trim(text, checkSpan(text, given));
    if (previous && span.start < Math.max(previous.end, offsets[2 * at - 1])) {
      const cause = span.start < previous.end ? "overlap" : "share a token";
      const message = phrase`The spans ${show(previous)} and ${show(span)} ${cause}, and a token has only one tag.`;
      throw new TokenizerError("invalid-labels", message);
    }
    while (at < tags.length && offsets[2 * at + 1] <= span.start) at++;
    const first = at;
    for (; tags[at] !== undefined && startOf(at) < span.end; at++) {
      const token = tokenAt(at);
      if (isStrict && token.start < token.end && (token.start < span.start || token.end > span.end)) {
        const message = phrase`The span ${show(span)} has only a part of the token ${show(token)}. Correct it, or use ${option("alignment", "expand")}.`;
        throw new TokenizerError("invalid-labels", message);
      }
      tags[at] = `${at === first ? "B" : "I"}-${given.label}`;
    }
    if (at === first) throw new TokenizerError("invalid-labels", phrase`The span ${show(given)} has no token.`);
    previous = span;
  }
  return tags;
}

function checkSpan(text: string, span: LabelledSpan): LabelledSpan {
  const { start, end, label } = span;
  if (!(Number.isInteger(start) && Number.isInteger(end) && start >= 0 && start < end && end <= text.length)) {
    const message = phrase`The span from ${quote(start)} to ${quote(end)} is empty, or not within the text.`;
    throw new TokenizerError("invalid-labels", message);
  }
  if (text.slice(start, end).trim() === "") {
    throw new TokenizerError("invalid-labels", phrase`The span from ${start} to ${end} is only white space.`);
  }
  if (typeof label === "string" && label !== "") return span;
  throw new TokenizerError("invalid-labels", phrase`The label of a span is ${quote(label)}. Give a name, such as PER.`);
}

function trim(text: string, { start, end }: Utf16Span): Utf16Span {
  const rest = text.slice(start, end).trimStart();
  return { start: end - rest.length, end: end - rest.length + rest.trimEnd().length };
}

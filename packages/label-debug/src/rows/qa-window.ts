// A row for extractive question answering is a window: a question and part of its context, with the answer's first and
// last token. A window without the answer points at CLS.
//
//     [CLS] who won ? [SEP] it was ann . [SEP]      start_positions 7, end_positions 7
//           question        context
import { type Phrase, phrase } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { checkOption } from "../label-error.js";
import { asInteger, type Columns, findColumn, isList, readInteger, readIntegers } from "./columns.js";
import type { Sequence, TokenRange } from "./sequence.js";

/** How to read question-answering rows. */
export interface QaRowOptions {
  /**
   * With `"left"`, the context stands before the question. It counts only for a row that has no padding, offsets or
   * `p_mask` to tell by. Default: the tokenizer's.
   */
  readonly paddingSide?: "left" | "right";
}

export interface QaWindow {
  /** Undefined where nothing marks the place at which the second text begins. */
  readonly texts?: { readonly question: TokenRange; readonly context: TokenRange };
  /** The labelled span, with `last` inside it. */
  readonly span?: { readonly first: number; readonly last: number };
  /** The sketch reader's label: 0 for answerable. */
  readonly sketchLabel?: number;
  readonly fault?: SpanFault;
}

export interface SpanFault extends TokenRange {
  readonly check: "span-out-of-range" | "span-backwards" | "span-in-question";
  readonly reason: Phrase;
}

export function checkQaOptions({ paddingSide }: QaRowOptions): void {
  if (paddingSide !== undefined) checkOption.choice("paddingSide", paddingSide, ["left", "right"]);
}

/** Undefined unless the row has a span, an example's id or a sketch label, and no label for each token. */
export function readQaWindow(
  tokenizer: Tokenizer,
  row: Columns,
  sequence: Sequence,
  { paddingSide = tokenizer.config.paddingSide }: QaRowOptions,
): QaWindow | undefined {
  if (sequence.labels || sequence.name || sequence.mismatch) return undefined;
  if (!findColumn(row, "start_positions", "end_positions", "example_id", "is_impossibles", "labels")) return undefined;
  const { attentionMask, ids } = sequence;
  const content = attentionMask
    ? { start: Math.max(0, attentionMask.indexOf(1)), end: attentionMask.lastIndexOf(1) + 1 }
    : { start: 0, end: ids.length };
  const pair = findPair(tokenizer, row, ids, content);
  let side = paddingSide;
  if (content.end - content.start < ids.length) side = content.start > 0 ? "left" : "right";
  const isContextFirst = pair && (tellsContextFirst(row, pair) ?? side === "left");
  const texts = pair && { question: pair[isContextFirst ? 1 : 0], context: pair[isContextFirst ? 0 : 1] };

  const first = readInteger(row, "start_positions") ?? readInteger(row, "end_positions");
  if (first === undefined) return { texts, sketchLabel: asInteger(row.labels) };
  const span = { first, last: readInteger(row, "end_positions") ?? first };
  return { texts, span, fault: findSpanFault(tokenizer, ids, content, texts, span) };
}

/** The two texts, by the tokenizer's layout for a pair. Type ids are surer than a separator, which text can spell. */
function findPair(
  { layout }: Tokenizer,
  row: Columns,
  ids: Int32Array,
  content: TokenRange,
): [TokenRange, TokenRange] | undefined {
  const [firstPart, secondPart] = layout.pair.flatMap((part, index) => (part.kind === "sequence" ? [index] : []));
  const between = layout.pair.slice(firstPart + 1, secondPart).flatMap((part) => ("id" in part ? [part.id] : []));
  const start = content.start + firstPart;
  const end = content.end - (layout.pair.length - secondPart - 1);
  const { typeId } = layout.pair[secondPart];
  const isTyped = typeId !== layout.pair[secondPart - 1].typeId;
  let second = isTyped ? (readIntegers(row, "token_type_ids")?.indexOf(typeId, start) ?? -1) : -1;
  if (second < 0 && between.length > 0) {
    const gap = ids.findIndex((_, at) => at >= start && between.every((id, step) => ids[at + step] === id));
    if (gap >= 0) second = gap + between.length;
  }
  if (second < 0 || second > end) return undefined;
  return [
    { start, end: second - between.length },
    { start: second, end },
  ];
}

/** Only the context's tokens have offsets, and only they have 0 in `p_mask`. */
function tellsContextFirst(
  { offset_mapping: offsets, p_mask: mask }: Columns,
  pair: TokenRange[],
): boolean | undefined {
  const [first, second] = pair.map(({ start }) =>
    isList(mask) ? Number(mask[start]) === 0 : isList(offsets) && isList(offsets[start]),
  );
  return first === second ? undefined : first;
}

function findSpanFault(
  { specialTokens }: Tokenizer,
  ids: Int32Array,
  content: TokenRange,
  texts: QaWindow["texts"],
  { first, last }: NonNullable<QaWindow["span"]>,
): SpanFault | undefined {
  const clamp = (at: number): number => Math.max(0, Math.min(ids.length - 1, at));
  const range = { start: clamp(Math.min(first, last)), end: clamp(Math.max(first, last)) + 1 };
  const fault = (check: SpanFault["check"], what: Phrase): SpanFault => ({
    ...range,
    check,
    reason: phrase`The span ${first} to ${last} ${what}.`,
  });
  const lies = ({ start, end }: TokenRange): boolean => [first, last].every((at) => at >= start && at < end);
  const length = content.end - content.start;
  if (!lies(content)) return fault("span-out-of-range", phrase`does not fit the row's ${length} tokens`);
  if (first > last) return fault("span-backwards", phrase`ends before it starts`);
  const pointsAtCls = specialTokens.cls ? ids[first] === specialTokens.cls.id : first === content.start;
  if (!texts || lies(texts.context) || (first === last && pointsAtCls)) return undefined;
  return fault("span-in-question", phrase`lies in the question or on a separator, not in the context`);
}

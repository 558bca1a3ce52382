import type { Tokenizer } from "@x/tokenizer-adapter";
import { LabelError } from "../label-error.js";
import { type Columns, findColumn, isList, readInteger } from "../rows/columns.js";
import type { ViewPart, ViewToken } from "./row-view.js";

/** Whether a row is a window over a question and its context: it has a span, an example's id, or a sketch label. */
export function isQaFeature(row: Columns): boolean {
  if (isList(row.labels) || findColumn(row, "input_ids") === undefined) return false;
  return findColumn(row, "start_positions", "example_id", "is_impossibles", "labels") !== undefined;
}

/** A feature's tokens as a question and a context, with the labelled span marked; undefined if it is not a pair. */
export function viewQaFeature(
  tokenizer: Tokenizer,
  row: Columns,
  tokens: readonly ViewToken[],
): ViewPart[] | undefined {
  const texts = findTexts(tokenizer, tokens);
  if (!texts) return undefined;
  const start = readInteger(row, "start_positions") ?? -1;
  const end = readInteger(row, "end_positions") ?? start;
  if (start > end || end >= tokens.length) {
    throw new LabelError("invalid-row", `The span ${start} to ${end} does not fit the row's ${tokens.length} tokens.`);
  }
  const offsets = isList(row.offset_mapping) ? row.offset_mapping : undefined;
  const hasOffset = (at: number): boolean => isList(offsets?.[at]);
  const contextIsFirst =
    hasOffset(texts.first) !== hasOffset(texts.second)
      ? hasOffset(texts.first)
      : tokenizer.config.paddingSide === "left";
  const marked = tokens.map((token, at): ViewToken => {
    if (at >= start && at <= end) return { ...token, kind: "answer" };
    if (token.kind !== "plain" || texts.fixed.has(at)) return token;
    return { ...token, kind: at < texts.second === contextIsFirst ? "context" : "question" };
  });
  const context = `context${verdict(readInteger(row, "labels"), start, end, texts.fixed)}`;
  return [
    { name: contextIsFirst ? context : "question", tokens: marked.slice(0, texts.second) },
    { name: contextIsFirst ? "question" : context, tokens: marked.slice(texts.second) },
  ];
}

function verdict(sketchLabel: number | undefined, start: number, end: number, fixed: ReadonlySet<number>): string {
  if (start >= 0) return fixed.has(start) ? ", labelled as holding no answer" : `, answer at tokens ${start} to ${end}`;
  if (sketchLabel === undefined) return "";
  return sketchLabel === 0 ? ", labelled answerable" : ", labelled unanswerable";
}

/** Where the two texts begin, and where the pair's own special tokens stand, by the tokenizer's layout for a pair. */
function findTexts(
  { layout }: Tokenizer,
  tokens: readonly ViewToken[],
): { first: number; second: number; fixed: Set<number> } | undefined {
  const [firstPart, secondPart] = layout.pair.flatMap((part, index) => (part.kind === "sequence" ? [index] : []));
  const between = layout.pair
    .slice(firstPart + 1, secondPart)
    .flatMap((part) => (part.kind === "token" ? [part.id] : []));
  const start = tokens.findIndex(({ kind }) => kind !== "padding");
  const end = tokens.findLastIndex(({ kind }) => kind !== "padding") + 1;
  const first = start + firstPart;
  const last = end - (layout.pair.length - secondPart - 1);
  const gap = tokens.findIndex((_, at) => at >= first && between.every((id, step) => tokens[at + step]?.id === id));
  const second = gap + between.length;
  if (between.length === 0 || gap < 0 || second > last) return undefined;
  const fixed = tokens.flatMap((_, at) => (at < first || at >= last || (at >= gap && at < second) ? [at] : []));
  return { first, second, fixed: new Set(fixed) };
}

// A row's annotation: a tag for each word, or labelled spans of a text, as Prodigy, spaCy and doccano write them.
import { option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { LabelledSpan } from "@x/tokenizer-adapter";
import { isRecord, isText } from "../../options/kinds.js";
import { dataError } from "../../pipeline-error.js";
import { type ColumnOptions, parseSentence } from "./conll.js";

export type Annotation =
  | { readonly words: readonly string[]; readonly tags: readonly (string | number)[] }
  | { readonly text: string; readonly spans: readonly LabelledSpan[] };

const WORD_COLUMNS = ["tokens", "words"];
const TAG_COLUMNS = ["ner_tags", "tags", "ner", "labels"];
const SPAN_COLUMNS = ["spans", "entities", "ents", "labels", "label"];

/** The columns that a CSV file holds as JSON. */
export function listColumns({ wordsColumn, tagsColumn }: ColumnOptions): string[] {
  const named = [wordsColumn === "text" ? undefined : wordsColumn, tagsColumn].filter(isText);
  return [...WORD_COLUMNS, ...TAG_COLUMNS, ...SPAN_COLUMNS, ...named];
}

export function readAnnotation(row: Row, options: ColumnOptions): Annotation {
  if (Array.isArray(row.conll)) return parseSentence(row, options);
  function find(given: string | undefined, usual: readonly string[]): string | undefined {
    return (given === undefined ? usual : [given]).find((name) => row[name] !== undefined && row[name] !== null);
  }
  // Prodigy's rows have `tokens` beside `text`, but they are objects.
  const usualWords = WORD_COLUMNS.filter((name) => !isRecord((row[name] as unknown[] | undefined)?.[0]));
  const wordsColumn = find(options.wordsColumn, [...usualWords, "text"]);
  const words = wordsColumn && row[wordsColumn];
  const tagsColumn = find(options.tagsColumn, isText(words) ? spanColumns(row) : TAG_COLUMNS);
  if (wordsColumn === undefined || tagsColumn === undefined) {
    const [what, name] = wordsColumn === undefined ? ["words or text", "wordsColumn"] : ["tags or spans", "tagsColumn"];
    const columns = Object.keys(row).slice(0, 12).map(quote).join(", ");
    throw dataError(
      phrase`the row has no ${what}; its columns are ${columns}. Name one with ${option(name)} or, for a CoNLL file, use ${option("as", "conll")}`,
    );
  }
  const tags = listIn(row, tagsColumn);
  if (isText(words)) return { text: words, spans: readSpans(words, tags) };

  const list = listIn(row, wordsColumn);
  if (list.length !== tags.length) throw dataError(phrase`the row has ${list.length} words, but ${tags.length} tags`);
  const wrong = tags.findIndex((tag) => !isText(tag) && !Number.isInteger(tag));
  if (wrong >= 0) throw dataError(phrase`tag ${wrong} is ${quote(tags[wrong])}. Give a name or an id`);
  return { words: list as string[], tags: tags as (string | number)[] };
}

/** Those that hold spans come first, so that `"entities": []` does not hide the spans in `label`. */
function spanColumns(row: Row): string[] {
  const filled = SPAN_COLUMNS.filter((name) => Array.isArray(row[name]) && typeof row[name][0] === "object");
  return [...filled, ...SPAN_COLUMNS];
}

function listIn(row: Row, column: string): unknown[] {
  const value = row[column];
  if (Array.isArray(value)) return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Int32Array);
  throw dataError(phrase`${quote(column)} must be a list, but it is ${quote(value)}`);
}

/** Each span is `[start, end, label]`, or an object with those keys. Files count code points, as Python does. */
function readSpans(text: string, spans: readonly unknown[]): LabelledSpan[] {
  const indices = [0];
  for (const character of text) indices.push(indices[indices.length - 1] + character.length);
  return spans.map((span, at) => {
    const fields = isRecord(span) ? span : {};
    const [from, to, label] = Array.isArray(span)
      ? span
      : [fields.start ?? fields.start_offset, fields.end ?? fields.end_offset, labelOf(fields)];
    if (!Number.isInteger(from) || !Number.isInteger(to) || !isText(label)) {
      throw dataError(phrase`span ${at} must have a start, an end and one label`);
    }
    const [start, end] = [indices[from], indices[to]];
    if (!(start < end)) throw dataError(phrase`span ${at}, from ${from} to ${to}, is empty or not within the text`);
    if (isText(fields.text) && fields.text.trim() !== text.slice(start, end).trim()) {
      throw dataError(
        phrase`span ${at} says ${quote(fields.text)}, but the text there is ${quote(text.slice(start, end))}. Offsets count code points`,
      );
    }
    return { start, end, label };
  });
}

function labelOf({ label, type, labels }: Record<string, unknown>): unknown {
  return label ?? (Array.isArray(labels) && labels.length === 1 ? labels[0] : type);
}

// A row's annotation: a tag for each word, or labelled spans of a text, as annotation tools export them.
import { IGNORED_LABEL, isRecord, option, phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { isText } from "../../options/kinds.js";
import { dataError } from "../../pipeline-error.js";
import { parseBrat } from "./brat.js";
import { type ColumnOptions, parseSentence } from "./conll.js";
import { JsonWords } from "./json-words.js";
import { isLabelStudioTask, parseTask } from "./label-studio.js";
import { type Annotation, readSpans, type Unannotated } from "./spans.js";

export const WORD_COLUMNS: readonly string[] = ["tokens", "words"];
/** Older versions of doccano call the text `data`. */
export const TEXT_COLUMNS: readonly string[] = ["text", "data"];
const TAG_COLUMNS = ["ner_tags", "tags", "ner", "labels"];
const SPAN_COLUMNS = ["spans", "entities", "ents", "labels", "label", "annotations"];
/** The column in which a row that is a bare list arrives. */
export const PAIR_COLUMN = "text_and_annotations";

/** The columns that a CSV file holds as JSON. */
export function listColumns({ tagsColumn }: ColumnOptions): string[] {
  return [...WORD_COLUMNS, ...TAG_COLUMNS, ...SPAN_COLUMNS, ...(tagsColumn === undefined ? [] : [tagsColumn])];
}

/** The rows inside a document: the sentences of spaCy's older training files, or a list of its pairs. */
export function expandDocument({ paragraphs, annotations }: Row): unknown[] | undefined {
  if (Array.isArray(annotations) && annotations.some(isPair)) return annotations.filter((pair) => pair !== null);
  if (!Array.isArray(paragraphs) || !paragraphs.every((each) => Array.isArray(each?.sentences))) return undefined;
  return paragraphs
    .flatMap(({ sentences }) => sentences)
    .map((sentence) => {
      const tokens: Row[] | undefined = sentence?.tokens;
      if (!Array.isArray(tokens)) return sentence;
      return { words: tokens.map((token) => token?.orth), ner_tags: tokens.map((token) => tagOfSpacy(token?.ner)) };
    });
}

export function readAnnotation(given: Row, options: ColumnOptions): Annotation | Unannotated {
  if (Array.isArray(given.conll)) return parseSentence(given, options);
  if (isText(given.brat) && isText(given.text)) return parseBrat(given.text, given.brat);
  if (isLabelStudioTask(given)) return parseTask(given, options.wordsColumn);
  const row = given[PAIR_COLUMN] === undefined ? given : rowOfPair(given[PAIR_COLUMN]);
  // Prodigy exports the examples that were turned down or skipped, and Label Studio's CSV the tasks that nobody did.
  if (row.answer === "reject" || row.answer === "ignore")
    return { dropReason: phrase`its "answer" is "${row.answer}"` };
  if (row.annotation_id === "" || row.annotation_id === null) return { dropReason: phrase`it has no annotation` };

  const { wordsColumn, tagsColumn } = options;
  // Prodigy's and spaCy's rows have `tokens` beside `text`, but they are objects.
  const usualWords = WORD_COLUMNS.filter((name) => !isRecord((row[name] as unknown[] | undefined)?.[0]));
  const column = findColumn(row, wordsColumn, [...usualWords, ...TEXT_COLUMNS]);
  if (column === undefined) throw missingColumn(row, "words or text", "wordsColumn");
  const words = column === "text" ? row.text : parseIfList(row[column]);
  if (isText(words)) return readSpanRow(row, words, tagsColumn);

  const tagged = findColumn(row, tagsColumn, TAG_COLUMNS);
  if (tagged === undefined) {
    if (wordsColumn === undefined && isText(row.text)) return readSpanRow(row, row.text, tagsColumn);
    throw missingColumn(row, "tags or spans", "tagsColumn");
  }
  const list = words instanceof JsonWords ? words : (listIn(words, column) as string[]);
  const tags = listIn(row[tagged], tagged);
  if (list.length !== tags.length) throw dataError(phrase`the row has ${list.length} words, but ${tags.length} tags`);
  const wrong = tags.findIndex((tag) => !isText(tag) && !Number.isInteger(tag));
  if (wrong >= 0) throw dataError(phrase`tag ${wrong} is ${quote(tags[wrong])}. Give a name or an id`);
  return { words: list, tags: tags as (string | number)[] };
}

function findColumn(row: Row, given: string | undefined, usual: readonly string[]): string | undefined {
  return (given === undefined ? usual : [given]).find((name) => row[name] !== undefined && row[name] !== null);
}

/** A CSV file holds a list as JSON, while a text may start with a bracket too. */
function parseIfList(cell: unknown): unknown {
  if (!isText(cell) || !/^\s*\[\s*["{]/.test(cell)) return cell;
  try {
    return JSON.parse(cell);
  } catch {
    return cell;
  }
}

/** spaCy marks a word whose tag is not known with `-`. */
function tagOfSpacy(tag: unknown): unknown {
  return tag === "-" ? IGNORED_LABEL : tag;
}

function isPair(value: unknown): value is [text: string, annotations: Row] {
  return Array.isArray(value) && value.length === 2 && isText(value[0]) && isRecord(value[1]);
}

/** spaCy's `(text, {"entities": …})`, whose entities are spans, or else a tag for each of its `words`. */
function rowOfPair(pair: unknown): Row {
  if (!isPair(pair))
    throw dataError('a row that is a list must be a text and its annotations, as in ["Rome", {"entities": []}]');
  const [text, { words, entities, ...others }] = pair;
  return Array.isArray(entities) && isText(entities[0])
    ? { words, ner_tags: entities.map(tagOfSpacy) }
    : { ...others, text, entities };
}

/** The spans of all the columns that have any. */
function readSpanRow(row: Row, text: string, tagsColumn: string | undefined): Annotation {
  // Label Studio names the column after the user's own control.
  const own = Object.keys(row).filter((name) => !SPAN_COLUMNS.includes(name) && holdsRegions(parseIfList(row[name])));
  const names = tagsColumn === undefined ? [...SPAN_COLUMNS, ...own] : [tagsColumn];
  const cells = names.map((name) => (own.includes(name) ? parseIfList(row[name]) : row[name]));
  // spaCy keeps groups of spans by name, beside its entities.
  const groups =
    row.ents !== undefined && tagsColumn === undefined ? [] : cells.filter(isRecord).flatMap(Object.values);
  const lists = [...cells, ...groups].filter(Array.isArray);
  const spans: unknown[] = [];
  for (const list of lists) if (typeof list[0] === "object") for (const span of list) spans.push(span);
  // These tools leave the key out where there is no entity, and a table leaves the cell blank.
  const isReviewed = row.answer === "accept" || row.annotation_id !== undefined;
  const isBlank = (cell: unknown): boolean =>
    cell === null || cell === "" || (Array.isArray(cell) && cell.length === 0);
  const hasOthers = (): boolean =>
    Object.values(row).some((cell) => Array.isArray(cell) && cell.some(isSpanLike) && !lists.includes(cell));
  if (spans.length === 0 && !cells.some(isBlank) && !groups.some(isBlank) && (!isReviewed || hasOthers()))
    throw missingColumn(row, "tags or spans", "tagsColumn");
  // Prodigy's yes-or-no questions ask about one span.
  return { text, spans: readSpans(text, spans), isPartial: row._view_id === "ner" };
}

function holdsRegions(cell: unknown): boolean {
  return Array.isArray(cell) && Array.isArray(cell[0]?.labels) && cell[0].start !== undefined;
}

function isSpanLike(item: unknown): boolean {
  return isRecord(item) && item.start !== undefined && (item.label ?? item.labels) !== undefined;
}

function listIn(value: unknown, column: string): unknown[] {
  if (Array.isArray(value)) return value;
  if (ArrayBuffer.isView(value)) return Array.from(value as Int32Array);
  throw dataError(phrase`${quote(column)} must be a list, but it is ${quote(value)}`);
}

function missingColumn(row: Row, what: string, name: keyof ColumnOptions): Error {
  const columns = Object.keys(row).slice(0, 12).map(quote).join(", ");
  return dataError(phrase`the row has no ${what}; its columns are ${columns}. Name one with ${option(name)}`);
}

// From a dataset's rows to tidy examples. A row is flat, or part of a SQuAD or MRQA file, and its answers come in many shapes.
import { phrase, quote } from "@x/contracts";
import { namingExample, QaError } from "../qa-error.js";
import { CellReader, type Fields, isBlank, isList, isRecord, withPlainNames } from "./cells.js";
import type { ExampleId, GoldAnswer, TidyExample } from "./example.js";
import { inSquadShape } from "./other-datasets.js";

const cells = new CellReader("invalid-example");

/**
 * Checks one row of a dataset and tidies it. It takes rows as file readers give them: column names in any case, JSON
 * held as text, numbers held as text or BigInt.
 *
 * @example
 * readExample({ ID: 7n, Question: "Who?", Context: "Ann", Answers: '{"text": ["Ann"], "answer_start": [0]}' });
 * // { id: 7, question: "Who?", context: "Ann", answers: [{ text: "Ann", answer_start: 0 }] }
 */
export function readExample(row: unknown): TidyExample {
  const fields = inSquadShape(cells.fields(row));
  const id = cells.id(fields);
  return namingExample(id, () => ({
    id,
    question: readText(fields, "question"),
    context: readText(fields, "context"),
    answers: readAnswers(fields),
    is_impossible: cells.flag("is_impossible", fields.is_impossible),
  }));
}

/** `readExample` for a row that is only scored against, and so needs no more than an id and its answers. */
export function readGold(row: unknown): { readonly id: ExampleId; readonly answers: readonly GoldAnswer[] } {
  const fields = inSquadShape(cells.fields(row));
  const id = cells.id(fields);
  if (id === undefined) throw cells.missingColumn("id", fields);
  return namingExample(id, () => {
    const answers = readAnswers(fields) ?? (cells.flag("is_impossible", fields.is_impossible) ? [] : undefined);
    if (!answers) throw cells.missingColumn("answers", fields);
    return { id, answers };
  });
}

function readText(fields: Fields, name: string): string {
  if (name === "context" && fields.context === null) {
    throw new QaError("invalid-example", 'The question\'s row or paragraph has no "context". Give it its text.');
  }
  if (fields[name] === undefined) throw cells.missingColumn(name, fields);
  return cells.text(name, fields[name]);
}

/** The columns that hold an answer's text in a spreadsheet, or after `Dataset.flatten()`. */
const TEXT_COLUMNS = ["answers_text", "answer_text", "answer"];
const JSON_START = /^\s*(\{|\[\s*($|[\]{"']))/;
const JSON_NUMBERS_START = /^\s*\[/;

/** The answers of a row in any of their shapes, or `undefined` when it has no column for them. */
function readAnswers(fields: Fields): GoldAnswer[] | undefined {
  const column = fields.answers !== undefined ? "answers" : TEXT_COLUMNS.find((name) => fields[name] !== undefined);
  if (column === undefined) return undefined;
  const value = parseIf(JSON_START, column, fields[column]);
  const answers = isRecord(value)
    ? fromRecord(value)
    : fromColumns(value, fields.answers_answer_start ?? fields.answer_start);
  return answers.filter((answer) => !isPlaceholder(answer));
}

function fromRecord(record: Fields): GoldAnswer[] {
  if (Object.keys(record).length === 0) return [];
  const fields = withPlainNames(record);
  if (fields.text === undefined) throw cells.wrong("answers.text", undefined, "text, or a list of texts");
  return fromColumns(fields.text, fields.answer_start);
}

function fromColumns(textColumn: unknown, startColumn: unknown): GoldAnswer[] {
  const texts = asList(textColumn);
  const starts = asList(parseIf(JSON_NUMBERS_START, "answer_start", startColumn));
  if (texts.length > 0 && starts.length > 0 && starts.length !== texts.length) {
    throw new QaError("invalid-example", phrase`The answers have ${texts.length} texts but ${starts.length} starts.`);
  }
  return texts.map((item, index) => {
    const fields = isRecord(item) ? withPlainNames(item) : { text: item, answer_start: starts[index] };
    const text = cells.text("answers.text", fields.text);
    const start = cells.integer("answer_start", fields.answer_start);
    return start === undefined ? { text } : { text, answer_start: start };
  });
}

function asList(value: unknown): unknown[] {
  if (isList(value)) return Array.isArray(value) ? value : Array.from(value);
  return isBlank(value) ? [] : [value];
}

/** A CSV cell holds a list or an object as JSON text. */
function parseIf(start: RegExp, column: string, value: unknown): unknown {
  if (typeof value !== "string" || !start.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch (cause) {
    const advice = /^\W*'/.test(value) ? " It is Python's notation: save the column with json.dumps." : "";
    throw new QaError("invalid-example", phrase`"${column}" is not valid JSON: ${quote(value)}.${advice}`, { cause });
  }
}

/** Exports that cannot store an empty list write "no answer" as an empty text at -1. */
function isPlaceholder({ text, answer_start: start }: GoldAnswer): boolean {
  return text === "" && start === -1;
}

/** The lists that lead from a SQuAD document down to its questions. */
const LEVELS = ["data", "paragraphs", "qas"];

/**
 * The questions of a SQuAD document, article or paragraph as flat rows, each with its `context`; `undefined` for any
 * other value. Nothing is checked, so that one bad question costs one row: a malformed part comes back as a row that
 * `readExample` refuses.
 */
export function splitSquad(value: unknown): unknown[] | undefined {
  if (!isRecord(value)) return undefined;
  const fields = withPlainNames(value);
  // An MRQA file starts with a line about itself, and goes on with paragraphs.
  if (isRecord(fields.header) && Object.keys(fields).length === 1) return [];
  const level = LEVELS.findIndex((name) => Array.isArray(fields[name]));
  if (level < 0 || fields.question !== undefined) return undefined;
  const rows: unknown[] = [];
  collect(fields, level, rows);
  return rows;
}

function collect(part: unknown, level: number, rows: unknown[]): void {
  const fields = isRecord(part) ? withPlainNames(part) : {};
  const children = fields[LEVELS[level]];
  if (!Array.isArray(children)) {
    rows.push(part);
    return;
  }
  for (const child of children) {
    // `data` also holds flat rows, in the files that transformers' example scripts read.
    if (level < LEVELS.length - 1) collect(child, level + 1, rows);
    else rows.push(isRecord(child) ? { context: fields.context ?? null, ...child } : child);
  }
}

/** The rows of a parsed SQuAD file, or of a list of its parts or of flat rows. */
export function flatRows(dataset: unknown): unknown[] {
  const rows = Array.isArray(dataset) ? dataset.flatMap((item) => splitSquad(item) ?? [item]) : splitSquad(dataset);
  if (rows) return rows;
  const wanted = 'a parsed SQuAD file, which has a "data" list, or a list of rows';
  throw new QaError("invalid-example", phrase`The dataset is ${quote(dataset)}; it must be ${wanted}.`);
}

/** The examples of a parsed SQuAD 1.1 or 2.0 file, or of a list of rows, in order. */
export function readExamples(dataset: unknown): TidyExample[] {
  return flatRows(dataset).map(readExample);
}

/** The rows of a batch that is given as columns of equal length. */
export function rowsOfColumns(batch: unknown): Fields[] {
  if (!isRecord(batch)) {
    throw new QaError(
      "invalid-example",
      phrase`The batch is ${quote(batch)}; it must be an object with a list for each column.`,
    );
  }
  const given = Object.entries(batch).filter(([, values]) => values !== undefined);
  const columns = given.map(([name, values]) => {
    if (isList(values)) return { name, values };
    throw new QaError("invalid-example", phrase`The column ${quote(name)} is ${quote(values)}; it must be a list.`);
  });
  const length = columns[0]?.values.length ?? 0;
  const odd = columns.find(({ values }) => values.length !== length);
  if (odd) {
    const lengths = `${quote(columns[0].name)} has ${length} values and ${quote(odd.name)} has ${odd.values.length}`;
    throw new QaError("invalid-example", phrase`The columns differ in length: ${lengths}.`);
  }
  return Array.from({ length }, (_, row) => Object.fromEntries(columns.map(({ name, values }) => [name, values[row]])));
}

import { QaError, quote } from "../qa-error.js";
import { CellReader, type Fields, isBlank, isList, isRecord, withPlainNames } from "./cells.js";
import type { GoldAnswer } from "./example.js";

const cells = new CellReader("invalid-example");

/** The columns that hold an answer's text in a spreadsheet, or after `Dataset.flatten()`. */
const TEXT_COLUMNS = ["answers_text", "answer_text", "answer"];
const JSON_START = /^\s*(\{|\[\s*($|[\]{"']))/;
const JSON_NUMBERS_START = /^\s*\[/;

/** The answers of a row in any of their shapes, or `undefined` when it has no column for them. */
export function readAnswers(fields: Fields): GoldAnswer[] | undefined {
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
    throw new QaError("invalid-example", `The answers have ${texts.length} texts but ${starts.length} starts.`);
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
    throw new QaError("invalid-example", `"${column}" is not valid JSON: ${quote(value)}.${advice}`, { cause });
  }
}

/** Exports that cannot store an empty list write "no answer" as an empty text at -1. */
function isPlaceholder({ text, answer_start: start }: GoldAnswer): boolean {
  return text === "" && start === -1;
}

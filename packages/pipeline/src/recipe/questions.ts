// The questions of evaluation files, which training rows must not repeat.
import { isJsonArray, isJsonObject, type JsonValue, jsonField, option, type Place, phrase, quote } from "@x/contracts";
import { createRowParser, type Row } from "@x/dataset-io";
import type { Source } from "../inputs/inputs.js";
import { dataError, problemOf, rowError } from "../pipeline-error.js";

export interface Question {
  readonly text: string;
  readonly place: Place;
}

/** In order of preference: where a row has a `question` and a `text`, the text is only its context. */
const QUESTION_COLUMNS = [
  ...["question", "problem", "problem_statement", "question_content", "question_stem", "query", "prompt"],
  ...["instruction", "messages", "conversations", "turns", "input", "inputs", "ctx", "goal", "sentence", "text"],
];
const ASKERS = ["user", "human"];
/** The sizes of about three words and eight. Bytes measure that alike in scripts with and without spaces. */
const [OPENING_BYTES, TELLING_BYTES] = [12, 40];

/** Reads every question. A row without one is an error, since passing it over would let its copies through. */
export async function readQuestions(source: Source, column: string | undefined): Promise<Question[]> {
  const parseRow = createRowParser();
  const questions: Question[] = [];
  for await (const { file, rows } of source.read()) {
    for (const { row, line, content } of rows) {
      const place = { file, row, line };
      try {
        for (const text of questionsIn(parseRow(content), column)) questions.push({ text, place });
      } catch (error) {
        const problem = problemOf(error);
        throw problem ? rowError(problem, place) : error;
      }
    }
  }
  if (questions.length === 0) throw dataError("the evaluation set has no rows");
  return questions;
}

function questionsIn(row: Row, column: string | undefined): string[] {
  const columns = Object.keys(row);
  function textsUnder(wanted: string): string[] {
    const name = wanted in row ? wanted : columns.find((each) => each.toLowerCase() === wanted.toLowerCase());
    return name === undefined ? [] : textsOf(row[name] as JsonValue).filter((text) => text.trim() !== "");
  }
  for (const wanted of column === undefined ? QUESTION_COLUMNS : [column]) {
    const texts = textsUnder(wanted);
    // Alpaca's instruction may be as general as "Translate this.", so it is a question only with its input.
    if (texts.length > 0) return wanted === "instruction" ? [[...texts, ...textsUnder("input")].join(" ")] : texts;
  }
  const found = columns.map(quote).join(", ");
  throw dataError(phrase`the row has no question. Its columns are ${found}. Name one with ${option("column")}`);
}

function isTurn(value: JsonValue): boolean {
  return isJsonObject(value) && (jsonField(value, "role") ?? jsonField(value, "from")) !== undefined;
}

/** Any conversation may have "Hi", "Why?" or "Thank you.", so a short turn counts only if it opens the matter. */
function askedIn(turns: readonly JsonValue[]): string[] {
  const texts = turns.flatMap(textsOf).filter((text) => text.trim() !== "");
  const sizes = texts.map((text) => Buffer.byteLength(text));
  const opening = Math.max(
    0,
    sizes.findIndex((size) => size >= OPENING_BYTES),
  );
  return texts.filter((_, at) => at === opening || sizes[at] >= TELLING_BYTES);
}

/** A text, a list of texts, or what the user says in a list of turns. */
function textsOf(value: JsonValue | undefined): string[] {
  if (typeof value === "string") return [value];
  if (isJsonArray(value)) return value.some(isTurn) ? askedIn(value) : value.flatMap(textsOf);
  if (!isJsonObject(value)) return [];
  const field = (...names: string[]): JsonValue | undefined =>
    names.map((name) => jsonField(value, name)).find((found) => found !== undefined && found !== null);
  const role = field("role", "from");
  if (role !== undefined && !ASKERS.includes(String(role).toLowerCase())) return [];
  return textsOf(field("content", "value", "text", "stem"));
}

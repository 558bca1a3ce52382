import { namingExample } from "../qa-error.js";
import { CellReader, type Fields } from "./cells.js";
import type { ExampleId, GoldAnswer, TidyExample } from "./example.js";
import { readAnswers } from "./read-answers.js";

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
  const fields = cells.fields(row);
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
  const fields = cells.fields(row);
  const id = cells.id(fields);
  if (id === undefined) throw cells.missingColumn("id", fields);
  return namingExample(id, () => {
    const answers = readAnswers(fields) ?? (cells.flag("is_impossible", fields.is_impossible) ? [] : undefined);
    if (!answers) throw cells.missingColumn("answers", fields);
    return { id, answers };
  });
}

function readText(fields: Fields, name: string): string {
  if (fields[name] === undefined) throw cells.missingColumn(name, fields);
  return cells.text(name, fields[name]);
}

import { CellReader, isRecord } from "../examples/cells.js";
import type { ExampleId } from "../examples/example.js";
import { namingExample, QaError, quote } from "../qa-error.js";

/** What a system says to one question. What `verifyAnswer` returns is one, given an `id`. */
export interface Prediction {
  readonly id: ExampleId;
  /** `""` for no answer. */
  readonly answer: string;
  /** Higher when "no answer" is more likely. Thresholds need it. */
  readonly noAnswerScore?: number;
  /** The first is what the system would have said under a higher threshold. */
  readonly spans?: readonly { readonly text: string }[];
}

/** A list of predictions, or the answers by id, as in the file that SQuAD's script reads. */
export type Predictions = readonly Prediction[] | Readonly<Record<string, string>>;

export interface TidyPrediction {
  readonly answer: string;
  /** The answer before any threshold. */
  readonly bestText: string;
  readonly noAnswerScore?: number;
}

const cells = new CellReader("invalid-prediction");

const ANSWER_COLUMNS = ["answer", "prediction_text", "prediction"];

/** Predictions by id. `noAnswerScores` also sets their order, by which SQuAD's script breaks ties. */
export function readPredictions(predictions: unknown, noAnswerScores?: unknown): Map<string, TidyPrediction> {
  const read = Array.isArray(predictions) ? fromRows(predictions) : fromAnswersById(predictions);
  if (noAnswerScores === undefined) return read;
  if (!isRecord(noAnswerScores)) throw cells.wrong("noAnswerScores", noAnswerScores, "an object of numbers by id");
  for (const [id, score] of Object.entries(noAnswerScores)) {
    const prediction = read.get(id);
    if (!prediction) continue;
    read.delete(id);
    read.set(id, { ...prediction, noAnswerScore: namingExample(id, () => cells.number("no-answer score", score)) });
  }
  return read;
}

function fromAnswersById(answers: unknown): Map<string, TidyPrediction> {
  if (!isRecord(answers)) throw cells.wrong("predictions", answers, "a list of rows, or an object of answers by id");
  return new Map(
    Object.entries(answers).map(([id, value]) => {
      const answer = namingExample(id, () => cells.text("answer", value ?? ""));
      return [id, { answer, bestText: answer }];
    }),
  );
}

function fromRows(rows: readonly unknown[]): Map<string, TidyPrediction> {
  const predictions = new Map<string, TidyPrediction>();
  for (const { id, answer, spans, noAnswerScore } of rows.map(readPrediction)) {
    if (predictions.has(String(id))) {
      throw new QaError("duplicate-id", `There are two predictions for ${quote(id)}. Keep one.`);
    }
    predictions.set(String(id), { answer, bestText: answer || (spans?.[0]?.text ?? ""), noAnswerScore });
  }
  return predictions;
}

/** Checks and tidies one row of predictions, as `tokenprep qa answer` writes it or Python's `evaluate` takes it. */
export function readPrediction(row: unknown): Prediction {
  const fields = cells.fields(row);
  const id = cells.id(fields);
  if (id === undefined) throw cells.missingColumn("id", fields);
  return namingExample(id, () => {
    const column = ANSWER_COLUMNS.find((name) => fields[name] !== undefined);
    if (column === undefined) throw cells.missingColumn("answer", fields);
    const spans = Array.isArray(fields.spans) ? fields.spans.slice(0, 1).map(readSpan) : undefined;
    const stated = cells.number("no_answer_score", fields.no_answer_score ?? fields.no_answer_probability);
    // JSON has no infinity, which is the no-answer score of an example with no span.
    const noAnswerScore = stated ?? (spans?.length === 0 ? Number.POSITIVE_INFINITY : undefined);
    return { id, answer: cells.text(column, fields[column] ?? ""), noAnswerScore, spans };
  });
}

function readSpan(span: unknown): { text: string } {
  return { text: cells.text("spans.text", isRecord(span) ? span.text : span) };
}

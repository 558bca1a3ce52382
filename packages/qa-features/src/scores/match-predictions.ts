// Pairs each gold question with its prediction, from rows or from the files that SQuAD's script reads.
import { option, phrase, quote } from "@x/contracts";
import { CellReader, isRecord } from "../examples/cells.js";
import type { ExampleId } from "../examples/example.js";
import { flatRows, readGold } from "../examples/read-example.js";
import { namingExample, QaError } from "../qa-error.js";

/** How predictions are matched with the gold answers. */
export interface MatchOptions {
  /** A no-answer score for each id, as in the `--na-prob-file` of SQuAD's script. */
  readonly noAnswerScores?: Readonly<Record<string, number>>;
  /** Score a question that has no prediction as wrong. Default: false, which makes it an error. */
  readonly allowMissing?: boolean;
}

/** One gold question, and what was predicted for it. */
export interface Match {
  readonly id: string;
  readonly goldTexts: readonly string[];
  readonly prediction?: TidyPrediction;
}

/** Every gold question, in the order of the predictions. Predictions for other questions are left out. */
export function matchPredictions(gold: unknown, predictions: Predictions, options: MatchOptions): Match[] {
  const unmatched = goldById(gold);
  const total = unmatched.size;
  const matches: Match[] = [];
  for (const [id, prediction] of readPredictions(predictions, options.noAnswerScores)) {
    const goldTexts = unmatched.get(id);
    if (goldTexts) matches.push({ id, goldTexts, prediction });
    unmatched.delete(id);
  }
  if (unmatched.size > 0 && !options.allowMissing) {
    const [first] = unmatched.keys();
    throw new QaError(
      "missing-prediction",
      phrase`There is no prediction for ${unmatched.size} of the ${total} questions, such as ${quote(first)}. Predict "" for no answer, or use ${option("allowMissing", true)} to score them as wrong.`,
    );
  }
  for (const [id, goldTexts] of unmatched) matches.push({ id, goldTexts });
  return matches;
}

function goldById(dataset: unknown): Map<string, string[]> {
  const gold = new Map<string, string[]>();
  for (const { id, answers } of flatRows(dataset).map(readGold)) {
    if (gold.has(String(id))) {
      throw new QaError("duplicate-id", phrase`Two gold questions have the id ${quote(id)}. Give each its own.`);
    }
    gold.set(
      String(id),
      answers.map(({ text }) => text),
    );
  }
  if (gold.size === 0) throw new QaError("invalid-example", "The gold data has no questions.");
  return gold;
}

/** The no-answer score that a threshold is compared with. */
export function noAnswerScoreOf(id: string, { noAnswerScore }: TidyPrediction): number {
  if (noAnswerScore !== undefined) return noAnswerScore;
  const message = phrase`The prediction for ${quote(id)} has no no-answer score. A threshold needs one for every prediction.`;
  throw new QaError("invalid-prediction", message);
}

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

interface TidyPrediction {
  readonly answer: string;
  /** The answer before any threshold. */
  readonly bestText: string;
  readonly noAnswerScore?: number;
}

const cells = new CellReader("invalid-prediction");

const ANSWER_COLUMNS = ["answer", "prediction_text", "prediction"];

/** Predictions by id. `noAnswerScores` also sets their order, by which SQuAD's script breaks ties. */
function readPredictions(predictions: unknown, noAnswerScores?: unknown): Map<string, TidyPrediction> {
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
      throw new QaError("duplicate-id", phrase`There are two predictions for ${quote(id)}. Keep one.`);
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

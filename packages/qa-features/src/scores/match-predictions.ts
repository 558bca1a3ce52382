import { readGold } from "../examples/read-example.js";
import { flatRows } from "../examples/squad.js";
import { QaError, quote } from "../qa-error.js";
import { type Predictions, readPredictions, type TidyPrediction } from "./read-predictions.js";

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
      `There is no prediction for ${unmatched.size} of the ${total} questions, such as ${quote(first)}. ` +
        'Predict "" for no answer, or allow missing predictions to score 0.',
    );
  }
  for (const [id, goldTexts] of unmatched) matches.push({ id, goldTexts });
  return matches;
}

function goldById(dataset: unknown): Map<string, string[]> {
  const gold = new Map<string, string[]>();
  for (const { id, answers } of flatRows(dataset).map(readGold)) {
    if (gold.has(String(id))) {
      throw new QaError("duplicate-id", `Two gold questions have the id ${quote(id)}. Give each its own.`);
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
  const message = `The prediction for ${quote(id)} has no no-answer score. A threshold needs one for every prediction.`;
  throw new QaError("invalid-prediction", message);
}

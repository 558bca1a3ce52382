import { check } from "../qa-error.js";
import { type AnswerScore, scoreAnswer } from "./compare-answers.js";
import { officialBestThreshold } from "./find-best-threshold.js";
import type { Predictions } from "./match-predictions.js";
import { type Match, type MatchOptions, matchPredictions, noAnswerScoreOf } from "./match-predictions.js";

/** Options of `scorePredictions`. */
export interface ScoreOptions extends MatchOptions {
  /**
   * Score a prediction as "no answer" when its no-answer score is over this. Default: 1 with `noAnswerScores`, as in
   * SQuAD's script; else answers are scored as they stand.
   */
  readonly threshold?: number;
}

/** The figures of the SQuAD 2.0 script, under its keys. Scores are in percent. */
export interface SquadScores {
  readonly exact: number;
  readonly f1: number;
  readonly total: number;
  /** Over the questions that have an answer, if any do. */
  readonly HasAns_exact?: number;
  readonly HasAns_f1?: number;
  readonly HasAns_total?: number;
  /** Over the questions that have none, if any. */
  readonly NoAns_exact?: number;
  readonly NoAns_f1?: number;
  readonly NoAns_total?: number;
  /** Under the best threshold, if the predictions have no-answer scores. */
  readonly best_exact?: number;
  readonly best_exact_thresh?: number;
  readonly best_f1?: number;
  readonly best_f1_thresh?: number;
}

/**
 * The official SQuAD 2.0 figures. `gold` is a parsed SQuAD file or a list of rows, of which only the ids and the answers'
 * texts are read.
 *
 * @example
 * scorePredictions([{ id: "q1", answers: [{ text: "Bob" }] }], { q1: "Bob Smith" });
 * // { exact: 0, f1: 66.67, total: 1, HasAns_exact: 0, HasAns_f1: 66.67, HasAns_total: 1 }
 */
export function scorePredictions(gold: unknown, predictions: Predictions, options: ScoreOptions = {}): SquadScores {
  check.known(options, { threshold: true, noAnswerScores: true, allowMissing: true });
  const { threshold = options.noAnswerScores && 1 } = options;
  if (threshold !== undefined) check.number("threshold", threshold, -Infinity, Infinity);
  const matches = matchPredictions(gold, predictions, options);
  const scores = matches.map((match) => scoreMatch(match, threshold));
  const hasAnswer = (at: number): boolean => matches[at].goldTexts.length > 0;
  const figures = {
    ...means("", scores),
    ...means(
      "HasAns_",
      scores.filter((_, at) => hasAnswer(at)),
    ),
    ...means(
      "NoAns_",
      scores.filter((_, at) => !hasAnswer(at)),
    ),
  };
  if (matches.some(({ prediction }) => Number.isFinite(prediction?.noAnswerScore))) {
    for (const metric of ["exact", "f1"] as const) {
      const best = officialBestThreshold(matches, metric);
      figures[`best_${metric}`] = best.score;
      figures[`best_${metric}_thresh`] = best.threshold;
    }
  }
  return figures as typeof figures & SquadScores;
}

function scoreMatch({ id, goldTexts, prediction }: Match, threshold: number | undefined): AnswerScore {
  if (!prediction) return { exact: 0, f1: 0 };
  if (threshold === undefined) return scoreAnswer(prediction.answer, goldTexts);
  if (noAnswerScoreOf(id, prediction) <= threshold) return scoreAnswer(prediction.bestText, goldTexts);
  const right = Number(goldTexts.length === 0);
  return { exact: right, f1: right };
}

function means(prefix: string, scores: readonly AnswerScore[]): Record<string, number> {
  if (scores.length === 0) return {};
  const mean = (metric: keyof AnswerScore): number =>
    (100 * scores.reduce((sum, score) => sum + score[metric], 0)) / scores.length;
  return { [`${prefix}exact`]: mean("exact"), [`${prefix}f1`]: mean("f1"), [`${prefix}total`]: scores.length };
}

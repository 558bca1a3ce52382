import { checkChoice } from "../check-option.js";
import { type AnswerScore, scoreAnswer } from "./compare-answers.js";
import { type Match, type MatchOptions, matchPredictions, noAnswerScoreOf } from "./match-predictions.js";
import type { Predictions } from "./read-predictions.js";

/** Options of `findBestThreshold`. */
export interface ThresholdOptions extends MatchOptions {
  /** Default: `"f1"`. */
  readonly metric?: "exact" | "f1";
}

/** A threshold, and the score that it gives, in percent. */
export interface BestThreshold {
  readonly threshold: number;
  readonly score: number;
}

/** What answering one question, rather than abstaining, adds to the total. */
interface Step {
  readonly noAnswerScore: number;
  readonly gain: number;
}

/**
 * The lowest threshold that gives these predictions their best score; `-Infinity` if it is best never to answer. Unlike
 * the figure of SQuAD's script, the score is always one that the threshold really gives.
 *
 * @example
 * const { threshold } = findBestThreshold(devSet, answers); // answers: [{ id, ...verifyAnswer(found) }, …]
 */
export function findBestThreshold(
  gold: unknown,
  predictions: Predictions,
  options: ThresholdOptions = {},
): BestThreshold {
  const metric = checkChoice("metric", options.metric ?? "f1", ["exact", "f1"]);
  const matches = matchPredictions(gold, predictions, options);
  const steps = stepsOf(
    matches,
    ({ goldTexts }, text) => scoreAnswer(text, goldTexts)[metric] - Number(!goldTexts.length),
  );
  // No threshold falls between two equal scores.
  const canStop = (at: number): boolean => steps[at].noAnswerScore !== steps[at + 1]?.noAnswerScore;
  return sweep(matches, steps, Number.NEGATIVE_INFINITY, canStop);
}

/** The search of SQuAD's script, which may stop within a tie, and reports 0 where it is best never to answer. */
export function officialBestThreshold(matches: readonly Match[], metric: keyof AnswerScore): BestThreshold {
  const steps = stepsOf(matches, ({ goldTexts }, text) =>
    goldTexts.length > 0 ? scoreAnswer(text, goldTexts)[metric] : -Number(text !== ""),
  );
  return sweep(matches, steps, 0, () => true);
}

function stepsOf(matches: readonly Match[], gainOf: (match: Match, text: string) => number): Step[] {
  const steps = matches.flatMap((match) => {
    const { id, prediction } = match;
    return prediction
      ? { noAnswerScore: noAnswerScoreOf(id, prediction), gain: gainOf(match, prediction.bestText) }
      : [];
  });
  return steps.sort((a, b) => a.noAnswerScore - b.noAnswerScore);
}

/** Starts by answering nothing, and then answers one more question at each step. */
function sweep(
  matches: readonly Match[],
  steps: readonly Step[],
  firstThreshold: number,
  canStop: (at: number) => boolean,
): BestThreshold {
  let total = matches.filter(({ goldTexts, prediction }) => prediction && goldTexts.length === 0).length;
  let best = { threshold: firstThreshold, total };
  steps.forEach(({ noAnswerScore, gain }, at) => {
    total += gain;
    if (total > best.total && canStop(at)) best = { threshold: noAnswerScore, total };
  });
  return { threshold: best.threshold, score: (100 * best.total) / matches.length };
}

import { type VerifiedAnswer, weighDoubts } from "../answers/verify-answer.js";
import { check } from "../qa-error.js";
import { type AnswerScore, scoreAnswer } from "./compare-answers.js";
import type { Prediction, Predictions } from "./match-predictions.js";
import { type Match, type MatchOptions, matchPredictions, noAnswerScoreOf } from "./match-predictions.js";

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

/** The options of `verifyAnswer` that give the best score, in percent. */
export interface BestVerification extends BestThreshold {
  readonly beta1: number;
  readonly beta2: number;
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
  check.known(options, { metric: true, noAnswerScores: true, allowMissing: true });
  const metric = check.choice("metric", options.metric ?? "f1", ["exact", "f1"]);
  const matches = matchPredictions(gold, predictions, options);
  return bestReachable(matches, stepsOf(matches, gainBy(metric)));
}

/** Only the ratio of the betas matters. The even one is first, and so wins a tie. */
const BETA1_CHOICES = Array.from({ length: 21 }, (_, at) => at / 10).sort((a, b) => Math.abs(a - 1) - Math.abs(b - 1));

/**
 * `findBestThreshold` for two readers: it also tries each `beta1` from 0 to 2 in tenths, with a `beta2` that makes 2.
 *
 * @example
 * const best = findBestVerification(devSet, answers); // answers: [{ id, ...verifyAnswer(found, sketchLogits) }, …]
 * verifyAnswer(found, sketchLogits, best);
 */
export function findBestVerification(
  gold: unknown,
  answers: readonly (Prediction & Pick<VerifiedAnswer, "ext" | "diff">)[],
  options: Omit<ThresholdOptions, "noAnswerScores"> = {},
): BestVerification {
  check.known(options, { metric: true, allowMissing: true });
  const gainOf = gainBy(check.choice("metric", options.metric ?? "f1", ["exact", "f1"]));
  const matches = matchPredictions(gold, answers, options);
  const answerById = new Map(answers.map((answer) => [String(answer.id), answer]));
  const gains = matches.flatMap((match) => {
    const answer = answerById.get(match.id);
    return answer && match.prediction ? { answer, gain: gainOf(match, match.prediction.bestText) } : [];
  });
  const choices = answers.some(({ ext }) => ext !== undefined) ? BETA1_CHOICES : [1];
  const results = choices.map((beta1) => {
    const beta2 = (20 - 10 * beta1) / 10;
    const steps = gains.map(({ answer, gain }) => ({ noAnswerScore: weighDoubts(answer, beta1, beta2), gain }));
    return { beta1, beta2, ...bestReachable(matches, steps.sort(byNoAnswerScore)) };
  });
  // Sums in another order differ in their last digits.
  return results.reduce((best, result) => (result.score > best.score + 1e-9 ? result : best));
}

function gainBy(metric: keyof AnswerScore): (match: Match, text: string) => number {
  return ({ goldTexts }, text) => scoreAnswer(text, goldTexts)[metric] - Number(goldTexts.length === 0);
}

function byNoAnswerScore(first: Step, second: Step): number {
  return first.noAnswerScore - second.noAnswerScore;
}

function bestReachable(matches: readonly Match[], steps: readonly Step[]): BestThreshold {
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
  return steps.sort(byNoAnswerScore);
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

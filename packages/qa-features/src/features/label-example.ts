import type { OffsetUnit } from "@x/tokenizer-adapter";
import type { TidyExample } from "../examples/example.js";
import { locateAnswer } from "../examples/locate-answer.js";
import { QaError } from "../qa-error.js";
import { trim } from "../text/white-space.js";
import { type AnswerTokens, answerTokens, holds } from "./answer-tokens.js";
import type { FeatureCounts } from "./feature.js";
import type { SplitExample } from "./split-windows.js";

/** What the labels of an example's windows are made from. */
export interface ExampleLabel {
  readonly impossible: boolean;
  readonly tokens?: AnswerTokens;
  readonly counts?: Partial<FeatureCounts>;
}

export interface LabelOptions {
  /** The labels say where the answer is, and not only that there is one. */
  readonly needsSpan: boolean;
  readonly answerStartUnit: OffsetUnit;
}

export function labelExample(example: TidyExample, split: SplitExample, options: LabelOptions): ExampleLabel {
  const { answers, is_impossible: flag } = example;
  if (flag) return { impossible: true };
  if (answers === undefined) {
    if (flag === false && !options.needsSpan) return { impossible: false };
    const advice = "Give it an empty list for no answer, or use test mode for questions whose answers are not known.";
    throw new QaError("invalid-example", `Labels need an "answers" column. ${advice}`);
  }
  // A blank answer is no answer, as it is to SQuAD's scoring script.
  const answer = answers.find(({ text }) => trim(text) !== "");
  if (!answer) return flag === false ? { impossible: false, counts: { missingAnswers: 1 } } : { impossible: true };

  const { context, windows } = split;
  const placeIsMoot = !options.needsSpan && answer.answer_start === undefined;
  if (placeIsMoot && context.text.includes(trim(answer.text))) return { impossible: false };
  const span = locateAnswer(answer, context.text, context.index, options.answerStartUnit);
  const tokens = answerTokens(context, span);
  const counts = {
    repairedOffsets: Number(span.repaired),
    answersInNoWindow: Number(!windows.some((window) => holds(window, tokens))),
    answersOffTokenBoundaries: Number(tokens?.exact === false),
  };
  return { impossible: false, tokens, counts };
}

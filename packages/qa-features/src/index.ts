export type { AnswerSpan, FoundAnswers, SpanOptions } from "./answers/best-spans.js";
export { type AnswerWindow, findAnswers, type SpanLogits } from "./answers/find-answers.js";
export { type BeamOptions, type BeamOutput, findBeamAnswers } from "./answers/find-beam-answers.js";
export { type VerifiedAnswer, type VerifyOptions, verifyAnswer } from "./answers/verify-answer.js";
export type {
  ExampleId,
  GoldAnswer,
  GoldAnswerColumns,
  QaColumns,
  QaExample,
  TidyExample,
} from "./examples/example.js";
export { readExample, readGold } from "./examples/read-example.js";
export { readExamples, splitSquad } from "./examples/squad.js";
export { createFeaturizer, type FeatureOptions, type Featurizer } from "./features/create-featurizer.js";
export type {
  CodePointSpan,
  Feature,
  FeatureColumn,
  FeatureCounts,
  FeatureMode,
  IntensiveEvalFeature,
  IntensiveTrainFeature,
  ReaderKind,
  SketchEvalFeature,
  SketchTestFeature,
  SketchTrainFeature,
} from "./features/feature.js";
export { QaError, type QaErrorCode } from "./qa-error.js";
export { type AnswerScore, scoreAnswer } from "./scores/compare-answers.js";
export { type BestThreshold, findBestThreshold, type ThresholdOptions } from "./scores/find-best-threshold.js";
export { type Prediction, type Predictions, readPrediction } from "./scores/read-predictions.js";
export { type ScoreOptions, type SquadScores, scorePredictions } from "./scores/score-predictions.js";

export type { AnswerSpan, FoundAnswers, SpanOptions } from "./answers/best-spans.js";
export { type Answerer, type AnswererOptions, createAnswerer, type OpenQuestion } from "./answers/create-answerer.js";
export {
  type AnswerWindow,
  type BeamOptions,
  type BeamOutput,
  findAnswers,
  findBeamAnswers,
  type SpanLogits,
} from "./answers/find-answers.js";
export { type VerifiedAnswer, type VerifyOptions, verifyAnswer } from "./answers/verify-answer.js";
export type {
  ExampleId,
  GoldAnswer,
  GoldAnswerColumns,
  QaColumns,
  QaExample,
  TidyExample,
} from "./examples/example.js";
export { readExample, readExamples, readGold, splitSquad } from "./examples/read-example.js";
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
export {
  type BestThreshold,
  type BestVerification,
  findBestThreshold,
  findBestVerification,
  type ThresholdOptions,
} from "./scores/find-best-threshold.js";
export { type Prediction, type Predictions, readPrediction } from "./scores/match-predictions.js";
export { type ScoreOptions, type SquadScores, scorePredictions } from "./scores/score-predictions.js";

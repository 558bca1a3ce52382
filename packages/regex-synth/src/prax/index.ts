export {
  type DecodeBeamsOptions,
  decodeBeams,
  EXAMPLES_TOKEN,
  PROGRAM_TOKEN,
  type PreprocessOptions,
  preprocessBatch,
  type TextBatch,
  type TokenizedBatch,
  TRUE_PROGRAM_TOKEN,
} from "./byt5.js";
export { type ExampleLayout, examplesToString, stringToExamples } from "./example-text.js";
export { readContext, type TrainingRow, type TrainingRowOptions, trainingRows } from "./training-rows.js";

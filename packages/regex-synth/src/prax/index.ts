export { type DecodeBeamsOptions, decodeBeams } from "./decode-beams.js";
export { type ExampleLayout, examplesToString, stringToExamples } from "./example-text.js";
export { type PreprocessOptions, preprocessBatch, type TextBatch, type TokenizedBatch } from "./preprocess-batch.js";
export { EXAMPLES_TOKEN, PROGRAM_TOKEN, TRUE_PROGRAM_TOKEN } from "./special-tokens.js";

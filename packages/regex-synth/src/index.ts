export { type Comparison, comparePatterns } from "./automata/compare-patterns.js";
export type { Example, Label } from "./example.js";
export type { Candidate } from "./listener/languages.js";
export { type SynthesizeOptions, synthesize } from "./listener/synthesize.js";
export * from "./matching/index.js";
export * from "./prax/index.js";
export { RegexError, type RegexErrorCode } from "./regex-error.js";

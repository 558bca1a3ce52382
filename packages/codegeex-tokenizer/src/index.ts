export {
  type BlockJoiner,
  type BlockOptions,
  type CodeBlock,
  createBlockJoiner,
  encodeSample,
  type SlidingOptions,
  slideWindows,
} from "./blocks.js";
export { CodeTokenizerError, type CodeTokenizerErrorCode } from "./code-error.js";
export { type CodeTokenizer, type CodeTokenizerOptions, createCodeTokenizer } from "./code-tokenizer.js";
export { findLanguage, type Language } from "./languages.js";
export { decodeWhitespaces, encodeWhitespaces, type WhitespaceOptions } from "./whitespace.js";

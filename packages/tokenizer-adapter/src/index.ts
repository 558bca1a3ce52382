export type { PoolOption } from "@x/contracts";
export { type ExpandedTokenizer, type ExpandOptions, expandSpecialTokens } from "./families/expand-special-tokens.js";
export { isSeq2SeqTokenizer, tokenizerName } from "./families/model-family.js";
export {
  type BatchOptions,
  encodeBatch,
  encodeInput,
  encodeWindows,
  type InputOptions,
  type TextOrPair,
  type WindowedInputOptions,
} from "./inputs/encode-inputs.js";
export type { ModelInput, PlacedSequence } from "./inputs/model-input.js";
export type { TruncationStrategy } from "./inputs/plan-windows.js";
export { type CreateOptions, createTokenizer } from "./pretrained/create-tokenizer.js";
export type { NewToken, PretrainedTokenizer, SpecialTokenTexts } from "./pretrained/pretrained-tokenizer.js";
export { restoreTokenizer } from "./pretrained/restore-tokenizer.js";
export type { TokenizerSnapshot } from "./pretrained/snapshot.js";
export type { TokenizerFiles } from "./pretrained/tokenizer-files.js";
export { type BlockCutter, createBlockCutter } from "./pretraining/blocks.js";
export {
  createDocumentEncoder,
  type DocumentEncoder,
  type DocumentOptions,
  type EncodedDocument,
} from "./pretraining/documents.js";
export type { FetchProgress } from "./sources/fetch-client.js";
export { type FetchOptions, fetchTokenizer } from "./sources/fetch-tokenizer.js";
export type { ReadOptions } from "./sources/open-files.js";
export { readTokenizer } from "./sources/read-tokenizer.js";
export { type Chunk, type ChunkOptions, chunkText } from "./text/chunk-text.js";
export { type CountOptions, countTokens } from "./text/count-tokens.js";
export { encodeJoined, type JoinedIds } from "./text/encode-joined.js";
export type {
  AddedToken,
  DecodeOptions,
  EncodeOptions,
  Encoding,
  EncodingWithOffsets,
  InputLayout,
  LayoutPart,
  OffsetUnit,
  ProcessorFiles,
  SpecialTokenRole,
  SpecialTokens,
  StreamDecoder,
  TokenIds,
  Tokenizer,
  TokenizerConfig,
  Utf16Span,
} from "./tokenizer.js";
export { TokenizerError, type TokenizerErrorCode, type TokenizerNotice } from "./tokenizer-error.js";
export type { TurnMarkers } from "./turn-markers.js";
export { encodeWords, type WordInput, type WordOptions } from "./words/encode-words.js";
export {
  type LabelledSpan,
  labelWords,
  type SpanOptions,
  tagSpans,
  type WordLabelOptions,
} from "./words/token-labels.js";
export type { Utf8Words } from "./words/utf8-words.js";

export type {
  AddedToken,
  DecodeOptions,
  EncodeOptions,
  Encoding,
  EncodingWithOffsets,
  InputLayout,
  LayoutPart,
  OffsetUnit,
  SpecialTokenRole,
  SpecialTokens,
  StreamDecoder,
  Tokenizer,
  TokenizerConfig,
  Utf16Span,
} from "./tokenizer.js";
export { TokenizerError, type TokenizerErrorCode } from "./tokenizer-error.js";
export type { TurnMarkers } from "./turn-markers.js";

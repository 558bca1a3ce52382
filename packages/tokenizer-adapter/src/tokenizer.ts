import type { TokenizerNotice } from "./tokenizer-error.js";

/** A stretch of text in UTF-16 units, so that `text.slice(start, end)` gives it. */
export interface Utf16Span {
  readonly start: number;
  readonly end: number;
}

/** What offsets count: JavaScript's string indices, or Python's. */
export type OffsetUnit = "utf16" | "codePoint";

/** Options of `Tokenizer.encode`. */
export interface EncodeOptions {
  /** Add the tokens that the model expects around a text, such as BOS or `[CLS]`. Default: true. */
  readonly addSpecialTokens?: boolean;
  /** Return where each token came from. Default: false. */
  readonly offsets?: boolean;
  /** Default: `"utf16"`. */
  readonly offsetUnit?: OffsetUnit;
  /** Return the word that each token belongs to. Default: false. */
  readonly wordIds?: boolean;
  /**
   * Encode the spelling of a special token as ordinary text: everywhere, or wherever it overlaps one of these sorted,
   * disjoint spans. Default: false.
   */
  readonly specialTokensAsText?: boolean | readonly Utf16Span[];
  /**
   * Allow the arrays to be views of the tokenizer's own buffers, which saves allocating them. They are good only until
   * the next `encode` of this tokenizer, or of one that was made from it or that it was made from. Default: false.
   */
  readonly borrow?: boolean;
}

/** The tokens of one text. Without `borrow`, later calls never change the arrays. They may share one buffer. */
export interface Encoding {
  readonly ids: Int32Array;
  /** A start and an end for each token, in the unit asked for; 0, 0 for a token that `addSpecialTokens` added. */
  readonly offsets?: Uint32Array;
  /** The index of each token's word; -1 for a token that `addSpecialTokens` added. */
  readonly wordIds?: Int32Array;
}

/** What `encode` returns when asked for offsets. */
export interface EncodingWithOffsets extends Encoding {
  readonly offsets: Uint32Array;
}

/** Options of `Tokenizer.decode` and `Tokenizer.createDecoder`. */
export interface DecodeOptions {
  /** Leave special tokens out of the text. Default: false. */
  readonly skipSpecialTokens?: boolean;
  /** Pass over ids that have no token, as Python does. A model whose embedding is padded can sample them. Default: false. */
  readonly skipUnknownIds?: boolean;
}

/** Ids as we give them, or as the bigints of transformers.js and ONNX Runtime. */
export type TokenIds = ArrayLike<number | bigint>;

/** Decodes ids one at a time. The pieces, joined, are the text that `decode` gives for all the ids. */
export interface StreamDecoder {
  /** The text that this id completes; empty while a character is still missing bytes. */
  push(id: number | bigint): string;
  /** The text that was still held back. */
  end(): string;
}

/** A token that is matched whole, before the model sees the text. */
export interface AddedToken {
  readonly id: number;
  readonly text: string;
  /** A control token rather than a word: `skipSpecialTokens` and `specialTokensAsText` apply to it. */
  readonly special: boolean;
  /** It swallows the white space on its left. */
  readonly lstrip: boolean;
  /** It swallows the white space on its right. */
  readonly rstrip: boolean;
  /** It never matches inside a word. */
  readonly singleWord: boolean;
  /** It is matched in the normalized text. */
  readonly normalized: boolean;
}

/** One part of a model's input: a fixed special token, or the place of the first (0) or second (1) text. */
export type LayoutPart =
  | { readonly kind: "token"; readonly id: number; readonly typeId: number }
  | { readonly kind: "sequence"; readonly sequence: 0 | 1; readonly typeId: number };

/** Where a model wants its special tokens, such as `[CLS] A [SEP] B [SEP]` for a BERT pair. */
export interface InputLayout {
  readonly single: readonly LayoutPart[];
  readonly pair: readonly LayoutPart[];
}

/** The jobs that a special token can have. */
export type SpecialTokenRole = "bos" | "eos" | "unk" | "pad" | "sep" | "cls" | "mask";

/** The token that has each role, where the tokenizer has one. */
export type SpecialTokens = { readonly [Role in SpecialTokenRole]?: { readonly id: number; readonly text: string } };

/** What the files beside `tokenizer.json` say about the model. */
export interface TokenizerConfig {
  readonly paddingSide: "left" | "right";
  /** The end that truncation cuts off. */
  readonly truncationSide: "left" | "right";
  /** The longest input that the model takes, where it states one. */
  readonly maxLength?: number;
  /** Jinja chat templates by name. A model's only template is named `default`. */
  readonly chatTemplates: Readonly<Record<string, string>>;
  /** The Python code that the model comes with, such as `mistral-common`. Without a template, that writes its prompts. */
  readonly promptCode?: string;
  /** The Python class, such as `LlamaTokenizerFast`. */
  readonly tokenizerClass?: string;
  /** `model_type` in `config.json`. */
  readonly modelType?: string;
  /** `is_encoder_decoder` in `config.json`. */
  readonly isEncoderDecoder?: boolean;
  /**
   * The ids at which the model says that generation stops: `eos_token_id` in `generation_config.json`, or else in
   * `config.json`. The tokenizer's own EOS is `specialTokens.eos`, and need not be among them.
   */
  readonly stopTokenIds?: readonly number[];
  /** The tokens that the config names beside the usual roles, such as `{ eot_token: "<turn|>" }`. */
  readonly namedTokens?: Readonly<Record<string, string>>;
  /** `additional_special_tokens` in the config: special tokens that have no name. */
  readonly additionalSpecialTokens?: readonly string[];
  /** The files of the model's processor, where it has one for pictures or sound. */
  readonly processor?: ProcessorFiles;
}

/** What Python's `AutoProcessor` reads beside the tokenizer. */
export interface ProcessorFiles {
  /** `preprocessor_config.json`. */
  readonly preprocessorConfig?: Readonly<Record<string, unknown>>;
  /** `processor_config.json`. */
  readonly processorConfig?: Readonly<Record<string, unknown>>;
  /** The template in `processor_config.json` or `chat_template.json`, which a processor prefers to the tokenizer's. */
  readonly chatTemplate?: string;
}

/**
 * Text to ids and back. The interface is structural, so any object of this shape works with every package, and a
 * tokenizer never changes once made.
 *
 * @example
 * const { ids, offsets } = tokenizer.encode("Hello world", { offsets: true });
 * // ids: [15496, 995], offsets: [0, 5, 5, 11]
 */
export interface Tokenizer {
  /** One more than the highest id, added tokens included: the least number of rows that an embedding needs. */
  readonly vocabSize: number;
  readonly addedTokens: readonly AddedToken[];
  readonly specialTokens: SpecialTokens;
  readonly layout: InputLayout;
  readonly config: TokenizerConfig;
  /** What looked wrong in the files. Libraries print nothing, so showing these is the caller's job. */
  readonly notices: readonly TokenizerNotice[];

  encode(text: string, options: EncodeOptions & { readonly offsets: true }): EncodingWithOffsets;
  encode(text: string, options?: EncodeOptions): Encoding;
  /** Throws on an id that is outside the vocabulary, unless `skipUnknownIds` is set. */
  decode(ids: TokenIds, options?: DecodeOptions): string;
  createDecoder(options?: DecodeOptions): StreamDecoder;
  /** The id of a token as the vocabulary spells it, such as `Ġworld`. */
  tokenToId(token: string): number | undefined;
  idToToken(id: number | bigint): string | undefined;
}

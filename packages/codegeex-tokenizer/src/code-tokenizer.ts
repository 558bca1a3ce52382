import type {
  EncodeOptions,
  Encoding,
  EncodingWithOffsets,
  PretrainedTokenizer,
  StreamDecoder,
  Tokenizer,
} from "@x/tokenizer-adapter";
import { CodeTokenizerError } from "./code-error.js";
import { EOS_ID, extendGpt2, FIRST_PADDING_ID } from "./vocabulary.js";
import { extraToken, runsByToken, type WhitespaceOptions } from "./whitespace.js";

/** Options of `createCodeTokenizer`. */
export interface CodeTokenizerOptions extends WhitespaceOptions {
  /** The size that the vocabulary is padded to, at least 50400. Default: 52224, as in CodeGeeX-13B. */
  readonly vocabSize?: number;
}

/**
 * CodeGeeX's tokenizer. Source code may spell anything, so in its `encode` the option `specialTokensAsText` is true
 * by default.
 */
export interface CodeTokenizer extends Tokenizer {
  readonly eosTokenId: number;
  /** The ids of source code, with no EOS. */
  encodeCode(code: string): Int32Array;
  /** The source code of each list of ids. Unlike `decode`, it drops EOS and the vocabulary's padding. */
  decodeCode(batch: readonly ArrayLike<number>[]): string[];
  /** `decodeCode` for one id at a time, as a model generates them. */
  createCodeDecoder(): StreamDecoder;
  /** The files, by name, of a folder that Python's `AutoTokenizer` loads with the same ids. */
  toFiles(): Record<string, string>;
}

const MODEL_LENGTH = 2048;

/**
 * CodeGeeX's tokenizer, from GPT-2's.
 *
 * @example
 * const tokenizer = createCodeTokenizer(await loadTokenizer("openai-community/gpt2"));
 * tokenizer.encodeCode("    pass"); // [50268, 6603]
 */
export function createCodeTokenizer(gpt2: PretrainedTokenizer, options: CodeTokenizerOptions = {}): CodeTokenizer {
  const { vocabSize = 52224 } = options;
  const runs = runsByToken(options);
  const extended = extendGpt2(gpt2, runs, vocabSize);
  const runIds = Array.from(runs.values(), (run) => extended.tokenToId(run) as number);
  let withRunNames: PretrainedTokenizer | undefined;

  function encode(text: string, encodeOptions: EncodeOptions = {}): Encoding {
    const { specialTokensAsText = true } = encodeOptions;
    if (specialTokensAsText === true) return extended.encode(text, { ...encodeOptions, specialTokensAsText });
    // An id has one spelling, so the runs' names are matched as further tokens and then renumbered.
    withRunNames ??= extended.withTokens(Array.from(runs.keys(), (name) => ({ text: name, special: true })));
    const encoding = withRunNames.encode(text, encodeOptions);
    return { ...encoding, ids: encoding.ids.map((id) => (id < vocabSize ? id : runIds[id - vocabSize])) };
  }

  function isCode(id: number): boolean {
    if (Number.isInteger(id) && id >= 0 && id < vocabSize) return id !== EOS_ID && id < FIRST_PADDING_ID;
    throw new CodeTokenizerError("unknown-id", `The id ${id} is outside the vocabulary, 0 to ${vocabSize - 1}.`);
  }

  function decodeCode(batch: readonly ArrayLike<number>[]): string[] {
    if (!Array.isArray(batch) || !batch.every((ids) => Array.isArray(ids) || ArrayBuffer.isView(ids))) {
      throw new CodeTokenizerError("invalid-option", "decodeCode takes a list of lists of ids. For one, give [ids].");
    }
    return batch.map((ids) => extended.decode(Array.from(ids as ArrayLike<number>).filter(isCode)));
  }

  function createCodeDecoder(): StreamDecoder {
    const decoder = extended.createDecoder();
    return { push: (id) => (isCode(id) ? decoder.push(id) : ""), end: () => decoder.end() };
  }

  return {
    vocabSize,
    eosTokenId: EOS_ID,
    addedTokens: extended.addedTokens,
    specialTokens: extended.specialTokens,
    layout: extended.layout,
    config: { ...extended.config, maxLength: MODEL_LENGTH, modelType: undefined },
    warnings: extended.warnings,
    encode: (text: string, encodeOptions?: EncodeOptions) => encode(text, encodeOptions) as EncodingWithOffsets,
    decode: (ids, decodeOptions) => extended.decode(ids, decodeOptions),
    createDecoder: (decodeOptions) => extended.createDecoder(decodeOptions),
    tokenToId: (token) => extended.tokenToId(runs.get(token) ?? token),
    idToToken: (id) => (runIds.includes(id) ? extraToken(id - EOS_ID) : extended.idToToken(id)),
    encodeCode: (code) => extended.encode(code, { specialTokensAsText: true }).ids,
    decodeCode,
    createCodeDecoder,
    toFiles: () => withCodeSettings(extended.toFiles()),
  };
}

/** Python, too, must leave a special token's spelling as text, and must not tidy the spaces before punctuation. */
function withCodeSettings(files: Record<string, string>): Record<string, string> {
  const settings = {
    ...JSON.parse(files["tokenizer_config.json"]),
    split_special_tokens: true,
    clean_up_tokenization_spaces: false,
    model_max_length: MODEL_LENGTH,
  };
  return { ...files, "tokenizer_config.json": `${JSON.stringify(settings, null, 2)}\n` };
}

// CodeGeeX's vocabulary is GPT-2's, then 143 extra tokens of which nine stand for runs of spaces, then padding.
import { type OptionNames, phrase } from "@x/contracts";
import type {
  EncodeOptions,
  Encoding,
  EncodingWithOffsets,
  PretrainedTokenizer,
  StreamDecoder,
  Tokenizer,
} from "@x/tokenizer-adapter";
import { CodeTokenizerError, check } from "./code-error.js";
import { EXTRA_TOKENS, extraToken, runsByToken, type WhitespaceOptions } from "./whitespace.js";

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
  /**
   * The source code of each list of ids. Unlike `decode`, it drops EOS and the vocabulary's padding. With `stopAtEos`
   * the code ends at its first EOS; those that pad a prompt on the left do not count.
   */
  decodeCode(batch: readonly ArrayLike<number | bigint>[], options?: { readonly stopAtEos?: boolean }): string[];
  /** `decodeCode` for one id at a time, as a model generates them. */
  createCodeDecoder(): StreamDecoder;
  /** The files, by name, of a folder that Python's `AutoTokenizer` loads with the same ids. */
  toFiles(): Record<string, string>;
}

const EOS_ID = 50256;
const FIRST_PADDING_ID: number = EOS_ID + EXTRA_TOKENS + 1;
const EOS = "<|endoftext|>";
const LARGEST_VOCABULARY = 2 ** 18;
const MODEL_LENGTH = 2048;

const CODE_TOKENIZER_OPTIONS: OptionNames<CodeTokenizerOptions> = { vocabSize: true, startExtraId: true, maxLen: true };

/**
 * CodeGeeX's tokenizer, from GPT-2's.
 *
 * @example
 * const tokenizer = createCodeTokenizer(await loadTokenizer("openai-community/gpt2"));
 * tokenizer.encodeCode("    pass"); // [50268, 6603]
 */
export function createCodeTokenizer(gpt2: PretrainedTokenizer, options: CodeTokenizerOptions = {}): CodeTokenizer {
  check.known(options, CODE_TOKENIZER_OPTIONS);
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
    throw new CodeTokenizerError("unknown-id", phrase`The id ${id} is outside the vocabulary, 0 to ${vocabSize - 1}.`);
  }

  function decodeCode(
    batch: readonly ArrayLike<number | bigint>[],
    { stopAtEos = false }: { readonly stopAtEos?: boolean } = {},
  ): string[] {
    if (!Array.isArray(batch) || batch.some((ids) => !Array.isArray(ids) && !ArrayBuffer.isView(ids))) {
      throw new CodeTokenizerError("invalid-option", "decodeCode takes a list of lists of ids. For one, give [ids].");
    }
    return batch.map((given: ArrayLike<number | bigint>) => {
      const code: number[] = [];
      for (let at = 0, previous = EOS_ID; at < given.length; at++) {
        const item = given[at];
        const id = typeof item === "bigint" ? Number(item) : item;
        // An EOS that follows no code pads a prompt on the left.
        if (stopAtEos && id === EOS_ID && previous !== EOS_ID) break;
        if (isCode(id)) code.push(id);
        previous = id;
      }
      return extended.decode(code);
    });
  }

  function createCodeDecoder(): StreamDecoder {
    const decoder = extended.createDecoder();
    return { push: (id) => (isCode(Number(id)) ? decoder.push(id) : ""), end: () => decoder.end() };
  }

  return {
    vocabSize,
    eosTokenId: EOS_ID,
    addedTokens: extended.addedTokens,
    specialTokens: extended.specialTokens,
    layout: extended.layout,
    config: { ...extended.config, maxLength: MODEL_LENGTH, modelType: undefined },
    notices: extended.notices,
    encode: (text: string, encodeOptions?: EncodeOptions) => encode(text, encodeOptions) as EncodingWithOffsets,
    decode: (ids, decodeOptions) => extended.decode(ids, decodeOptions),
    createDecoder: (decodeOptions) => extended.createDecoder(decodeOptions),
    tokenToId: (token) => extended.tokenToId(runs.get(token) ?? token),
    idToToken: (id) => (runIds.includes(Number(id)) ? extraToken(Number(id) - EOS_ID) : extended.idToToken(id)),
    encodeCode: (code) => extended.encode(code, { specialTokensAsText: true }).ids,
    decodeCode,
    createCodeDecoder,
    toFiles: () => withCodeSettings(extended.toFiles()),
  };
}

/**
 * GPT-2 with the extra tokens and the padding. A whitespace token is entered as its run of spaces and not by its
 * name. Longest-first matching then cuts runs just as the original's replacing does, with no rewriting of the text.
 */
function extendGpt2(
  gpt2: PretrainedTokenizer,
  runs: ReadonlyMap<string, string>,
  vocabSize: number,
): PretrainedTokenizer {
  checkGpt2(gpt2);
  check.count("vocabSize", vocabSize, FIRST_PADDING_ID, LARGEST_VOCABULARY);
  const extras = Array.from({ length: EXTRA_TOKENS }, (_, at) => {
    const name = extraToken(at + 1);
    return { text: runs.get(name) ?? name, special: !runs.has(name), normalized: false };
  });
  const padding = Array.from({ length: vocabSize - FIRST_PADDING_ID }, (_, at) => ({
    text: `vocab_pad_token${at + 1}`,
    special: true,
  }));
  return gpt2.withTokens([...extras, ...padding]).withSpecialTokens({ eos: EOS, pad: EOS });
}

function checkGpt2(gpt2: PretrainedTokenizer): void {
  const remedy = phrase`CodeGeeX stands on GPT-2's own tokenizer, openai-community/gpt2`;
  if (typeof gpt2?.withTokens !== "function") {
    throw new CodeTokenizerError(
      "not-gpt2",
      phrase`${remedy}. Give what loadTokenizer or createTokenizer returns for it.`,
    );
  }
  if (gpt2.vocabSize !== EOS_ID + 1) {
    throw new CodeTokenizerError(
      "not-gpt2",
      phrase`${remedy}, which has 50257 tokens. This one has ${gpt2.vocabSize}.`,
    );
  }
  // Other vocabularies have this size too, and a setting such as add_prefix_space would shift every text's ids.
  if (gpt2.tokenToId(EOS) !== EOS_ID || gpt2.encode("Hello world").ids.join() !== "15496,995") {
    throw new CodeTokenizerError("not-gpt2", phrase`${remedy}. This one has its size, but gives other ids.`);
  }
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

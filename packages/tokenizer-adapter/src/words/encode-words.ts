import { type OptionNames, phrase, quote } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import { type InputOptions, LAYOUT_OPTIONS, layOutTokens } from "../inputs/encode-inputs.js";
import type { ModelInput } from "../inputs/model-input.js";
import { classStem, ROBERTA_CLASSES } from "../pretrained/tokenizer-classes.js";
import type { Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { knownWordsOf } from "./known-words.js";
import { toUtf8Words, type Utf8Words } from "./utf8-words.js";

/** Options of `encodeWords`. */
export interface WordOptions extends Omit<InputOptions, "offsets" | "offsetUnit" | "wordIds"> {
  /**
   * Put a space before each word, which a byte-level vocabulary needs to tell words apart. Default: true for GPT-2,
   * RoBERTa and the other classes that take no words in Python without `add_prefix_space`. `"between"` spaces the
   * words as a text has them, with none before the first.
   */
  readonly prefixSpace?: boolean | "between";
}

/** A model's input, with the index of each token's word; -1 on special tokens and padding. */
export interface WordInput extends ModelInput {
  readonly wordIds: Int32Array;
}

const WORD_OPTIONS: OptionNames<WordOptions> = { ...LAYOUT_OPTIONS, prefixSpace: true };

const SPACED_CLASSES: ReadonlySet<string> = new Set(
  `${ROBERTA_CLASSES} Blenderbot Bloom CodeGen Deberta GPT2`.split(" "),
);

/**
 * Encodes a text that is already split into words, as Python's `is_split_into_words` does.
 *
 * @example
 * encodeWords(bert, ["U.N.", "met"]).wordIds; // [CLS] u . n . met [SEP] gives -1, 0, 0, 0, 0, 1, -1
 */
export function encodeWords(
  tokenizer: Tokenizer,
  words: readonly string[] | Utf8Words,
  options: WordOptions = {},
): WordInput {
  checkTokenizer(tokenizer);
  const inBytes = Array.isArray(words) ? toUtf8Words(words) : (words as Utf8Words);
  if (!ArrayBuffer.isView(inBytes?.bytes) || !ArrayBuffer.isView(inBytes.bounds)) {
    throw new TokenizerError("invalid-text", phrase`encodeWords takes an array of words, not ${quote(words)}.`);
  }
  check.known(options, WORD_OPTIONS);
  const prefixSpace = options.prefixSpace ?? SPACED_CLASSES.has(classStem(tokenizer.config.tokenizerClass));
  const specialTokensAsText = options.specialTokensAsText ?? false;
  if (typeof specialTokensAsText !== "boolean") check.fail("specialTokensAsText", specialTokensAsText, "true or false");
  if (typeof prefixSpace !== "boolean" && prefixSpace !== "between")
    check.fail("prefixSpace", prefixSpace, 'true, false or "between"');
  const tokens = knownWordsOf(tokenizer, { prefixSpace, specialTokensAsText }).encode(inBytes);
  return layOutTokens(tokenizer, tokens, options) as WordInput;
}

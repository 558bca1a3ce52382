import { type OptionNames, phrase, quote } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import { encodeInput, type InputOptions, LAYOUT_OPTIONS } from "../inputs/encode-inputs.js";
import type { ModelInput } from "../inputs/model-input.js";
import { classStem, isAmong, ROBERTA_CLASSES } from "../pretrained/tokenizer-classes.js";
import type { Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";

/** Options of `encodeWords`. */
export interface WordOptions extends Omit<InputOptions, "offsets" | "offsetUnit" | "wordIds"> {
  /**
   * Put a space before each word, which a byte-level vocabulary needs to tell words apart. Default: true for GPT-2,
   * RoBERTa and the other classes that take no words in Python without `add_prefix_space`.
   */
  readonly prefixSpace?: boolean;
}

/** A model's input, with the index of each token's word; -1 on special tokens and padding. */
export interface WordInput extends ModelInput {
  readonly wordIds: Int32Array;
}

const WORD_OPTIONS: OptionNames<WordOptions> = { ...LAYOUT_OPTIONS, prefixSpace: true };

const SPACED_CLASSES: string = `${ROBERTA_CLASSES} Blenderbot Bloom CodeGen Deberta GPT2`;

/**
 * Encodes a text that is already split into words, as Python's `is_split_into_words` does.
 *
 * @example
 * encodeWords(bert, ["U.N.", "met"]).wordIds; // [CLS] u . n . met [SEP] gives -1, 0, 0, 0, 0, 1, -1
 */
export function encodeWords(tokenizer: Tokenizer, words: readonly string[], options: WordOptions = {}): WordInput {
  checkTokenizer(tokenizer);
  if (!Array.isArray(words)) {
    throw new TokenizerError("invalid-text", phrase`encodeWords takes an array of words, not ${quote(words)}.`);
  }
  const { specialTokensAsText, prefixSpace = isAmong(classStem(tokenizer.config.tokenizerClass), SPACED_CLASSES) } =
    check.known(options, WORD_OPTIONS);
  const encoding = { addSpecialTokens: false, specialTokensAsText, borrow: true };
  const addedIds = prefixSpace ? addedIdsOf(tokenizer, specialTokensAsText) : undefined;

  const ids: number[] = [];
  const wordIds: number[] = [];
  for (const [at, word] of words.entries()) {
    if (typeof word !== "string") {
      throw new TokenizerError("invalid-text", phrase`Word ${at} must be text, but it is ${quote(word)}.`);
    }
    // A word that is an added token, such as <mask>, gets no space in Python either.
    const needsSpace = addedIds && word !== "" && word[0] !== " " && !addedIds.has(tokenizer.tokenToId(word));
    for (const id of tokenizer.encode(needsSpace ? ` ${word}` : word, encoding).ids) {
      ids.push(id);
      wordIds.push(at);
    }
  }
  const joined = { ids: Int32Array.from(ids), wordIds: Int32Array.from(wordIds) };
  return encodeInput(tokenizer, joined, {
    ...options,
    prefixSpace: undefined,
    wordIds: true,
  } as InputOptions) as WordInput;
}

function addedIdsOf({ addedTokens }: Tokenizer, specialTokensAsText = false): Set<number | undefined> {
  return new Set(addedTokens.filter(({ special }) => !(special && specialTokensAsText)).map(({ id }) => id));
}

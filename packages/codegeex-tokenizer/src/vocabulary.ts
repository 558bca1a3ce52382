import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import { CodeTokenizerError, checkCount } from "./code-error.js";
import { EXTRA_TOKENS, extraToken } from "./whitespace.js";

export const EOS_ID = 50256;
export const FIRST_PADDING_ID: number = EOS_ID + EXTRA_TOKENS + 1;

const EOS = "<|endoftext|>";
const LARGEST_VOCABULARY = 2 ** 18;

/**
 * GPT-2 with the extra tokens and the padding. A whitespace token is entered as its run of spaces and not by its
 * name. Longest-first matching then cuts runs just as the original's replacing does, with no rewriting of the text.
 */
export function extendGpt2(
  gpt2: PretrainedTokenizer,
  runs: ReadonlyMap<string, string>,
  vocabSize: number,
): PretrainedTokenizer {
  checkGpt2(gpt2);
  checkCount("vocabSize", vocabSize, FIRST_PADDING_ID, LARGEST_VOCABULARY);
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
  const remedy = "CodeGeeX stands on GPT-2's own tokenizer, openai-community/gpt2";
  if (typeof gpt2?.withTokens !== "function") {
    throw new CodeTokenizerError("not-gpt2", `${remedy}. Give what loadTokenizer or createTokenizer returns for it.`);
  }
  if (gpt2.vocabSize !== EOS_ID + 1) {
    throw new CodeTokenizerError("not-gpt2", `${remedy}, which has 50257 tokens. This one has ${gpt2.vocabSize}.`);
  }
  // Other vocabularies have this size too, and a setting such as add_prefix_space would shift every text's ids.
  if (gpt2.tokenToId(EOS) !== EOS_ID || gpt2.encode("Hello world").ids.join() !== "15496,995") {
    throw new CodeTokenizerError("not-gpt2", `${remedy}. This one has its size, but gives other ids.`);
  }
}

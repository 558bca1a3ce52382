import type { CodeTokenizer } from "@x/codegeex-tokenizer";
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import { count } from "../../options/kinds.js";
import { type Given, notRequired, optional } from "../../options/option.js";
import { TOKENIZER_SOURCE_OPTIONS } from "../../options/tokenizer.js";
import type { JobThread } from "../../run/mapping.js";
import { openSourceTokenizer } from "../../setup/tokenizer.js";

const GPT2 = "openai-community/gpt2";

/** How CodeGeeX's tokenizer is made from GPT-2's. */
export const CODE_TOKENIZER_OPTIONS = {
  ...TOKENIZER_SOURCE_OPTIONS,
  tokenizer: { ...notRequired(TOKENIZER_SOURCE_OPTIONS.tokenizer), otherwise: GPT2 },
  vocabSize: optional(count(1), "the size that the vocabulary is padded to", { otherwise: "52224" }),
  startExtraId: optional(count(1), "the extra token that stands for two spaces", { otherwise: "10" }),
  maxSpaces: optional(count(1), "the longest run of spaces that one token stands for", { otherwise: "10" }),
};

export async function openCodeTokenizer(
  {
    tokenizer = GPT2,
    revision,
    splitPattern,
    vocabSize,
    startExtraId,
    maxSpaces,
  }: Given<typeof CODE_TOKENIZER_OPTIONS>,
  thread: JobThread,
): Promise<{ tokenizer: CodeTokenizer; gpt2: PretrainedTokenizer }> {
  const { createCodeTokenizer } = await import("@x/codegeex-tokenizer");
  const gpt2 = await openSourceTokenizer({ tokenizer, revision, splitPattern }, thread);
  return { tokenizer: createCodeTokenizer(gpt2, { vocabSize, startExtraId, maxLen: maxSpaces }), gpt2 };
}

import type { CodeTokenizer } from "@x/codegeex-tokenizer";
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import type { JobThread } from "../../run/job.js";
import { count, type OptionRules } from "../../run/option-rules.js";
import { openSourceTokenizer, TOKENIZER_SOURCE_OPTIONS, type TokenizerSourceOptions } from "../../setup/tokenizer.js";

/** How CodeGeeX's tokenizer is made. `tokenizer` is GPT-2's, by default from the hub. */
export interface CodeTokenizerOptions extends TokenizerSourceOptions {
  /** The size that the vocabulary is padded to. Default: 52224. */
  readonly vocabSize?: number;
  /** The extra token that stands for two spaces. Default: 10. */
  readonly startExtraId?: number;
  /** The longest run of spaces that one token stands for. Default: 10. */
  readonly maxSpaces?: number;
}

export const CODE_TOKENIZER_OPTIONS: OptionRules<CodeTokenizerOptions> = {
  ...TOKENIZER_SOURCE_OPTIONS,
  vocabSize: count(1),
  startExtraId: count(1),
  maxSpaces: count(1),
};

export async function openCodeTokenizer(
  {
    tokenizer = "openai-community/gpt2",
    revision,
    splitPattern,
    vocabSize,
    startExtraId,
    maxSpaces,
  }: CodeTokenizerOptions,
  thread: JobThread,
): Promise<{ tokenizer: CodeTokenizer; gpt2: PretrainedTokenizer }> {
  const { createCodeTokenizer } = await import("@x/codegeex-tokenizer");
  const gpt2 = await openSourceTokenizer({ tokenizer, revision, splitPattern }, thread);
  return { tokenizer: createCodeTokenizer(gpt2, { vocabSize, startExtraId, maxLen: maxSpaces }), gpt2 };
}

import type { CodeTokenizer, CodeTokenizerOptions } from "@x/codegeex-tokenizer";
import type { PretrainedTokenizer } from "@x/tokenizer-adapter";
import type { Command } from "commander";
import { integerFrom, printWarning } from "../../frame/index.js";
import { addSourceFlags, loadSourceTokenizer, type TokenizerSourceFlags } from "../../tokenizer-flags.js";

/** The values of `addCodeFlags`. */
export interface CodeFlags extends TokenizerSourceFlags {
  readonly vocabSize?: number;
  readonly startExtraId?: number;
  readonly maxSpaces?: number;
}

export function addCodeFlags(command: Command): void {
  addSourceFlags(command, { defaultName: "openai-community/gpt2" })
    .option("--vocab-size <n>", "the size that the vocabulary is padded to (default: 52224)", integerFrom(1))
    .option("--start-extra-id <n>", "the extra token that stands for two spaces (default: 10)", integerFrom(1))
    .option("--max-spaces <n>", "the longest run of spaces that one token stands for (default: 10)", integerFrom(1));
}

export async function loadCodeTokenizer(
  flags: CodeFlags,
): Promise<{ tokenizer: CodeTokenizer; gpt2: PretrainedTokenizer }> {
  const { createCodeTokenizer } = await import("@x/codegeex-tokenizer");
  const gpt2 = await loadSourceTokenizer(flags);
  gpt2.warnings.forEach(printWarning);
  const options: CodeTokenizerOptions = {
    vocabSize: flags.vocabSize,
    startExtraId: flags.startExtraId,
    maxLen: flags.maxSpaces,
  };
  return { tokenizer: createCodeTokenizer(gpt2, options), gpt2 };
}

import type { ChatEncoder } from "@x/chat-formats";
import type { OptionRules } from "../run/option-rules.js";
import { RUN_OPTIONS, type RunOptions, withRun } from "../run/run.js";
import { openChatEncoder } from "../setup/labels.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS } from "../setup/template.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `describeTemplate`. */
export interface DescribeTemplateOptions extends RunOptions, TokenizerOptions, ChatTemplateOptions {}

const OPTIONS: OptionRules<DescribeTemplateOptions> = { ...RUN_OPTIONS, ...TOKENIZER_OPTIONS, ...TEMPLATE_OPTIONS };

/** How a chat template ends turns, takes tool calls and what it drops, as `tokenprep template` shows. */
export function describeTemplate(
  options: DescribeTemplateOptions,
): Promise<ReturnType<ChatEncoder["describeTemplate"]>> {
  return withRun(OPTIONS, options, async (run) => {
    const encoder = await openChatEncoder(await openTokenizer(options, run), options, run);
    return encoder.describeTemplate();
  });
}

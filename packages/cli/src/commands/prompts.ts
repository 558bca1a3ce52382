import { type PromptsOptions, preparePrompts } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags, addImageRootFlag } from "../flags/conversations.js";
import { integerFrom } from "../flags/parsers.js";
import { addRowFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { addTrainerFlag } from "../flags/trainer.js";
import { runWriting } from "../run.js";
import { formatCount } from "../text/terminal.js";

/** `tokenprep prompts`. */
export const prompts: CliCommand<FlagsOf<PromptsOptions>> = {
  name: "prompts",
  summary: "Turn questions into prompts for GRPO and its like",
  details: "Each row gets prompt and prompt_ids, and keeps its other columns. No answer is in a prompt.",
  examples: ["tokenprep prompts math.jsonl --tokenizer Qwen/Qwen3-8B -o prompts.parquet"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addImageRootFlag(command);
    const overflow = new Option("--overflow <action>", "leave out a longer prompt's oldest exchanges, or drop its row");
    command
      .option("--max-length <n>", "the most tokens in a prompt", integerFrom(1))
      .addOption(overflow.choices(["turn", "drop"]).default("turn"))
      .option("--parse-special-tokens", "let text such as <|im_end|> in a message become that token");
    addTrainerFlag(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<PromptsOptions>): Promise<void> {
    await runWriting(preparePrompts, { ...flags, inputs }, (count) => [formatCount(count("tokens"), "token")]);
  },
};

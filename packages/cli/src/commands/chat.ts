import { type ChatOptions, prepareChat } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags, addImageRootFlag } from "../flags/conversations.js";
import { addLabelFlags } from "../flags/labels.js";
import { integerFrom } from "../flags/parsers.js";
import { addRowFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { addTrainerFlag } from "../flags/trainer.js";
import { type Count, runWriting } from "../run.js";
import { formatCount, formatShare } from "../text/terminal.js";

/** `tokenprep chat`. */
export const chat: CliCommand<FlagsOf<ChatOptions>> = {
  name: "chat",
  summary: "Turn conversations into token ids with exact loss masks",
  details: "Preference pairs and KTO rows get the ids of the prompt and of each answer.",
  examples: [
    "tokenprep chat train.json --tokenizer Qwen/Qwen3-8B -o train.parquet",
    "tokenprep chat train.jsonl --tokenizer ./model --max-length 4096 --pack -o packed.arrow",
    "tokenprep chat train.json --tokenizer Qwen/Qwen3-8B --trainer trl -o data",
  ],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addImageRootFlag(command);
    addLabelFlags(command);
    command
      .option("--pack", "fit several samples into each row of --max-length tokens, with position_ids")
      .option("--pack-window <n>", "how many samples are fitted together (default: 1000)", integerFrom(1, 100_000));
    addTrainerFlag(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<ChatOptions>): Promise<void> {
    await runWriting(prepareChat, { ...flags, inputs }, describeTokens);
  },
};

export function describeTokens(count: Count): string[] {
  const cut = count("cut_tokens") > 0 ? `, ${formatCount(count("cut_tokens"))} more cut off` : "";
  return [
    `${formatCount(count("tokens"), "token")}, ${formatShare(count("trained_tokens"), count("tokens"))} trained${cut}`,
  ];
}

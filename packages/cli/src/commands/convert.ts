import { type ConvertOptions, convertChat } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags } from "../flags/conversations.js";
import { addRowFlags } from "../flags/rows.js";
import { runWriting } from "../run.js";

/** `tokenprep convert`. */
export const convert: CliCommand<FlagsOf<ConvertOptions>> = {
  name: "convert",
  summary: "Rewrite conversations in another dataset format",
  examples: ["tokenprep convert glaive.json --to openai -o train.jsonl"],

  addFlags(command: Command): void {
    command.requiredOption("--to <format>", "openai, sharegpt, anthropic, alpaca or trl");
    addFormatFlags(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<ConvertOptions>): Promise<void> {
    await runWriting(convertChat, { ...flags, inputs });
  },
};

import { type ConvertOptions, convertChat } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags, addImageRootFlag } from "../flags/conversations.js";
import { addRowFlags } from "../flags/rows.js";
import { runWriting } from "../run.js";

/** `tokenprep convert`. */
export const convert: CliCommand<FlagsOf<ConvertOptions>> = {
  name: "convert",
  summary: "Rewrite conversations in another dataset format",
  examples: ["tokenprep convert glaive.json --to openai -o train.jsonl"],

  addFlags(command: Command): void {
    command.requiredOption("--to <format>", "openai, sharegpt, anthropic, gemini, bedrock, alpaca or trl");
    command.option("--embed-images", "put the bytes of picture files into the rows, as vendors' APIs need");
    addFormatFlags(command);
    addImageRootFlag(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<ConvertOptions>): Promise<void> {
    await runWriting(convertChat, { ...flags, inputs });
  },
};

import { type DecodeTextsOptions, decodeTexts } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addRowFlags } from "../flags/rows.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runWriting } from "../run.js";

/** `tokenprep decode`. */
export const decode: CliCommand<FlagsOf<DecodeTextsOptions>> = {
  name: "decode",
  summary: "Turn token ids back into text",
  examples: ["tokenprep decode ids.parquet --tokenizer openai-community/gpt2"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    command
      .option("--column <name>", "the column that holds the ids", "input_ids")
      .option("--skip-special-tokens", "leave special tokens out of the text");
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<DecodeTextsOptions>): Promise<void> {
    await runWriting(decodeTexts, { ...flags, inputs });
  },
};

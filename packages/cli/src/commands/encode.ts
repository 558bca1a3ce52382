import { type EncodeTextsOptions, encodeTexts } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addRowFlags } from "../flags/rows.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runWriting } from "../run.js";
import { formatCount } from "../text/terminal.js";

/** `tokenprep encode`. */
export const encode: CliCommand<FlagsOf<EncodeTextsOptions>> = {
  name: "encode",
  summary: "Turn text into token ids",
  examples: ["tokenprep encode texts.jsonl --tokenizer openai-community/gpt2 --offsets -o ids.parquet"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    command
      .option("--column <name>", "the column that holds the text", "text")
      .option("--offsets", "also write offset_mapping: each token's start and end, in code points")
      .option("--no-special-tokens", "do not add the tokens that the model expects around a text, such as BOS");
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<EncodeTextsOptions>): Promise<void> {
    await runWriting(encodeTexts, { ...flags, inputs }, (count) => [formatCount(count("tokens"), "token")]);
  },
};

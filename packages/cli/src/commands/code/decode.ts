import { type DecodeCodeOptions, decodeCode } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { repeated } from "../../flags/parsers.js";
import { addRowFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { addCodeFlags } from "./flags.js";

/** `tokenprep code decode`. */
export const codeDecode: CliCommand<FlagsOf<DecodeCodeOptions>> = {
  name: "code decode",
  summary: "Turn CodeGeeX's ids back into source code",
  details: "A row's file, which `code encode` writes for several inputs, comes back as its path.",
  examples: [
    "tokenprep code decode ids.jsonl",
    "tokenprep code decode generated.jsonl --column output_ids --stop-at-eos --keep task_id",
  ],

  addFlags(command: Command): void {
    addCodeFlags(command);
    command
      .option("--column <name>", "the column that holds the ids", "input_ids")
      .option("--text-column <name>", "the column to write the code to", "text")
      .option("--stop-at-eos", "end the code at its first EOS")
      .option("--keep <column>", "write this column beside the code; give it many times", repeated);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<DecodeCodeOptions>): Promise<void> {
    await runWriting(decodeCode, { ...flags, inputs });
  },
};

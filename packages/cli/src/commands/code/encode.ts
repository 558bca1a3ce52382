import { type EncodeCodeOptions, encodeCode } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom, repeated } from "../../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addCodeFlags, addSourceInputFlags } from "./flags.js";

/** `tokenprep code encode`. */
export const codeEncode: CliCommand<FlagsOf<EncodeCodeOptions>> = {
  name: "code encode",
  summary: "Turn source code into CodeGeeX's ids",
  examples: [
    "tokenprep code encode src/ --language-tag --block-length 2048 -o blocks.arrow",
    "tokenprep code encode problems.jsonl --prompt-column prompt --column solution -o train.parquet",
  ],

  addFlags(command: Command): void {
    command.argument("<inputs...>", "source files and folders, or dataset files");
    addCodeFlags(command);
    addSourceInputFlags(command);
    command
      .option("--language-tag", "open each sample with CodeGeeX's line, such as # language: Python")
      .option("--add-eos", "end each row with an EOS, as Megatron's files need")
      .option("--prompt-column <name>", "a column that comes before the code and is not trained")
      .option("--block-length <n>", "join the files, each with an EOS, into blocks of this many tokens", integerFrom(1))
      .option("--sliding-stride <n>", "give each sample blocks of its own, which start this far apart", integerFrom(1))
      .option("--keep <column>", "write this column beside the ids; give it many times", repeated)
      .option("--save-tokenizer <folder>", "also save a folder that Python loads with the same ids");
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(inputs: string[], flags: FlagsOf<EncodeCodeOptions>): Promise<void> {
    await runWriting(encodeCode, { ...flags, inputs }, (count) => [formatCount(count("tokens"), "token")]);
  },
};

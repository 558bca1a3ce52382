import { type EncodeCodeOptions, encodeCode } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom } from "../../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addCodeFlags, addSourceInputFlags } from "./flags.js";

/** `tokenprep code encode`. */
export const codeEncode: CliCommand<FlagsOf<EncodeCodeOptions>> = {
  name: "code encode",
  summary: "Turn source code into CodeGeeX's ids",
  examples: ["tokenprep code encode src/ --block-length 2048 -o blocks.arrow"],

  addFlags(command: Command): void {
    command.argument("<inputs...>", "source files and folders, or dataset files");
    addCodeFlags(command);
    addSourceInputFlags(command);
    command
      .option("--block-length <n>", "join the files, each with an EOS, into blocks of this many tokens", integerFrom(1))
      .option("--save-tokenizer <folder>", "also save a folder that Python loads with the same ids");
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(inputs: string[], flags: FlagsOf<EncodeCodeOptions>): Promise<void> {
    await runWriting(encodeCode, { ...flags, inputs }, (count) => [formatCount(count("tokens"), "token")]);
  },
};

import { type DecodeCodeOptions, decodeCode } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { addRowFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { addCodeFlags } from "./flags.js";

/** `tokenprep code decode`. */
export const codeDecode: CliCommand<FlagsOf<DecodeCodeOptions>> = {
  name: "code decode",
  summary: "Turn CodeGeeX's ids back into source code",
  details: "A row's file, which `code encode` writes for several inputs, comes back as its path.",
  examples: ["tokenprep code decode ids.jsonl"],

  addFlags(command: Command): void {
    addCodeFlags(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<DecodeCodeOptions>): Promise<void> {
    await runWriting(decodeCode, { ...flags, inputs });
  },
};

import { type RegexExamplesOptions, writeRegexExamples } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom, repeated } from "../../flags/parsers.js";
import { addOutputFlag } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { addExampleFlags } from "./flags.js";

/** `tokenprep regex examples`. */
export const regexExamples: CliCommand<FlagsOf<RegexExamplesOptions>> = {
  name: "regex examples",
  summary: "Give the examples that best convey a pattern",
  details: "--match and --reject are examples that were given already.",
  examples: ["tokenprep regex examples '[A-Z]{2,3}-[0-9]+' --count 6"],

  addFlags(command: Command): void {
    command
      .argument("<pattern>", "the pattern, for a full match")
      .option("-n, --count <n>", "the most examples to give", integerFrom(1, 100), 6)
      .option("--seed <n>", "another seed gives other examples", integerFrom(0), 0)
      .option("--rival <pattern>", "a pattern that must be ruled out too; give it many times", repeated);
    addExampleFlags(command);
    addOutputFlag(command);
  },

  async run([pattern]: string[], flags: FlagsOf<RegexExamplesOptions>): Promise<void> {
    await runWriting(writeRegexExamples, { ...flags, pattern });
  },
};

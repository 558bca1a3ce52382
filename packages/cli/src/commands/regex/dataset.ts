import { generateRegexDataset, type RegexDatasetOptions } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom } from "../../flags/parsers.js";
import { addOutputFlag } from "../../flags/rows.js";
import { runWriting } from "../../run.js";

/** `tokenprep regex dataset`. */
export const regexDataset: CliCommand<FlagsOf<RegexDatasetOptions>> = {
  name: "regex dataset",
  summary: "Generate context and target rows for training a ByT5 listener",
  examples: ["tokenprep regex dataset --count 10000 --seed 1 -o listener.parquet"],

  addFlags(command: Command): void {
    const position = command.createOption("--label-position <where>", "where each example's label stands");
    command
      .requiredOption("-n, --count <n>", "the number of rows", integerFrom(1))
      .option("--seed <n>", "the same seed gives the same rows", integerFrom(0), 0)
      .option("--max-examples <n>", "the most examples in a context (default: 10)", integerFrom(1, 100))
      .addOption(position.choices(["prefix", "suffix"]).default("suffix"))
      .option("--indexed", "open each example with an <extra_id_N> token, and use no separator")
      .option("--separator <text>", "what stands between examples (default: a space)");
    addOutputFlag(command);
  },

  async run(_: string[], flags: FlagsOf<RegexDatasetOptions>): Promise<void> {
    await runWriting(generateRegexDataset, flags);
  },
};

import { generateRegexDataset, type RegexDatasetOptions } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { anyNumber, integerFrom } from "../../flags/parsers.js";
import { addOutputFlag } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";

/** `tokenprep regex dataset`. */
export const regexDataset: CliCommand<FlagsOf<RegexDatasetOptions>> = {
  name: "regex dataset",
  summary: "Generate rows for training a ByT5 listener or speaker",
  details: "With -o FILE.tsv, the file is the one that PraX's own trainer reads.",
  examples: [
    "tokenprep regex dataset --count 10000 --seed 1 -o listener.parquet",
    "tokenprep regex dataset --count 100000 --grammar prax --examples literal --validation 1000 -o listener.tsv",
    "tokenprep regex dataset --patterns mine.txt --role speaker --prefixes -o speaker.tsv",
  ],

  addFlags(command: Command): void {
    const grammar = new Option("--grammar <name>", "the source of random patterns (default: mixed)");
    const examples = new Option("--examples <kind>", "any that are true, or those that teach (default: pragmatic)");
    const role = new Option("--role <model>", "write this model's rows for PraX (default: listener for a .tsv file)");
    const position = new Option(
      "--label-position <where>",
      "where labels stand (default: suffix; prefix for a speaker)",
    );
    command
      .option("-n, --count <n>", "the number of tasks, each a pattern with its examples", integerFrom(1))
      .addOption(grammar.choices(["mixed", "prax"]))
      .option("--patterns <file>", "your own patterns: one on each line, or rows with pattern or target")
      .option("--seed <n>", "the same seed gives the same rows", integerFrom(0), 0)
      .addOption(examples.choices(["literal", "pragmatic"]))
      .option("--ask-listener", "also teach against the listener's guesses, which is far slower")
      .option("--max-examples <n>", "the most examples in a context (default: 10)", integerFrom(1, 100))
      .addOption(role.choices(["listener", "speaker"]))
      .option("--prefixes", "give a row for the first example, for the first two, and so on")
      .addOption(position.choices(["prefix", "suffix"]))
      .option("--indexed", "open each example with an <extra_id_N> token (default: only in PraX's rows)")
      .option("--no-indexed", "put a separator between examples")
      .option("--separator <text>", "what stands between examples (default: a space)")
      .option("--validation <n>", "the share or number of tasks to set apart, with patterns of their own", anyNumber)
      .option("--validation-output <file>", "where those go (default: NAME.validation.EXTENSION beside the output)")
      .option("--workers <n>", "the threads to use (default: all cores for a large dataset)", integerFrom(1));
    addOutputFlag(command);
  },

  async run(_: string[], flags: FlagsOf<RegexDatasetOptions>): Promise<void> {
    await runWriting(generateRegexDataset, flags, (count) =>
      flags.validation ? [`${formatCount(count("validation_rows"))} of them went to the validation file`] : [],
    );
  },
};

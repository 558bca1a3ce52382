import { prepareQa, type QaOptions } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { anyNumber, integerFrom } from "../../flags/parsers.js";
import { addRowFlags } from "../../flags/rows.js";
import { addTokenizerFlags } from "../../flags/tokenizer.js";
import { type Count, runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addColumnFlag, addWindowFlags } from "./flags.js";

/** `tokenprep qa features`. */
export const qaFeatures: CliCommand<FlagsOf<QaOptions>> = {
  name: "qa features",
  summary: "Turn questions and contexts into windows with labels",
  details: "The input is SQuAD JSON, or rows with id, question, context and answers.",
  examples: [
    "tokenprep qa features train-v2.0.json --tokenizer google-bert/bert-base-uncased --reader intensive --mode train -o train.parquet",
  ],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    const reader = new Option("--reader <reader>", "sketch judges whether there is an answer; intensive finds it");
    const mode = new Option("--mode <mode>", "what the features are for, which decides their columns");
    const trainer = new Option("--trainer <name>", "write only what the model takes, for the default collator");
    command
      .addOption(reader.choices(["sketch", "intensive"]).makeOptionMandatory())
      .addOption(mode.choices(["train", "eval", "test"]).makeOptionMandatory());
    addWindowFlags(command);
    command
      .option("--no-token-type-ids", "leave out token_type_ids")
      .option("--model-type <type>", "xlnet and xlm add cls_index and p_mask (default: that in config.json)")
      .option(
        "--keep-no-answer <share>",
        "train on this share, from 0 to 1, of the windows without an answer",
        anyNumber,
      )
      .option("--seed <n>", "decides which of those windows are kept (default: 0)", integerFrom(0))
      .addOption(trainer.choices(["transformers"]))
      .option("--utf16-starts", "answer_start counts UTF-16 units, as in a JavaScript tool's export");
    addColumnFlag(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<QaOptions>): Promise<void> {
    await runWriting(prepareQa, { ...flags, inputs }, (count) =>
      flags.mode === "train" || (flags.mode === "eval" && flags.reader === "sketch") ? [describeAnswers(count)] : [],
    );
  },
};

function describeAnswers(count: Count): string {
  return [
    `${formatCount(count("repaired_offsets"), "offset")} repaired`,
    `${formatCount(count("answers_in_no_window"), "answer")} in no window`,
    `${formatCount(count("answers_off_token_boundaries"), "answer")} off token boundaries`,
    ...(count("dropped_windows")
      ? [`${formatCount(count("dropped_windows"), "window")} without an answer left out`]
      : []),
  ].join(", ");
}

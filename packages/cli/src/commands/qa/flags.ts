import { type Command, Option } from "commander";
import { assignments, integerFrom } from "../../flags/parsers.js";

/** The flags that `qa answer` must be given as `qa features` was. */
export function addWindowFlags(command: Command): void {
  const side = new Option("--padding-side <side>", "on the left, the context comes first (default: the tokenizer's)");
  const labels = new Option("--sketch-labels <unit>", "what must hold the answer for a sketch label of 0");
  command
    .option("--max-length <n>", "the most tokens in a window, capped at the model's (default: 512)", integerFrom(1))
    .option("--stride <n>", "the tokens of context that each window shares with the one before", integerFrom(0), 128)
    .option("--max-question-length <n>", "keep only this many tokens of a question", integerFrom(1))
    .option("--special-tokens-as-text", "encode [SEP] and the like in a question or a context as ordinary text")
    .option("--no-pad", "windows are not padded to --max-length")
    .addOption(side.choices(["left", "right"]))
    .addOption(labels.choices(["example", "window"]).default("example"));
}

export function addColumnFlag(command: Command): void {
  command.option("--column <yours=ours>", "read a column under another name, such as passage=context", assignments);
}

import { type ShowRowsOptions, showRows } from "@x/pipeline";
import { type Command, InvalidArgumentError } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addColorFlags, type ColorFlags, usesColor } from "../flags/color.js";
import { addFormatFlags, addImageRootFlag } from "../flags/conversations.js";
import { addLabelFlags } from "../flags/labels.js";
import { integerFrom } from "../flags/parsers.js";
import { addQaRowFlags } from "../flags/qa-rows.js";
import { addReadFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runReading } from "../run.js";

interface ShowFlags extends FlagsOf<ShowRowsOptions>, ColorFlags {
  readonly ids?: boolean;
  readonly fold: boolean;
}

/** `tokenprep show`. */
export const show: CliCommand<ShowFlags> = {
  name: "show",
  summary: "Show each token of some rows, and whether it is trained",
  details: "The rows may be tokenized, or be conversations, which are tokenized as `chat` would.",
  examples: ["tokenprep show train.parquet --tokenizer Qwen/Qwen3-8B --rows 3,10-12"],

  addFlags(command: Command): void {
    command
      .argument("<input>", "a dataset file or folder, or - for standard input")
      .option("-n, --count <n>", "how many of the first rows to show", integerFrom(1), 5)
      .option("--rows <list>", "the rows to show, counted from 0, such as 3,10-12", parseRanges)
      .option("--ids", "put (label, id) beside each token")
      .option("--no-fold", "show long masked stretches whole");
    addQaRowFlags(command);
    addColorFlags(command);
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addImageRootFlag(command);
    addLabelFlags(command);
    addReadFlags(command);
  },

  async run(inputs: string[], { color, ids, fold, ...flags }: ShowFlags): Promise<void> {
    const { viewsToText } = await import("@x/label-debug");
    const { views } = await runReading(showRows, { ...flags, inputs });
    const options = { color: usesColor({ color }), ids, fold: fold ? undefined : Number.POSITIVE_INFINITY };
    process.stdout.write(`${viewsToText(views, options)}\n`);
  },
};

function parseRanges(text: string): [first: number, last: number][] {
  return text.split(",").map((part) => {
    const [, first, last = first] = /^\s*(\d+)(?:\s*-\s*(\d+))?\s*$/.exec(part) ?? [];
    if (Number(first) <= Number(last)) return [Number(first), Number(last)];
    throw new InvalidArgumentError("Give numbers and ranges, such as 3,10-12.");
  });
}

import { type PretrainOptions, preparePretraining } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { anyNumber, integerFrom, repeated } from "../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../flags/rows.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runWriting } from "../run.js";
import { formatCount } from "../text/terminal.js";

/** `tokenprep pretrain`. */
export const pretrain: CliCommand<FlagsOf<PretrainOptions>> = {
  name: "pretrain",
  summary: "Turn documents into ids or blocks for pre-training",
  examples: [
    "tokenprep pretrain web.jsonl --tokenizer Qwen/Qwen3-8B --block 4096 -o blocks.arrow",
    "tokenprep pretrain src/ --tokenizer Qwen/Qwen2.5-Coder-7B --fim-rate 0.5 -o code.bin",
  ],

  addFlags(command: Command): void {
    command.argument("<inputs...>", "dataset files, or text files and folders, in which each file is a document");
    addTokenizerFlags(command);
    command
      .option("--column <name>", "the column that holds the text", "text")
      .addOption(new Option("--as <kind>", "what the inputs are (default: by their names)").choices(["rows", "source"]))
      .option("--exclude <pattern>", "files to pass over, as a line of .gitignore; give it many times", repeated)
      .option("--all-files", "read hidden files and node_modules too")
      .option("--block <n>", "join the documents, and cut them into blocks of this many tokens", integerFrom(1))
      .option("--fim-rate <share>", "the share of documents, from 0 to 1, for fill-in-the-middle", anyNumber)
      .option("--fim-spm-rate <share>", "the share of those with the suffix first (default: 0)", anyNumber)
      .option("--fim-tokens <p,s,m>", "the prefix, suffix and middle tokens (default: the model's)", (text) =>
        text.split(","),
      )
      .option("--seed <n>", "decides which documents are rearranged, and where (default: 0)", integerFrom(0))
      .option("--parse-special-tokens", "let text such as <|endoftext|> in a document become that token");
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(inputs: string[], flags: FlagsOf<PretrainOptions>): Promise<void> {
    await runWriting(preparePretraining, { ...flags, inputs }, (count) => [
      formatCount(count("tokens"), "token"),
      ...(flags.fimRate ? [`${formatCount(count("psm") + count("spm"), "document")} for fill-in-the-middle`] : []),
    ]);
  },
};

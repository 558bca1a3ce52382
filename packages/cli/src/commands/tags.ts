import { prepareTags, type TagsOptions } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { integerFrom } from "../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../flags/rows.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runWriting } from "../run.js";
import { formatCount } from "../text/terminal.js";

const LABELS_SHOWN = 50;

/** `tokenprep tags`. */
export const tags: CliCommand<FlagsOf<TagsOptions>> = {
  name: "tags",
  summary: "Turn tagged words or spans into token-classification rows",
  examples: [
    "tokenprep tags train.conll --tokenizer google-bert/bert-base-cased --save-labels labels.json -o train.parquet",
    "tokenprep tags dev.conll --tokenizer google-bert/bert-base-cased --labels labels.json -o dev.parquet",
  ],

  addFlags(command: Command): void {
    command.argument("<inputs...>", "CoNLL files, or dataset files with tokens and ner_tags, or with text and spans");
    addTokenizerFlags(command);
    const choose = (flag: string, help: string, ...choices: string[]): Option =>
      new Option(flag, help).choices(choices);
    command
      .addOption(choose("--as <kind>", "what the inputs are (default: by their names)", "conll", "rows"))
      .option("--words-column <name>", "the column of the words or the text; in CoNLL, its number from 1")
      .option("--tags-column <name>", "the column of the tags or the spans; in CoNLL, its number from 1")
      .option("--labels <names>", "the labels in the order of their ids, with commas between, or a file", namesOrFile)
      .option("--save-labels <file>", "also save id2label and label2id as JSON")
      .option("--label-all-tokens", "label every token of a word, and not only its first")
      .addOption(
        choose("--alignment <rule>", "for a span with a part of a token (default: strict)", "strict", "expand"),
      )
      .option("--prefix-space", "put a space before each word (default: for GPT-2, RoBERTa and their like)")
      .option("--no-prefix-space", "put none")
      .option("--max-length <n>", "the most tokens in a row (default: the model's)", integerFrom(1))
      .addOption(choose("--overflow <action>", "for a longer row (default: truncate)", "truncate", "split", "drop"))
      .option("--parse-special-tokens", "let text such as [SEP] become that token");
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(inputs: string[], flags: FlagsOf<TagsOptions>): Promise<void> {
    await runWriting(prepareTags, { ...flags, inputs }, (count, { labels = [] }) => {
      const shown = labels.slice(0, LABELS_SHOWN).join(" ") + (labels.length > LABELS_SHOWN ? " …" : "");
      return [
        `${formatCount(count("tokens"), "token")}, ${formatCount(count("labelled"), "label")}`,
        ...(labels.length > 0 ? [`labels from id 0: ${shown}`] : []),
      ];
    });
  },
};

function namesOrFile(text: string): string | string[] {
  return text.includes(",") ? text.split(",").map((name) => name.trim()) : text;
}

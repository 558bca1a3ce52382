import type { Command } from "commander";
import { integerFrom, repeated } from "../../flags/parsers.js";
import { addSourceFlags } from "../../flags/tokenizer.js";

export function addCodeFlags(command: Command): void {
  addSourceFlags(command, { defaultName: "openai-community/gpt2" })
    .option("--vocab-size <n>", "the size that the vocabulary is padded to (default: 52224)", integerFrom(1))
    .option("--start-extra-id <n>", "the extra token that stands for two spaces (default: 10)", integerFrom(1))
    .option("--max-spaces <n>", "the longest run of spaces that one token stands for (default: 10)", integerFrom(1));
}

export function addSourceInputFlags(command: Command): void {
  const kind = command.createOption(
    "--as <kind>",
    "read the inputs as dataset rows or as source files (default: by their names)",
  );
  command
    .option("--column <name>", "the column of dataset rows that holds the code", "text")
    .addOption(kind.choices(["rows", "source"]))
    .option("--exclude <pattern>", "files to pass over, as a line of .gitignore; give it many times", repeated)
    .option("--all-files", "read hidden files and node_modules too")
    .option("--language <name>", "the language of all the code (default: each row's own, or its file's)");
}

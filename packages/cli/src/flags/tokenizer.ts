import { type Command, Option } from "commander";
import { repeated } from "./parsers.js";

/** Whether a command can do without `--tokenizer`. */
export interface TokenizerNeed {
  readonly optional?: boolean;
  readonly defaultName?: string;
}

const HELP_GROUP = "Tokenizer:";
const ROLES = ["eos", "bos", "unk", "pad"] as const;

/** The flags that say where the tokenizer is. */
export function addSourceFlags(command: Command, { optional = false, defaultName }: TokenizerNeed = {}): Command {
  const source = new Option(
    "--tokenizer <name>",
    "a hub name, a folder, or a tokenizer.json, GGUF, .model or .tiktoken file",
  );
  const revision = new Option("--revision <name>", "the hub model's branch, tag or commit (default: main)");
  const pattern = new Option("--split-pattern <regex>", "how to split words, for a tiktoken file that is not OpenAI's");
  return command
    .addOption(source.default(defaultName).makeOptionMandatory(!optional).helpGroup(HELP_GROUP))
    .addOption(revision.helpGroup(HELP_GROUP))
    .addOption(pattern.helpGroup(HELP_GROUP));
}

/** The flags that choose a tokenizer and set up its special tokens. */
export function addTokenizerFlags(command: Command, need: TokenizerNeed = {}): Command {
  addSourceFlags(command, need);
  const options = [
    ...ROLES.map((role) => new Option(`--${role}-token <text>`, `the token to use as ${role.toUpperCase()}`)),
    new Option("--add-token <text>", "a special token to add to the vocabulary; give it many times").argParser(
      repeated,
    ),
    new Option("--init-tokenizer", "give the model the special tokens that it lacks, even if the vocabulary grows"),
    new Option("--follow-config", "let add_bos_token, legacy and other settings in the config overrule tokenizer.json"),
    new Option("--save-tokenizer <folder>", "also save the tokenizer, as these flags leave it"),
  ];
  for (const option of options) command.addOption(option.helpGroup(HELP_GROUP));
  return command;
}

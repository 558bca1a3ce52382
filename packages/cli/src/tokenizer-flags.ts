import { isMainThread } from "node:worker_threads";
import type { ExpandedTokenizer, PretrainedTokenizer } from "@x/tokenizer-adapter";
import { type Command, Option } from "commander";
import { repeated, usageError } from "./frame/index.js";

/** The values of `addSourceFlags`. */
export interface TokenizerSourceFlags {
  readonly tokenizer?: string;
  readonly revision?: string;
}

/** The values of `addTokenizerFlags`. */
export interface TokenizerFlags extends TokenizerSourceFlags {
  readonly followConfig?: boolean;
  readonly eosToken?: string;
  readonly bosToken?: string;
  readonly unkToken?: string;
  readonly padToken?: string;
  readonly addToken?: readonly string[];
  readonly initTokenizer?: boolean;
  readonly saveTokenizer?: string;
}

/** Whether a command can do without `--tokenizer`. */
export interface TokenizerNeed {
  readonly optional?: boolean;
  readonly defaultName?: string;
}

const HELP_GROUP = "Tokenizer:";
const ROLES = ["eos", "bos", "unk", "pad"] as const;

/** `--tokenizer` and `--revision`. */
export function addSourceFlags(command: Command, { optional = false, defaultName }: TokenizerNeed = {}): Command {
  const source = new Option("--tokenizer <name>", "a model's name on the hub, a folder or a tokenizer.json");
  const revision = new Option("--revision <name>", "the hub model's branch, tag or commit (default: main)");
  return command
    .addOption(source.default(defaultName).makeOptionMandatory(!optional).helpGroup(HELP_GROUP))
    .addOption(revision.helpGroup(HELP_GROUP));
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
    new Option("--follow-config", "let add_bos_token and add_eos_token overrule tokenizer.json"),
    new Option("--save-tokenizer <folder>", "also save the tokenizer, as these flags leave it"),
  ];
  for (const option of options) command.addOption(option.helpGroup(HELP_GROUP));
  return command;
}

/** The tokenizer as its files have it. Call it on the main thread first: workers take its download from the cache. */
export async function loadSourceTokenizer(
  { tokenizer, revision }: TokenizerSourceFlags,
  followConfig?: boolean,
): Promise<PretrainedTokenizer> {
  if (!tokenizer) throw usageError("give --tokenizer: a model's name on the hub, a folder or a tokenizer.json");
  const { loadTokenizer } = await import("@x/tokenizer-adapter/node");
  return loadTokenizer(tokenizer, { revision, followConfig, offline: isMainThread ? undefined : true });
}

/** The tokenizer that the flags and the variables ask for. It prints nothing: show its `warnings`. */
export async function loadFlaggedTokenizer(flags: TokenizerFlags): Promise<PretrainedTokenizer> {
  const source = await loadSourceTokenizer(flags, flags.followConfig);
  let tokenizer = source.withTokens((flags.addToken ?? []).map((text) => ({ text, special: true })));
  const notes: string[] = [];
  const isOverridden = ROLES.some(
    (role) => flags[`${role}Token`] !== undefined || process.env[`${role.toUpperCase()}_TOKEN`],
  );
  if (isOverridden || flags.initTokenizer) {
    const expanded = await expand(tokenizer, flags);
    tokenizer = expanded.tokenizer;
    notes.push(...expanded.ignoredVariables.map(describeIgnored));
  }
  if (tokenizer.vocabSize > source.vocabSize) notes.push(describeGrowth(tokenizer, source.vocabSize, flags));
  if (flags.saveTokenizer !== undefined && isMainThread) {
    const { saveTokenizer } = await import("@x/tokenizer-adapter/node");
    await saveTokenizer(tokenizer, flags.saveTokenizer);
  }
  const warnings = tokenizer.warnings.map((warning) => warning.replace("followConfig", "--follow-config"));
  return { ...tokenizer, warnings: [...warnings, ...notes] };
}

async function expand(tokenizer: PretrainedTokenizer, flags: TokenizerFlags): Promise<ExpandedTokenizer> {
  const { expandSpecialTokens } = await import("@x/tokenizer-adapter");
  const specialTokens = Object.fromEntries(ROLES.map((role) => [role, flags[`${role}Token`]]));
  try {
    return expandSpecialTokens(tokenizer, { specialTokens, env: process.env, keepVocabulary: !flags.initTokenizer });
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    throw code === "unknown-token" ? usageError(`${message} To add it, pass --init-tokenizer.`) : error;
  }
}

function describeIgnored(variable: string): string {
  return `${variable} does not apply to this model. To force it, pass --${variable.toLowerCase().replace("_", "-")}.`;
}

function describeGrowth(
  { addedTokens, vocabSize }: PretrainedTokenizer,
  formerSize: number,
  flags: TokenizerFlags,
): string {
  const gains = addedTokens.flatMap(({ text, id }) => (id >= formerSize ? [`${text} (${id})`] : [])).join(", ");
  const keep = flags.saveTokenizer === undefined ? " Keep this tokenizer with --save-tokenizer." : "";
  return `The vocabulary gained ${gains}, so the embedding needs ${vocabSize} rows.${keep}`;
}

// The options that choose a tokenizer and set up its special tokens.
import { isProblem, type Notice, notice, option, phrase } from "@x/contracts";
import type { ExpandedTokenizer, PretrainedTokenizer, Tokenizer, TokenizerSnapshot } from "@x/tokenizer-adapter";
import { optionError } from "../pipeline-error.js";
import type { JobThread } from "../run/job.js";
import { BOOLEAN, isRecord, isText, type OptionRules, TEXT, TEXTS, valueThat } from "../run/option-rules.js";
import { type ChatTemplateOptions, templateSource } from "./template.js";

/** Which tokenizer a job uses. */
export interface TokenizerSourceOptions {
  /** A model's name on the hub, a folder or a file; or a tokenizer that is loaded. */
  readonly tokenizer?: string | URL | Tokenizer;
  /** The hub model's branch, tag or commit. Default: `main`. */
  readonly revision?: string;
  /** How to split words, for a tiktoken file that is not one of OpenAI's. */
  readonly splitPattern?: string;
}

/** Which tokenizer a job uses, and its special tokens. */
export interface TokenizerOptions extends TokenizerSourceOptions {
  /** Let `add_bos_token`, `legacy` and other settings in the config overrule `tokenizer.json`. */
  readonly followConfig?: boolean;
  readonly eosToken?: string;
  readonly bosToken?: string;
  readonly unkToken?: string;
  readonly padToken?: string;
  /** Special tokens to add to the vocabulary. */
  readonly addToken?: readonly string[];
  /** Give the model the special tokens that it lacks, even if the vocabulary grows. */
  readonly initTokenizer?: boolean;
  /** A folder in which to save the tokenizer, as these options leave it. */
  readonly saveTokenizer?: string;
}

export const TOKENIZER_SOURCE_OPTIONS: OptionRules<TokenizerSourceOptions> = {
  tokenizer: valueThat(
    (value) => isText(value) || value instanceof URL || (isRecord(value) && typeof value.encode === "function"),
    "a model's name, a path or a loaded tokenizer",
    TEXT.schema,
  ),
  revision: TEXT,
  splitPattern: TEXT,
};

export const TOKENIZER_OPTIONS: OptionRules<TokenizerOptions> = {
  ...TOKENIZER_SOURCE_OPTIONS,
  followConfig: BOOLEAN,
  eosToken: TEXT,
  bosToken: TEXT,
  unkToken: TEXT,
  padToken: TEXT,
  addToken: TEXTS,
  initTokenizer: BOOLEAN,
  saveTokenizer: TEXT,
};

const ROLES = ["eos", "bos", "unk", "pad"] as const;

/** The tokenizer that the options and the environment's `EOS_TOKEN` and its like ask for. */
export async function openTokenizer(
  options: TokenizerOptions & Pick<ChatTemplateOptions, "template">,
  thread: JobThread,
): Promise<Tokenizer> {
  const source = await loadSource(options, thread);
  const overridesRole = ROLES.some((role) => options[`${role}Token`] !== undefined || process.env[variableOf(role)]);
  let tokenizer = source;
  if (options.addToken?.length) {
    tokenizer = pretrained(tokenizer).withTokens(options.addToken.map((text) => ({ text, special: true })));
  }
  if (overridesRole || options.initTokenizer) {
    const expanded = await assignRoles(pretrained(tokenizer), options);
    tokenizer = expanded.tokenizer;
    for (const role of ROLES)
      if (expanded.ignoredVariables.includes(variableOf(role))) thread.notify(ignoredVariable(role));
  }
  for (const found of tokenizer.notices) thread.notify(found);
  if (tokenizer.vocabSize > source.vocabSize) thread.notify(vocabularyGrew(tokenizer, source.vocabSize, options));
  if (options.saveTokenizer !== undefined && thread.isMain) {
    const { saveTokenizer } = await import("@x/tokenizer-adapter/node");
    // A model must be served with the template that it was trained with.
    const template = options.template && (await templateSource(tokenizer, options.template));
    const saved = template ? pretrained(tokenizer).withChatTemplate(template) : pretrained(tokenizer);
    await saveTokenizer(saved, options.saveTokenizer);
  }
  return tokenizer;
}

/** The tokenizer as its files have it. */
export async function openSourceTokenizer(
  options: TokenizerSourceOptions,
  thread: JobThread,
): Promise<PretrainedTokenizer> {
  const tokenizer = pretrained(await loadSource(options, thread));
  for (const found of tokenizer.notices) thread.notify(found);
  return tokenizer;
}

/** Whether the job has a tokenizer, on any thread. */
export function hasTokenizer({ tokenizer }: TokenizerSourceOptions, thread: JobThread): boolean {
  return (tokenizer ?? thread.received("tokenizer")) !== undefined;
}

/** What a worker makes its tokenizer from. An app's own tokenizer has functions, which keeps the job on one thread. */
type HandedTokenizer = { snapshot: TokenizerSnapshot } | { own: Tokenizer };

async function loadSource(options: TokenizerOptions, thread: JobThread): Promise<Tokenizer> {
  const { tokenizer, revision, followConfig, splitPattern } = options;
  const handed = thread.received<HandedTokenizer>("tokenizer");
  if (handed && "snapshot" in handed) return (await import("@x/tokenizer-adapter")).restoreTokenizer(handed.snapshot);

  if (!tokenizer) {
    throw optionError(phrase`give ${option("tokenizer")}: a model's name on the hub, a folder or a tokenizer.json`);
  }
  const { loadTokenizer } = await import("@x/tokenizer-adapter/node");
  const isName = isText(tokenizer) || tokenizer instanceof URL;
  const source = isName ? await loadTokenizer(tokenizer, { revision, followConfig, splitPattern }) : tokenizer;
  thread.handOver(
    "tokenizer",
    (): HandedTokenizer =>
      isPretrained(source) && "toSnapshot" in source ? { snapshot: source.toSnapshot() } : { own: source },
  );
  return source;
}

function isPretrained(tokenizer: Tokenizer): tokenizer is PretrainedTokenizer {
  return "toFiles" in tokenizer;
}

function pretrained(tokenizer: Tokenizer): PretrainedTokenizer {
  if (isPretrained(tokenizer)) return tokenizer;
  throw optionError(
    phrase`this ${option("tokenizer")} cannot be changed or saved. Give one that was loaded from files`,
  );
}

async function assignRoles(tokenizer: PretrainedTokenizer, options: TokenizerOptions): Promise<ExpandedTokenizer> {
  const { expandSpecialTokens } = await import("@x/tokenizer-adapter");
  const specialTokens = Object.fromEntries(ROLES.map((role) => [role, options[`${role}Token`]]));
  try {
    return expandSpecialTokens(tokenizer, { specialTokens, env: process.env, keepVocabulary: !options.initTokenizer });
  } catch (error) {
    if (!isProblem(error, "unknown-token")) throw error;
    throw optionError(phrase`${error.phrase} To add it, pass ${option("initTokenizer", true)}.`);
  }
}

function variableOf(role: string): string {
  return `${role.toUpperCase()}_TOKEN`;
}

function ignoredVariable(role: string): Notice {
  return notice(
    "ignored-variable",
    phrase`${variableOf(role)} does not apply to this model. To force it, pass ${option(`${role}Token`)}.`,
  );
}

function vocabularyGrew({ addedTokens, vocabSize }: Tokenizer, formerSize: number, options: TokenizerOptions): Notice {
  const gains = addedTokens.flatMap(({ text, id }) => (id >= formerSize ? [`${text} (${id})`] : [])).join(", ");
  const keep = options.saveTokenizer === undefined ? phrase` Keep this tokenizer with ${option("saveTokenizer")}.` : "";
  return notice(
    "vocabulary-grew",
    phrase`The vocabulary gained ${gains}, so the embedding needs ${vocabSize} rows.${keep}`,
  );
}

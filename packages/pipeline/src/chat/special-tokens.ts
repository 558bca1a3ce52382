// The options that change a loaded tokenizer's special tokens.
import { isProblem, type Notice, notice, option, phrase } from "@x/contracts";
import {
  type ExpandedTokenizer,
  expandSpecialTokens,
  type PretrainedTokenizer,
  type Tokenizer,
} from "@x/tokenizer-adapter";
import type { TokenizerOptions } from "../options/tokenizer.js";
import { optionError } from "../pipeline-error.js";

const ROLES = ["eos", "bos", "unk", "pad"] as const;

type Environment = Readonly<Record<string, string | undefined>>;

/** The tokenizer that `addToken`, `eosToken` and their like ask for. `env` may hold `EOS_TOKEN` and its like. */
export function changeTokens(
  source: Tokenizer,
  options: TokenizerOptions,
  env: Environment = {},
): { tokenizer: Tokenizer; notices: Notice[] } {
  const notices: Notice[] = [];
  let tokenizer = source;
  if (options.addToken?.length) {
    tokenizer = pretrained(tokenizer).withTokens(options.addToken.map((text) => ({ text, special: true })));
  }
  if (options.initTokenizer || ROLES.some((role) => options[`${role}Token`] !== undefined || env[variableOf(role)])) {
    const expanded = assignRoles(pretrained(tokenizer), options, env);
    tokenizer = expanded.tokenizer;
    notices.push(...ROLES.filter((role) => expanded.ignoredVariables.includes(variableOf(role))).map(ignoredVariable));
  }
  notices.push(...tokenizer.notices);
  if (tokenizer.vocabSize > source.vocabSize) notices.push(vocabularyGrew(tokenizer, source.vocabSize, options));
  return { tokenizer, notices };
}

function isPretrained(tokenizer: Tokenizer): tokenizer is PretrainedTokenizer {
  return "toFiles" in tokenizer;
}

export function pretrained(tokenizer: Tokenizer): PretrainedTokenizer {
  if (isPretrained(tokenizer)) return tokenizer;
  throw optionError(
    phrase`this ${option("tokenizer")} cannot be changed or saved. Give one that was loaded from files`,
  );
}

function assignRoles(tokenizer: PretrainedTokenizer, options: TokenizerOptions, env: Environment): ExpandedTokenizer {
  const specialTokens = Object.fromEntries(ROLES.map((role) => [role, options[`${role}Token`]]));
  try {
    return expandSpecialTokens(tokenizer, { specialTokens, env, keepVocabulary: !options.initTokenizer });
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

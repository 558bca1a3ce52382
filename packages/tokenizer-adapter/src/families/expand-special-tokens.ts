import { phrase, quote } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { PretrainedTokenizer, SpecialTokenTexts } from "../pretrained/pretrained-tokenizer.js";
import type { AddedToken } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { specialTokenFamily } from "./model-family.js";

/** Options of `expandSpecialTokens`. */
export interface ExpandOptions {
  /** Tokens to give these roles, whatever the model's family and whatever it has already. */
  readonly specialTokens?: SpecialTokenTexts;
  /**
   * Variables to read. For Llama and Mistral, `EOS_TOKEN` and `BOS_TOKEN` replace the model's tokens, and `UNK_TOKEN`
   * and `PAD_TOKEN` fill a role that has none. GPT-NeoX takes `EOS_TOKEN` alone, and other families take none.
   */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Never grow the vocabulary: pass over a default that it lacks, and refuse such an override. Default: false. */
  readonly keepVocabulary?: boolean;
}

/** A tokenizer that is ready for training, and what that took. */
export interface ExpandedTokenizer {
  readonly tokenizer: PretrainedTokenizer;
  /** The tokens that the vocabulary gained. */
  readonly newTokens: readonly AddedToken[];
  /** Whether there are new tokens, so that the model's embedding needs at least `tokenizer.vocabSize` rows. */
  readonly embeddingMustGrow: boolean;
  /** The variables that were set but do not apply to this model. */
  readonly ignoredVariables: readonly string[];
}

type Role = keyof typeof LLAMA_DEFAULTS;

/** New tokens get their ids in this order. */
const LLAMA_DEFAULTS = { eos: "</s>", bos: "<s>", unk: "<unk>", pad: "[PAD]" } as const;

/**
 * Gives a tokenizer the special tokens that training needs. Llama and Mistral get defaults for the roles that they
 * lack, unless they are byte-level; any model that still has no pad token pads with EOS.
 *
 * @example
 * const { tokenizer, embeddingMustGrow } = expandSpecialTokens(llama2); // pad is [PAD], 32000; true
 */
export function expandSpecialTokens(original: PretrainedTokenizer, options: ExpandOptions = {}): ExpandedTokenizer {
  checkTokenizer(original);
  check.known(options, { specialTokens: true, env: true, keepVocabulary: true });
  const [specialTokens, env] = [options.specialTokens ?? {}, options.env ?? {}];
  const { keepVocabulary = false } = options;
  const family = specialTokenFamily(original);
  const isKnown = (text: string): boolean => original.tokenToId(text) !== undefined;
  const texts: Record<string, string | undefined> = {};
  const ignoredVariables: string[] = [];

  for (const role of Object.keys(LLAMA_DEFAULTS) as Role[]) {
    const variable = `${role.toUpperCase()}_TOKEN`;
    const isVacant = original.specialTokens[role] === undefined;
    const readsVariable =
      family === "llama" ? isVacant || role === "eos" || role === "bos" : family === "gptNeoX" && role === "eos";
    const takesDefault =
      family === "llama" && isVacant && !original.isByteLevel && (!keepVocabulary || isKnown(LLAMA_DEFAULTS[role]));
    texts[role] = (readsVariable && env[variable]) || (takesDefault ? LLAMA_DEFAULTS[role] : undefined);
    if (env[variable] && !readsVariable && env[variable] !== original.specialTokens[role]?.text) {
      ignoredVariables.push(variable);
    }
  }
  for (const [role, text] of Object.entries(specialTokens)) texts[role] = text ?? texts[role];

  const unknown = keepVocabulary && Object.entries(texts).find(([, text]) => text !== undefined && !isKnown(text));
  if (unknown) {
    throw new TokenizerError(
      "unknown-token",
      phrase`The ${unknown[0]} token ${quote(unknown[1])} is not in the vocabulary. Check its spelling.`,
    );
  }
  if (!original.specialTokens.pad) texts.pad ??= texts.eos ?? original.specialTokens.eos?.text;
  const tokenizer = original.withSpecialTokens(texts);
  const newTokens = tokenizer.addedTokens.filter(({ text }) => !isKnown(text));
  return { tokenizer, newTokens, embeddingMustGrow: newTokens.length > 0, ignoredVariables };
}

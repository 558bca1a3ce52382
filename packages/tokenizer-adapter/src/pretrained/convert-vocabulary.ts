import { createPipeline } from "../engine/create-pipeline.js";
import type { Pipeline } from "../engine/pipeline.js";
import type { AddedToken } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { readRoleTexts, type Settings, tokenText, withFlags } from "./read-settings.js";
import { classDefaults, classStem, isAmong, ROBERTA_CLASSES, ROLES } from "./tokenizer-classes.js";
import { invalidFile, isObject, type TokenizerFiles } from "./tokenizer-files.js";
import { bpeStages, wordPieceStages } from "./vocabulary-stages.js";

/**
 * The pipeline that Python converts a folder without `tokenizer.json` into. Such files hold no splitting rules, so
 * the class decides them.
 */
export function convertVocabulary(files: TokenizerFiles, settings: Settings, warnings: string[]): Pipeline {
  const roles = readRoleTexts(settings.values, classDefaults(settings.config.tokenizerClass).roles);
  const stages =
    files["vocab.json"] !== undefined && files["merges.txt"] !== undefined
      ? bpeStages(files, settings, roles)
      : wordPieceStages(files, settings, roles, warnings);
  const bare = createPipeline({ version: "1.0", added_tokens: [], normalizer: null, ...stages });

  const tokens = new Map<string, Omit<AddedToken, "id">>(settings.listedTokens.map((token) => [token.text, token]));
  const stem = classStem(settings.config.tokenizerClass);
  const others = settings.values.additional_special_tokens;
  const specials = [
    ...ROLES.map((role) => settings.values[`${role}_token`] ?? roles[role]),
    ...(Array.isArray(others) ? others : []),
  ];
  for (const special of specials) {
    const text = tokenText(special);
    if (text === undefined || (!tokens.has(text) && bare.tokenToId(text) === undefined)) continue;
    // RoBERTa's mask stands for a word, so it takes the space before it.
    const flags = isObject(special) ? special : { lstrip: text === roles.mask && isAmong(stem, ROBERTA_CLASSES) };
    const listed = isObject(settings.values.added_tokens_decoder) ? tokens.get(text) : undefined;
    tokens.set(text, { ...(listed ?? withFlags(text, { ...flags, special: true })), special: true });
  }

  const pipeline = bare.withAddedTokens([...tokens.values()]);
  const moved = settings.listedTokens.find(({ id, text }) => pipeline.tokenToId(text) !== id);
  if (!moved) return pipeline;
  throw invalidFile(
    `The added token ${JSON.stringify(moved.text)}`,
    `is listed with the id ${moved.id}, but the vocabulary gives it ${pipeline.tokenToId(moved.text)}. ` +
      "Check that all the files come from one model.",
  );
}

/** The class to assume for a vocabulary whose folder names none. Throws if there is no vocabulary. */
export function classOfVocabulary(files: TokenizerFiles): string {
  if (files["vocab.json"] !== undefined && files["merges.txt"] !== undefined) return "GPT2Tokenizer";
  if (files["vocab.txt"] !== undefined) return "BertTokenizer";
  throw new TokenizerError(
    "tokenizer-not-found",
    "There is no tokenizer.json, no vocab.json with merges.txt, and no vocab.txt. If the model has only a " +
      "SentencePiece or tiktoken file, Python's AutoTokenizer.from_pretrained(…).save_pretrained(…) converts it.",
  );
}

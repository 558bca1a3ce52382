import { createPipeline } from "../engine/create-pipeline.js";
import type { Pipeline } from "../engine/pipeline.js";
import type { SpecialTokens } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import { byT5Pipeline } from "./byt5-pipeline.js";
import { classOfVocabulary, convertVocabulary } from "./convert-vocabulary.js";
import { edgeTokensOf, layoutWithEdges } from "./edge-tokens.js";
import { assembleTokenizer, type PretrainedTokenizer } from "./pretrained-tokenizer.js";
import { readRoleTexts, readSettings, type Settings } from "./read-settings.js";
import { classDefaults, classStem } from "./tokenizer-classes.js";
import { isObject, readJson, type TokenizerFiles } from "./tokenizer-files.js";

/** Options of `createTokenizer`. */
export interface CreateOptions {
  /**
   * Where `add_bos_token` or `add_eos_token` in `tokenizer_config.json` disagrees with `tokenizer.json`, follow the
   * config, as Python's Llama class does. Default: false, with a warning.
   */
  readonly followConfig?: boolean;
}

/**
 * A tokenizer from the contents of a model's files. It needs `tokenizer.json`, or `vocab.json` with `merges.txt`, or
 * `vocab.txt`; the other files give the special tokens' roles, the limits and the chat templates.
 *
 * @example
 * const tokenizer = createTokenizer({ "tokenizer.json": await (await fetch(url)).text() });
 */
export function createTokenizer(files: TokenizerFiles, options: CreateOptions = {}): PretrainedTokenizer {
  if (!isObject(files) || "model" in files) {
    throw new TokenizerError(
      "invalid-option",
      'Give files by name, as in createTokenizer({ "tokenizer.json": text }).',
    );
  }
  return buildTokenizer(files, options, []);
}

/** `warnings` holds what went wrong in finding the files, and gains what is wrong in them. */
export function buildTokenizer(files: TokenizerFiles, options: CreateOptions, warnings: string[]): PretrainedTokenizer {
  const json = readJson(files, "tokenizer.json");
  let settings = readSettings(files, json?.padding, warnings);
  let { followConfig = false } = options;
  let pipeline: Pipeline;
  if (json) {
    pipeline = createPipeline(json);
  } else if (classStem(settings.config.tokenizerClass) === "ByT5") {
    pipeline = byT5Pipeline(settings);
  } else {
    const tokenizerClass = classOfVocabulary(files);
    if (settings.config.tokenizerClass === undefined) {
      settings = { ...settings, config: { ...settings.config, tokenizerClass } };
      warnings.push(
        `No file names the tokenizer's class, so text is split as ${tokenizerClass} splits it. ` +
          "If this is another model's vocabulary, add its tokenizer_config.json.",
      );
    }
    pipeline = convertVocabulary(files, settings, warnings);
    followConfig ||= classStem(settings.config.tokenizerClass) === "GPT2";
  }
  const specialTokens = resolveRoles(pipeline, settings, warnings);
  pipeline = reconcileEdges(pipeline, specialTokens, settings, followConfig, warnings);
  warnOfIgnoredSettings(pipeline, settings, warnings);
  return assembleTokenizer({ pipeline, specialTokens, config: settings.config, values: settings.values, warnings });
}

function resolveRoles(pipeline: Pipeline, { values, config }: Settings, warnings: string[]): SpecialTokens {
  const defaults = { unk: pipeline.unknownToken, ...classDefaults(config.tokenizerClass).roles };
  const roles = Object.entries(readRoleTexts(values, defaults)).flatMap(([role, text]) => {
    const id = pipeline.tokenToId(text);
    if (id === undefined && values[`${role}_token`] !== undefined) {
      warnings.push(`The ${role}_token ${JSON.stringify(text)} is not in the vocabulary. Python would add it.`);
    }
    return id === undefined ? [] : [[role, { id, text }]];
  });
  return Object.fromEntries(roles);
}

function reconcileEdges(
  pipeline: Pipeline,
  specialTokens: SpecialTokens,
  { values }: Settings,
  followConfig: boolean,
  warnings: string[],
): Pipeline {
  const edges = { ...edgeTokensOf(pipeline.layout, specialTokens) };
  let disagrees = false;
  for (const role of ["bos", "eos"] as const) {
    const key = `add_${role}_token` as const;
    const stated = values[key];
    if (typeof stated !== "boolean" || stated === edges[key] || !specialTokens[role]) continue;
    edges[key] = stated;
    disagrees = true;
    if (followConfig) continue;
    warnings.push(
      `${key} is ${stated} in tokenizer_config.json, but tokenizer.json ${stated ? "does not add" : "adds"} ` +
        `${specialTokens[role].text}, and it decides. Use followConfig to follow the config instead.`,
    );
  }
  return disagrees && followConfig ? pipeline.withLayout(layoutWithEdges(edges, specialTokens)) : pipeline;
}

function warnOfIgnoredSettings(pipeline: Pipeline, { values, listedTokens }: Settings, warnings: string[]): void {
  const missing = listedTokens.filter(({ id, text }) => pipeline.tokenToId(text) !== id);
  if (missing.length > 0) {
    warnings.push(
      `The config lists ${missing.length} added token(s) that tokenizer.json lacks or numbers differently, such as ` +
        `${JSON.stringify(missing[0].text)}. Python would add them; here tokenizer.json decides.`,
    );
  }
  if (values.split_special_tokens === true) {
    warnings.push(
      "split_special_tokens is true in tokenizer_config.json, but it does not apply here: special tokens are matched.",
    );
  }
}

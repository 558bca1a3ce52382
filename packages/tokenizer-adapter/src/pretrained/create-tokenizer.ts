// From the contents of a model's files to its tokenizer. `tokenizer.json` decides the ids. Where the files beside it
// disagree, so that Python may give other ids, a notice says so.
import { isRecord, notice, type OptionNames, option, phrase, quote } from "@x/contracts";
import { createPipeline } from "../engine/create-pipeline.js";
import { readPackedJson } from "../engine/packed-json.js";
import type { Pipeline } from "../engine/pipeline.js";
import type { SpecialTokens } from "../tokenizer.js";
import { check, TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { byT5Pipeline } from "./byt5-pipeline.js";
import { classOfVocabulary, convertVocabulary } from "./convert-vocabulary.js";
import { edgeTokensOf, layoutWithEdges } from "./edge-tokens.js";
import { assembleTokenizer, type PretrainedTokenizer } from "./pretrained-tokenizer.js";
import { readRoleTexts, readSettings, type Settings } from "./read-settings.js";
import { findRebuild } from "./rebuilt-stages.js";
import { classDefaults, classStem } from "./tokenizer-classes.js";
import { type JsonObject, readJson, type TokenizerFiles } from "./tokenizer-files.js";

/** Options of `createTokenizer`. */
export interface CreateOptions {
  /**
   * Where `tokenizer_config.json` disagrees with `tokenizer.json`, follow the config, as Python may: its
   * `add_bos_token`, `add_eos_token`, `legacy`, `add_prefix_space` and `fix_mistral_regex`. Default: false, with a warning.
   */
  readonly followConfig?: boolean;
  /** Encode in WebAssembly where the host allows it. The tokens are the same without it, only slower. Default: true. */
  readonly webAssembly?: boolean;
}

export const CREATE_OPTIONS: OptionNames<CreateOptions> = { followConfig: true, webAssembly: true };

/**
 * A tokenizer from the contents of a model's files. It needs `tokenizer.json`, or `vocab.json` with `merges.txt`, or
 * `vocab.txt`; the other files give the special tokens' roles, the limits and the chat templates.
 *
 * @example
 * const tokenizer = createTokenizer({ "tokenizer.json": await (await fetch(url)).text() });
 */
export function createTokenizer(files: TokenizerFiles, options: CreateOptions = {}): PretrainedTokenizer {
  if (!isRecord(files) || "model" in files) {
    throw new TokenizerError(
      "invalid-option",
      'Give files by name, as in createTokenizer({ "tokenizer.json": text }).',
    );
  }
  return buildTokenizer(files, check.known(options, CREATE_OPTIONS), []);
}

/** `notices` holds what went wrong in finding the files, and gains what is wrong in them. */
export function buildTokenizer(
  files: TokenizerFiles,
  options: CreateOptions,
  notices: TokenizerNotice[],
): PretrainedTokenizer {
  const packed = options.webAssembly === false ? undefined : readPackedJson(files["tokenizer.json"]);
  const json = packed ?? readJson(files, "tokenizer.json");
  let settings = readSettings(files, json?.padding, notices);
  let { followConfig = false } = options;
  let pipeline: Pipeline;
  if (json) {
    pipeline = createPipeline(reconcileStages(json, settings, followConfig, notices));
  } else if (classStem(settings.config.tokenizerClass) === "ByT5") {
    pipeline = byT5Pipeline(settings);
  } else {
    const tokenizerClass = classOfVocabulary(files);
    if (settings.config.tokenizerClass === undefined) {
      settings = { ...settings, config: { ...settings.config, tokenizerClass } };
      const message = phrase`No file names the tokenizer's class, so text is split as ${tokenizerClass} splits it. If this is another model's vocabulary, add its tokenizer_config.json.`;
      notices.push(notice("assumed-setting", message));
    }
    pipeline = convertVocabulary(files, settings, notices);
    followConfig ||= classStem(settings.config.tokenizerClass) === "GPT2";
  }
  if (options.webAssembly === false) pipeline = pipeline.withoutKernel();
  const specialTokens = resolveRoles(pipeline, settings, notices);
  pipeline = reconcileEdges(pipeline, specialTokens, settings, followConfig, notices);
  warnOfIgnoredSettings(pipeline, settings, notices);
  return assembleTokenizer({ pipeline, specialTokens, config: settings.config, values: settings.values }, notices);
}

function reconcileStages(
  json: JsonObject,
  { values, config }: Settings,
  followConfig: boolean,
  notices: TokenizerNotice[],
): JsonObject {
  const rebuild = findRebuild(json, { tokenizer_class: config.tokenizerClass, ...values }, config.modelType);
  if (!rebuild || rebuild.isSlight) return json;
  const { subject, difference, stages } = rebuild;
  if (stages && followConfig) return { ...json, ...stages };
  const remedy = stages ? phrase` Use ${option("followConfig")} to follow ${subject} in the config instead.` : "";
  const message = phrase`Python's transformers 5 ${difference}, and so gives other ids than tokenizer.json, which decides here.${remedy}`;
  notices.push(notice("python-differs", message, { subject }));
  return json;
}

function resolveRoles(pipeline: Pipeline, { values, config }: Settings, notices: TokenizerNotice[]): SpecialTokens {
  const defaults = { unk: pipeline.unknownToken, ...classDefaults(config.tokenizerClass).roles };
  const roles = Object.entries(readRoleTexts(values, defaults)).flatMap(([role, text]) => {
    const id = pipeline.tokenToId(text);
    if (id === undefined && values[`${role}_token`] !== undefined) {
      const message = phrase`The ${role}_token ${quote(text)} is not in the vocabulary. Python would add it.`;
      notices.push(notice("missing-token", message, { subject: text }));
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
  notices: TokenizerNotice[],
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
    const message = phrase`${key} is ${String(stated)} in tokenizer_config.json, but tokenizer.json ${stated ? "does not add" : "adds"} ${specialTokens[role].text}, and it decides. Use ${option("followConfig")} to follow the config instead.`;
    notices.push(notice("python-differs", message, { subject: key }));
  }
  return disagrees && followConfig ? pipeline.withLayout(layoutWithEdges(edges, specialTokens)) : pipeline;
}

function warnOfIgnoredSettings(
  pipeline: Pipeline,
  { values, listedTokens }: Settings,
  notices: TokenizerNotice[],
): void {
  const missing = listedTokens.filter(({ id, text }) => pipeline.tokenToId(text) !== id);
  if (missing.length > 0) {
    const message = phrase`The config lists ${missing.length} added token(s) that tokenizer.json lacks or numbers differently, such as ${quote(missing[0].text)}. Python would add them; here tokenizer.json decides.`;
    notices.push(notice("missing-token", message, { subject: missing[0].text }));
  }
  if (values.split_special_tokens === true) {
    const message =
      "split_special_tokens is true in tokenizer_config.json, but it does not apply here: special tokens are matched.";
    notices.push(notice("ignored-setting", message, { subject: "split_special_tokens" }));
  }
}

// The files of a folder that Python loads with the same ids. Python rebuilds parts of a tokenizer from its class and its
// settings, so the settings must say what `tokenizer.json` does.
import { isRecord } from "@x/contracts";
import type { Pipeline } from "../engine/pipeline.js";
import type { SpecialTokens, TokenizerConfig } from "../tokenizer.js";
import { writeChatTemplates } from "./chat-templates.js";
import { edgeTokensOf, isSameLayout, layoutWithEdges } from "./edge-tokens.js";
import { spellToken, tokenText } from "./read-settings.js";
import { findRebuild } from "./rebuilt-stages.js";
import { classDefaults, classStem, ROLES } from "./tokenizer-classes.js";
import type { JsonObject } from "./tokenizer-files.js";

/** All that a tokenizer's files hold. */
export interface TokenizerParts {
  readonly pipeline: Pipeline;
  readonly specialTokens: SpecialTokens;
  readonly config: TokenizerConfig;
  /** The settings as they were read, so that saving keeps those that only Python uses. */
  readonly values: JsonObject;
}

/** The class that takes `tokenizer.json` as it is. */
const GENERIC_CLASS = "PreTrainedTokenizerFast";

/** Settings that point at other files, or that would make Python build its own pipeline. */
const DROPPED_SETTINGS =
  /^(?:.*_file|name_or_path|auto_map|chat_template|from_slow|fix_mistral_regex|add_(?:prefix_space|bos_token|eos_token))$/;

export function writeFiles(parts: TokenizerParts): Record<string, string> {
  const { pipeline, specialTokens, config, values } = parts;
  const json = classStem(config.tokenizerClass) === "ByT5" ? undefined : pipeline.serialize();
  const stages: JsonObject | undefined = json && JSON.parse(json);
  const others = values.additional_special_tokens;
  const settings = {
    ...Object.fromEntries(Object.entries(values).filter(([key]) => !DROPPED_SETTINGS.test(key))),
    ...(stages && { ...classSettings(parts, stages), ...stageSettings(stages) }),
    // A role that is left out would get the class's default, which Python would add to the vocabulary.
    ...Object.fromEntries(ROLES.map((role) => [`${role}_token`, specialTokens[role]?.text ?? null])),
    additional_special_tokens: Array.isArray(others)
      ? others.map(tokenText).filter((text) => text && pipeline.tokenToId(text) !== undefined)
      : undefined,
    padding_side: config.paddingSide,
    added_tokens_decoder: Object.fromEntries(pipeline.addedTokens.map((token) => [token.id, spellToken(token)])),
  };
  return {
    ...(json && { "tokenizer.json": json }),
    ...writeJsonFiles({
      "tokenizer_config.json": settings,
      "generation_config.json": config.stopTokenIds && { eos_token_id: config.stopTokenIds },
      "preprocessor_config.json": config.processor?.preprocessorConfig,
      "processor_config.json": config.processor?.processorConfig,
      "chat_template.json": config.processor?.chatTemplate && { chat_template: config.processor.chatTemplate },
    }),
    ...writeChatTemplates(config.chatTemplates),
  };
}

function writeJsonFiles(values: JsonObject): Record<string, string> {
  const present = Object.entries(values).filter(([, value]) => value !== undefined);
  return Object.fromEntries(present.map(([name, value]) => [name, `${JSON.stringify(value, null, 2)}\n`]));
}

/** The model's own class, unless it would split a text otherwise, or put other tokens around it, than this tokenizer does. */
function classSettings({ pipeline, specialTokens, config, values }: TokenizerParts, json: JsonObject): JsonObject {
  const { tokenizerClass = GENERIC_CLASS } = config;
  const edges = edgeTokensOf(pipeline.layout, specialTokens);
  const { rebuildsLayout } = classDefaults(tokenizerClass);
  // The folder may or may not get a `config.json`, so no model's type is counted on.
  const isRebuilt =
    findRebuild(json, { tokenizer_class: tokenizerClass, legacy: values.legacy }, undefined) !== undefined;
  const keepsClass = values.auto_map === undefined && !isRebuilt;
  if (keepsClass && !rebuildsLayout) return { tokenizer_class: tokenizerClass };
  if (keepsClass && isSameLayout(pipeline.layout, layoutWithEdges(edges, specialTokens))) {
    return { tokenizer_class: tokenizerClass, ...edges };
  }
  const inputNames = values.model_input_names ?? ["input_ids", "attention_mask"];
  return {
    tokenizer_class: GENERIC_CLASS,
    original_tokenizer_class: config.tokenizerClass,
    model_input_names: inputNames,
  };
}

/** Python overwrites these parts of `tokenizer.json` with the config's values or its own defaults, so state them. */
function stageSettings({ normalizer, pre_tokenizer, post_processor }: JsonObject): JsonObject {
  const ofType = (stage: unknown, type: string): JsonObject => (isRecord(stage) && stage.type === type ? stage : {});
  const bert = ofType(normalizer, "BertNormalizer");
  return {
    do_lower_case: bert.lowercase,
    strip_accents: bert.strip_accents,
    tokenize_chinese_chars: bert.handle_chinese_chars,
    add_prefix_space: ofType(pre_tokenizer, "ByteLevel").add_prefix_space || undefined,
    trim_offsets: ofType(post_processor, "RobertaProcessing").trim_offsets,
  };
}

// The files of a folder that Python loads with the same ids. Python rebuilds parts of a tokenizer from its class and its
// settings, so the settings must say what `tokenizer.json` does.
import type { Pipeline } from "../engine/pipeline.js";
import type { SpecialTokens, TokenizerConfig } from "../tokenizer.js";
import { writeChatTemplates } from "./chat-templates.js";
import { edgeTokensOf, isSameLayout, layoutWithEdges } from "./edge-tokens.js";
import { spellToken, tokenText } from "./read-settings.js";
import { classDefaults, classStem, ROLES } from "./tokenizer-classes.js";
import { isObject, type JsonObject } from "./tokenizer-files.js";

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
  /^(?:.*_file|name_or_path|auto_map|chat_template|from_slow|add_(?:prefix_space|bos_token|eos_token))$/;

export function writeFiles(parts: TokenizerParts): Record<string, string> {
  const { pipeline, specialTokens, config, values } = parts;
  const json = classStem(config.tokenizerClass) === "ByT5" ? undefined : pipeline.serialize();
  const others = values.additional_special_tokens;
  const settings = {
    ...Object.fromEntries(Object.entries(values).filter(([key]) => !DROPPED_SETTINGS.test(key))),
    ...(json && { ...classSettings(parts), ...stageSettings(JSON.parse(json)) }),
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

/** The model's own class, unless it would put other tokens around a text than this tokenizer does. */
function classSettings({ pipeline, specialTokens, config, values }: TokenizerParts): JsonObject {
  const { tokenizerClass = GENERIC_CLASS } = config;
  const edges = edgeTokensOf(pipeline.layout, specialTokens);
  const { rebuildsLayout } = classDefaults(tokenizerClass);
  const isCustomCode = values.auto_map !== undefined;
  if (!isCustomCode && !rebuildsLayout) return { tokenizer_class: tokenizerClass };
  if (!isCustomCode && isSameLayout(pipeline.layout, layoutWithEdges(edges, specialTokens))) {
    return { tokenizer_class: tokenizerClass, ...edges };
  }
  const inputNames = values.model_input_names ?? ["input_ids", "attention_mask"];
  return { tokenizer_class: GENERIC_CLASS, model_input_names: inputNames };
}

/** Python overwrites these parts of `tokenizer.json` with the config's values or its own defaults, so state them. */
function stageSettings({ normalizer, pre_tokenizer, post_processor }: JsonObject): JsonObject {
  const ofType = (stage: unknown, type: string): JsonObject => (isObject(stage) && stage.type === type ? stage : {});
  const bert = ofType(normalizer, "BertNormalizer");
  return {
    do_lower_case: bert.lowercase,
    strip_accents: bert.strip_accents,
    tokenize_chinese_chars: bert.handle_chinese_chars,
    add_prefix_space: ofType(pre_tokenizer, "ByteLevel").add_prefix_space || undefined,
    trim_offsets: ofType(post_processor, "RobertaProcessing").trim_offsets,
  };
}

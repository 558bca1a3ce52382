// Reads the files beside the vocabulary, with the precedence that Python gives them.
import { isRecord, notice, phrase, quote } from "@x/contracts";
import type { AddedToken, ProcessorFiles, TokenizerConfig } from "../tokenizer.js";
import type { TokenizerError, TokenizerNotice } from "../tokenizer-error.js";
import { readChatTemplates } from "./chat-templates.js";
import { classDefaults, classOfModelType, ROLES, type RoleTexts } from "./tokenizer-classes.js";
import { invalidFile, type JsonObject, readJson, type TokenizerFiles } from "./tokenizer-files.js";

/** What the files beside the vocabulary say. */
export interface Settings {
  /** `tokenizer_config.json`, with what the older files add to it. */
  readonly values: JsonObject;
  /** The added tokens that these files list, in the order of their ids. */
  readonly listedTokens: readonly AddedToken[];
  readonly config: TokenizerConfig;
}

const CONFIG = "tokenizer_config.json";

/** Python writes 1e30 for a model with no limit. */
const LONGEST_REAL_LENGTH = 2 ** 31 - 1;

/** `padding` is what `tokenizer.json` stores under that name: Python takes a pad token and a side from it. */
export function readSettings(files: TokenizerFiles, padding: unknown, notices: TokenizerNotice[]): Settings {
  const stated = readJson(files, CONFIG) ?? {};
  // `added_tokens_decoder` replaced the two older files, and Python ignores them where it is present.
  const older = isRecord(stated.added_tokens_decoder) ? {} : files;
  const stored = isRecord(padding) && {
    pad_token: padding.pad_token,
    padding_side: padding.direction === "Left" ? "left" : "right",
  };
  const values = { ...stored, ...stated, ...readJson(older, "special_tokens_map.json") };
  return {
    values,
    listedTokens: readListedTokens(values, readJson(older, "added_tokens.json") ?? {}),
    config: readConfig(files, values, notices),
  };
}

/** A token as the files spell it: a string, or an object with its `content` and flags. */
export function tokenText(token: unknown): string | undefined {
  const text = isRecord(token) ? token.content : token;
  return typeof text === "string" && text !== "" ? text : undefined;
}

/** The token of each role. A role that the files leave out has its class's default; one set to null has none. */
export function readRoleTexts(values: JsonObject, defaults: RoleTexts): RoleTexts {
  const texts = ROLES.map((role) => {
    const stated = values[`${role}_token`];
    return [role, stated === undefined ? defaults[role] : tokenText(stated)];
  });
  return Object.fromEntries(texts.filter(([, text]) => text !== undefined));
}

/** An added token with the flags that the files give it, and Python's defaults for the rest. */
export function withFlags(text: string, flags: JsonObject): Omit<AddedToken, "id"> {
  const special = flags.special === true;
  return {
    text,
    special,
    lstrip: flags.lstrip === true,
    rstrip: flags.rstrip === true,
    singleWord: flags.single_word === true,
    normalized: (flags.normalized ?? !special) === true,
  };
}

/** The reverse of `withFlags`. */
export function spellToken({ text, singleWord, lstrip, rstrip, normalized, special }: AddedToken): JsonObject {
  return { content: text, single_word: singleWord, lstrip, rstrip, normalized, special };
}

function readListedTokens(values: JsonObject, idsByText: JsonObject): AddedToken[] {
  const byId = isRecord(values.added_tokens_decoder) ? Object.entries(values.added_tokens_decoder) : [];
  const entries = [...byId, ...Object.entries(idsByText).map(([text, id]) => [id, text])];
  const tokens = entries.map(([id, token]) => {
    const text = tokenText(token);
    if (text === undefined || !/^\d+$/.test(String(id))) {
      throw invalidFile(
        byId.length > 0 ? CONFIG : "added_tokens.json",
        phrase`has a malformed added token at id ${String(id)}.`,
      );
    }
    return { id: Number(id), ...withFlags(text, isRecord(token) ? token : {}) };
  });
  return tokens.sort((a, b) => a.id - b.id);
}

function readConfig(files: TokenizerFiles, values: JsonObject, notices: TokenizerNotice[]): TokenizerConfig {
  const model = readJson(files, "config.json") ?? {};
  const modelType = tokenText(model.model_type);
  const tokenizerClass =
    tokenText(values.original_tokenizer_class) ??
    tokenText(values.tokenizer_class) ??
    tokenText(model.tokenizer_class) ??
    classOfModelType(modelType);
  const processor = readProcessor(files, notices);
  const limit = values.model_max_length ?? values.max_len;
  return {
    paddingSide: readSide(values, "padding_side") ?? classDefaults(tokenizerClass).paddingSide ?? "right",
    truncationSide: readSide(values, "truncation_side") ?? "right",
    maxLength: typeof limit === "number" && limit >= 1 && limit <= LONGEST_REAL_LENGTH ? Math.floor(limit) : undefined,
    chatTemplates: readChatTemplates(files, values.chat_template ?? processor?.chatTemplate),
    promptCode: readPromptCode(values, modelType),
    tokenizerClass,
    modelType,
    isEncoderDecoder: typeof model.is_encoder_decoder === "boolean" ? model.is_encoder_decoder : undefined,
    stopTokenIds: readStopTokenIds([readSideFile(files, "generation_config.json", notices), model, model.text_config]),
    namedTokens: readNamedTokens(values),
    additionalSpecialTokens: [values.additional_special_tokens, values.extra_special_tokens]
      .find(Array.isArray)
      ?.flatMap((token) => tokenText(token) ?? []),
    processor,
  };
}

/** A model names its own tokenizer's module in `auto_map`. DeepSeek keeps a folder of code, which no config names. */
function readPromptCode(values: JsonObject, modelType: string | undefined): string | undefined {
  const [ownClass] = [isRecord(values.auto_map) ? values.auto_map.AutoTokenizer : values.auto_map].flat();
  const module = tokenText(ownClass)?.match(/(\w+)\.\w+$/)?.[1];
  if (module) return `${module}.py`;
  return /^deepseek_v(?:32|4)/.test(modelType ?? "") ? "the folder encoding" : tokenText(values.prompt_code);
}

/** A file that decides no id, so that damage to it need not stop the tokenizer from loading. */
function readSideFile(files: TokenizerFiles, name: string, notices: TokenizerNotice[]): JsonObject | undefined {
  try {
    return readJson(files, name);
  } catch (error) {
    notices.push(
      notice("missing-file", phrase`${(error as TokenizerError).phrase} It is left out.`, { subject: name }),
    );
    return undefined;
  }
}

function readStopTokenIds(configs: readonly unknown[]): number[] | undefined {
  const isId = (id: unknown): id is number => Number.isInteger(id) && (id as number) >= 0;
  return configs
    .map((config) => (isRecord(config) ? [config.eos_token_id].flat().filter(isId) : []))
    .find((ids) => ids.length > 0);
}

/**
 * `transformers` 4 keeps them in `extra_special_tokens`. Version 5 has `model_specific_special_tokens`, and also takes
 * any other setting whose name ends in `_token`.
 */
function readNamedTokens(values: JsonObject): Record<string, string> | undefined {
  const isNamed = (key: string): boolean => key.endsWith("_token") && !ROLES.some((role) => key === `${role}_token`);
  const loose = Object.fromEntries(Object.entries(values).filter(([key]) => isNamed(key)));
  const named = [loose, values.model_specific_special_tokens, values.extra_special_tokens]
    .filter(isRecord)
    .flatMap((tokens) => Object.entries(tokens).map(([name, token]) => [name, tokenText(token)]))
    .filter(([, text]) => text !== undefined);
  return named.length > 0 ? Object.fromEntries(named) : undefined;
}

function readProcessor(files: TokenizerFiles, notices: TokenizerNotice[]): ProcessorFiles | undefined {
  // The template is kept in one place, so that a saved folder cannot hold an outdated copy which Python would prefer.
  const given = readSideFile(files, "processor_config.json", notices);
  const { chat_template: stated, ...processorConfig } = given ?? {};
  const template = stated ?? readSideFile(files, "chat_template.json", notices)?.chat_template;
  const processor = {
    preprocessorConfig: readSideFile(files, "preprocessor_config.json", notices),
    processorConfig: given && processorConfig,
    chatTemplate: tokenText(isRecord(template) ? template.default : template),
  };
  return Object.values(processor).some(Boolean) ? processor : undefined;
}

function readSide(values: JsonObject, key: string): "left" | "right" | undefined {
  const side = values[key] ?? undefined;
  if (side === undefined || side === "left" || side === "right") return side;
  throw invalidFile(CONFIG, phrase`has the ${key} ${quote(side)}. It must be "left" or "right".`);
}

// Older models have `vocab.json` and `merges.txt`, or `vocab.txt`, in place of `tokenizer.json`.
import { isRecord, notice, phrase, quote } from "@x/contracts";
import { createPipeline } from "../engine/create-pipeline.js";
import { QWEN2_PATTERN } from "../engine/patterns/split-patterns.js";
import type { Pipeline } from "../engine/pipeline.js";
import type { AddedToken } from "../tokenizer.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { readRoleTexts, type Settings, tokenText, withFlags } from "./read-settings.js";
import { splitStage } from "./stages.js";
import {
  BERT_CLASSES,
  classDefaults,
  classStem,
  isAmong,
  ROBERTA_CLASSES,
  ROLES,
  type RoleTexts,
} from "./tokenizer-classes.js";
import { invalidFile, type JsonObject, readJson, readText, type TokenizerFiles } from "./tokenizer-files.js";

/**
 * The pipeline that Python converts a folder without `tokenizer.json` into. Such files hold no splitting rules, so
 * the class decides them.
 */
export function convertVocabulary(files: TokenizerFiles, settings: Settings, notices: TokenizerNotice[]): Pipeline {
  const roles = readRoleTexts(settings.values, classDefaults(settings.config.tokenizerClass).roles);
  const stages =
    files["vocab.json"] !== undefined && files["merges.txt"] !== undefined
      ? bpeStages(files, settings, roles)
      : wordPieceStages(files, settings, roles, notices);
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
    const flags = isRecord(special) ? special : { lstrip: text === roles.mask && isAmong(stem, ROBERTA_CLASSES) };
    const listed = isRecord(settings.values.added_tokens_decoder) ? tokens.get(text) : undefined;
    tokens.set(text, { ...(listed ?? withFlags(text, { ...flags, special: true })), special: true });
  }

  const pipeline = bare.withAddedTokens([...tokens.values()]);
  const moved = settings.listedTokens.find(({ id, text }) => pipeline.tokenToId(text) !== id);
  if (!moved) return pipeline;
  throw invalidFile(
    `The added token ${quote(moved.text)}`,
    phrase`is listed with the id ${moved.id}, but the vocabulary gives it ${quote(pipeline.tokenToId(moved.text))}. Check that all the files come from one model.`,
  );
}

/** The class to assume for a vocabulary whose folder names none. Throws if there is no vocabulary. */
export function classOfVocabulary(files: TokenizerFiles): string {
  if (files["vocab.json"] !== undefined && files["merges.txt"] !== undefined) return "GPT2Tokenizer";
  if (files["vocab.txt"] !== undefined) return "BertTokenizer";
  throw new TokenizerError(
    "tokenizer-not-found",
    "There is no tokenizer.json, no vocab.json with merges.txt, and no vocab.txt. A GGUF, SentencePiece or tiktoken " +
      "file loads by its own path or URL, with loadTokenizer, fetchTokenizer or readTokenizer.",
  );
}

/** The stages of a `tokenizer.json` for `vocab.json` and `merges.txt`. */
function bpeStages(files: TokenizerFiles, { values, config }: Settings, roles: RoleTexts): JsonObject {
  const stem = checkClass(config.tokenizerClass, `GPT2 CodeGen Qwen2 ${ROBERTA_CLASSES}`, "vocab.json and merges.txt");
  const vocab = readJson(files, "vocab.json") ?? {};
  const lines = readLines(files, "merges.txt");
  const merges = lines.filter((line, at) => line !== "" && !(at === 0 && line.startsWith("#version")));
  if (vocab.Ġ === undefined || vocab["a</w>"] !== undefined) {
    throw new TokenizerError(
      "unsupported-tokenizer",
      "vocab.json is not a byte-level vocabulary like GPT-2's. Give the model's tokenizer.json.",
    );
  }
  const byteLevel = { type: "ByteLevel", add_prefix_space: values.add_prefix_space === true, trim_offsets: false };
  const stages = {
    model: { type: "BPE", vocab, merges },
    pre_tokenizer: byteLevel,
    post_processor: byteLevel,
    decoder: byteLevel,
  };
  if (stem === "Qwen2") {
    const pre_tokenizer = {
      type: "Sequence",
      pretokenizers: [splitStage(QWEN2_PATTERN), { ...byteLevel, use_regex: false }],
    };
    return { ...stages, normalizer: { type: "NFC" }, pre_tokenizer };
  }
  if (!isAmong(stem, ROBERTA_CLASSES)) return stages;
  const trim_offsets = values.trim_offsets !== false;
  const post_processor = { ...byteLevel, type: "RobertaProcessing", trim_offsets, ...framingTokens(vocab, roles) };
  return { ...stages, post_processor };
}

/** The stages of a `tokenizer.json` for `vocab.txt`. */
function wordPieceStages(
  files: TokenizerFiles,
  { values, config }: Settings,
  roles: RoleTexts,
  notices: TokenizerNotice[],
): JsonObject {
  checkClass(config.tokenizerClass, BERT_CLASSES, "vocab.txt");
  const tokens = readLines(files, "vocab.txt");
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  if (values.do_lower_case === undefined && tokens.some((token) => /^\p{Lu}\p{Ll}/u.test(token))) {
    const message = phrase`vocab.txt has capital letters, but text is lower-cased, as Python does by default. For a cased model, put "do_lower_case": false in tokenizer_config.json.`;
    notices.push(notice("assumed-setting", message));
  }
  return {
    model: {
      type: "WordPiece",
      vocab,
      unk_token: roles.unk,
      continuing_subword_prefix: "##",
      max_input_chars_per_word: 100,
    },
    normalizer: {
      type: "BertNormalizer",
      clean_text: true,
      handle_chinese_chars: values.tokenize_chinese_chars !== false,
      strip_accents: values.strip_accents ?? null,
      lowercase: values.do_lower_case !== false,
    },
    pre_tokenizer: { type: "BertPreTokenizer" },
    post_processor: { type: "BertProcessing", ...framingTokens(vocab, roles) },
    decoder: { type: "WordPiece", prefix: "##", cleanup: true },
  };
}

function readLines(files: TokenizerFiles, name: string): string[] {
  const lines = (readText(files, name) ?? "").split(/\r\n?|\n/);
  return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}

function checkClass(tokenizerClass: string | undefined, supported: string, source: string): string {
  const stem = classStem(tokenizerClass);
  if (isAmong(stem, supported)) return stem;
  throw new TokenizerError(
    "unsupported-tokenizer",
    phrase`${tokenizerClass ?? "It"} cannot be built from ${source}, only ${supported.replaceAll(" ", ", ")}. Give the model's tokenizer.json.`,
  );
}

function framingTokens(vocab: JsonObject, roles: RoleTexts): JsonObject {
  const [cls, sep] = [roles.cls, roles.sep].map((text) => {
    if (text !== undefined && Object.hasOwn(vocab, text)) return [text, vocab[text]];
    throw invalidFile("The vocabulary", `lacks ${text ?? "a token"}, which this model puts around its texts.`);
  });
  return { cls, sep };
}

import { TokenizerError } from "../tokenizer-error.js";
import type { Settings } from "./read-settings.js";
import { BERT_CLASSES, classStem, isAmong, ROBERTA_CLASSES, type RoleTexts } from "./tokenizer-classes.js";
import { invalidFile, type JsonObject, readJson, readText, type TokenizerFiles } from "./tokenizer-files.js";

const QWEN2_SPLIT: string = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

/** The stages of a `tokenizer.json` for `vocab.json` and `merges.txt`. */
export function bpeStages(files: TokenizerFiles, { values, config }: Settings, roles: RoleTexts): JsonObject {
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
    const split = { type: "Split", pattern: { Regex: QWEN2_SPLIT }, behavior: "Isolated", invert: false };
    const pre_tokenizer = { type: "Sequence", pretokenizers: [split, { ...byteLevel, use_regex: false }] };
    return { ...stages, normalizer: { type: "NFC" }, pre_tokenizer };
  }
  if (!isAmong(stem, ROBERTA_CLASSES)) return stages;
  const trim_offsets = values.trim_offsets !== false;
  const post_processor = { ...byteLevel, type: "RobertaProcessing", trim_offsets, ...framingTokens(vocab, roles) };
  return { ...stages, post_processor };
}

/** The stages of a `tokenizer.json` for `vocab.txt`. */
export function wordPieceStages(
  files: TokenizerFiles,
  { values, config }: Settings,
  roles: RoleTexts,
  warnings: string[],
): JsonObject {
  checkClass(config.tokenizerClass, BERT_CLASSES, "vocab.txt");
  const tokens = readLines(files, "vocab.txt");
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  if (values.do_lower_case === undefined && tokens.some((token) => /^\p{Lu}\p{Ll}/u.test(token))) {
    warnings.push(
      "vocab.txt has capital letters, but text is lower-cased, as Python does by default. " +
        'For a cased model, put "do_lower_case": false in tokenizer_config.json.',
    );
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
    `${tokenizerClass} cannot be built from ${source}, only ${supported.replaceAll(" ", ", ")}. ` +
      "Give the model's tokenizer.json.",
  );
}

function framingTokens(vocab: JsonObject, roles: RoleTexts): JsonObject {
  const [cls, sep] = [roles.cls, roles.sep].map((text) => {
    if (text !== undefined && Object.hasOwn(vocab, text)) return [text, vocab[text]];
    throw invalidFile("The vocabulary", `lacks ${text ?? "a token"}, which this model puts around its texts.`);
  });
  return { cls, sep };
}

// Python's `transformers` 5 takes only the vocabulary from `tokenizer.json`, and builds the stages before it anew from
// the tokenizer's class and config. Version 4 takes the file as it is, and so do we. This finds where the two differ.
import { isRecord } from "@x/contracts";
import { QWEN2_PATTERN, TEKKEN_PATTERN } from "../engine/patterns/split-patterns.js";
import { metaspaceStage, type PrependScheme, sentencePieceDecoder, splitStage } from "./stages.js";
import { classStem, isAmong } from "./tokenizer-classes.js";
import type { JsonObject } from "./tokenizer-files.js";

/** How the stages that Python builds differ from the file's. */
export interface Rebuild {
  /** The setting that causes it. */
  readonly subject: string;
  /** Completes "transformers 5 …". */
  readonly difference: string;
  /** Python's stages, if a setting in the config asks for them. The others are only its class's habit. */
  readonly stages?: JsonObject;
  /** Only a text that starts with a space gets other ids. Nearly every SentencePiece Llama is like this. */
  readonly isSlight?: boolean;
}

/** For these, version 5 ignores the class and takes the file as it is. */
const UNREBUILT_MODELS =
  "gpt_bigcode granite granitemoe jamba llava llava_next ministral mistral mistral3 mixtral olmo2 olmo3 phi3 phimoe";
const MISTRAL_MODELS = "ministral mistral mistral3 pixtral voxtral";

const SPACE_RULES: Readonly<Record<PrependScheme, string>> = {
  always: "puts a space before the text and after each special token, unless one is there",
  first: "puts a space only at the start of a text, and none after a special token",
  never: "puts no space before a text",
};

export function findRebuild(json: JsonObject, values: JsonObject, modelType: string | undefined): Rebuild | undefined {
  const splitters = stagesOf(json.pre_tokenizer, "pretokenizers");
  const isByteLevel = splitters.some(({ type }) => type === "ByteLevel");
  const pattern = splitters.map(({ pattern }) => (isRecord(pattern) ? pattern.Regex : undefined))[0];
  const mayBeMistral = modelType === undefined || isAmong(modelType, MISTRAL_MODELS);
  if (values.fix_mistral_regex === true && mayBeMistral && isByteLevel && pattern && pattern !== TEKKEN_PATTERN) {
    const pretokenizers = [splitStage(TEKKEN_PATTERN), ...splitters.slice(1)];
    const stages = { pre_tokenizer: { type: "Sequence", pretokenizers } };
    return { subject: "fix_mistral_regex", difference: "splits words by Mistral's corrected pattern", stages };
  }
  if (isAmong(modelType ?? "", UNREBUILT_MODELS) || !isRecord(json.model) || json.model.type !== "BPE")
    return undefined;

  const stem = classStem(typeof values.tokenizer_class === "string" ? values.tokenizer_class : undefined);
  if (stem === "Llama" && !isByteLevel)
    return rebuildLlama(stagesOf(json.normalizer, "normalizers"), splitters, values);
  const splitsAsClass =
    stem === "GPT2"
      ? splitters.length === 1 && splitters[0].use_regex !== false
      : stem !== "Qwen2" || (splitters.length === 2 && pattern === QWEN2_PATTERN);
  // Qwen 3.5 names Qwen2's class too, but Python knows it by its model's type.
  if (splitsAsClass || /^qwen(?:3_5|4)/.test(modelType ?? "")) return undefined;
  const how = splitters.some(({ type }) => type === "Digits") ? "without splitting digits" : "by its own pattern";
  return { subject: "tokenizer_class", difference: `splits words as the class ${stem}Tokenizer does, ${how}` };
}

/**
 * @example
 * // "<s>Hi" is  <s> ▁Hi  with the file's Prepend,  and  <s> Hi  with legacy: false
 */
function rebuildLlama(normalizers: JsonObject[], splitters: JsonObject[], values: JsonObject): Rebuild | undefined {
  const wanted = values.add_prefix_space === false ? "never" : values.legacy === true ? "always" : "first";
  const prepends = normalizers.some(({ type }) => type === "Prepend");
  const metaspace = splitters.find(({ type }) => type === "Metaspace");
  const stated = metaspace ? (metaspace.prepend_scheme ?? "always") : prepends ? "always" : "never";
  if (stated === wanted && !prepends) return undefined;

  const subject = wanted === "never" || stated === "never" ? "add_prefix_space" : "legacy";
  const stages = {
    normalizer: null,
    pre_tokenizer: metaspaceStage(wanted),
    decoder: sentencePieceDecoder(wanted !== "never"),
  };
  const isAsked = typeof values[subject] === "boolean" && stated !== wanted;
  return {
    subject,
    difference: SPACE_RULES[wanted],
    stages: isAsked ? stages : undefined,
    isSlight: stated === wanted,
  };
}

function stagesOf(stage: unknown, key: string): JsonObject[] {
  if (!isRecord(stage)) return [];
  return Array.isArray(stage[key]) ? stage[key].filter(isRecord) : [stage];
}

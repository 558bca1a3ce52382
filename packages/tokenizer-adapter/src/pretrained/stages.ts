// The stages of a `tokenizer.json`, for vocabularies that come without one.
import type { JsonObject } from "./tokenizer-files.js";

/** The split patterns of several models, as their `tokenizer.json` spells them. The engine has scanners for these. */
export const GPT2_PATTERN = "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+";
export const QWEN2_PATTERN =
  "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";
export const GPT4_PATTERN =
  "(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\\r\\n\\p{L}\\p{N}]?\\p{L}+|\\p{N}{1,3}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";
export const TEKKEN_PATTERN =
  "[^\\r\\n\\p{L}\\p{N}]?[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]*[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]+|[^\\r\\n\\p{L}\\p{N}]?[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]+[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]*|\\p{N}| ?[^\\s\\p{L}\\p{N}]+[\\r\\n/]*|\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+";

/** Spells text in GPT-2's alphabet of bytes, and splits nothing. */
export const BYTE_LEVEL: JsonObject = {
  type: "ByteLevel",
  add_prefix_space: false,
  trim_offsets: false,
  use_regex: false,
};

export function splitStage(pattern: string, behavior = "Isolated"): JsonObject {
  return { type: "Split", pattern: { Regex: pattern }, behavior, invert: false };
}

export function replaceStage(pattern: string | { readonly Regex: string }, content: string): JsonObject {
  return { type: "Replace", pattern: typeof pattern === "string" ? { String: pattern } : pattern, content };
}

export function metaspaceStage(scheme: "first" | "never"): JsonObject {
  return { type: "Metaspace", replacement: "▁", prepend_scheme: scheme, split: false };
}

export function sentencePieceDecoder(stripsPrefix: boolean): JsonObject {
  const strip = stripsPrefix ? [{ type: "Strip", content: " ", start: 1, stop: 0 }] : [];
  return { type: "Sequence", decoders: [replaceStage("▁", " "), { type: "ByteFallback" }, { type: "Fuse" }, ...strip] };
}

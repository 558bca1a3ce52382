// The stages of a `tokenizer.json`, for vocabularies that come without one.
import type { JsonObject } from "./tokenizer-files.js";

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

/** Which stretches of a text, between its special tokens, get a space before them. */
export type PrependScheme = "always" | "first" | "never";

export function metaspaceStage(scheme: PrependScheme): JsonObject {
  return { type: "Metaspace", replacement: "▁", prepend_scheme: scheme, split: false };
}

export function sentencePieceDecoder(stripsPrefix: boolean): JsonObject {
  const strip = stripsPrefix ? [{ type: "Strip", content: " ", start: 1, stop: 0 }] : [];
  return { type: "Sequence", decoders: [replaceStage("▁", " "), { type: "ByteFallback" }, { type: "Fuse" }, ...strip] };
}

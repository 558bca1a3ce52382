import { isRecord, type Phrase, phrase } from "@x/contracts";
import { TokenizerError } from "../tokenizer-error.js";

/**
 * The files of a model's folder, by name: each as text or bytes, and a JSON file also already parsed.
 * Files that say nothing about the tokenizer are ignored.
 */
export type TokenizerFiles = Readonly<Record<string, string | Uint8Array | ArrayBuffer | object | undefined>>;

export type JsonObject = Readonly<Record<string, unknown>>;

/** The bytes `start` to `end` of a file: fewer, or none, where it ends before. */
export type ReadRange = (start: number, end: number) => Promise<Uint8Array>;

/** The small files that describe a tokenizer. Any may be absent. */
export const SETTINGS_FILES: readonly string[] = [
  "tokenizer_config.json",
  "config.json",
  "special_tokens_map.json",
  "added_tokens.json",
  "chat_template.jinja",
  "chat_template.json",
  "generation_config.json",
  "preprocessor_config.json",
  "processor_config.json",
];

/** Where a model keeps a Tekken, SentencePiece or tiktoken vocabulary. */
export const FOREIGN_FILES: readonly string[] = ["tekken.json", "tokenizer.model", "spiece.model", "tiktoken.model"];

/** The sets of files that can hold the vocabulary. The first that is whole is used. */
export const VOCABULARY_FILES: readonly (readonly string[])[] = [
  ["tokenizer.json"],
  ["vocab.json", "merges.txt"],
  ["vocab.txt"],
  ...FOREIGN_FILES.map((name) => [name]),
];

/** The folder of the named chat templates, each in `NAME.jinja`. */
export const TEMPLATE_FOLDER = "additional_chat_templates";

const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|-?Infinity|NaN/g;

export function invalidFile(name: string, reason: string | Phrase, cause?: unknown): TokenizerError {
  return new TokenizerError("invalid-tokenizer", phrase`${name} ${reason}`, { cause });
}

export function joinBytes(chunks: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(chunks.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const chunk of chunks) {
    joined.set(chunk, at);
    at += chunk.length;
  }
  return joined;
}

export function readText(files: TokenizerFiles, name: string): string | undefined {
  const content = files[name];
  if (content === undefined) return undefined;
  let text: string;
  try {
    text =
      typeof content === "string"
        ? content.replace(/^\ufeff/, "")
        : new TextDecoder("utf-8", { fatal: true }).decode(content as Uint8Array);
  } catch (cause) {
    throw invalidFile(name, "is not UTF-8 text. Save it as UTF-8.", cause);
  }
  if (text.startsWith("version https://git-lfs")) {
    throw invalidFile(name, "is only a Git LFS pointer. Run `git lfs pull` in its folder.");
  }
  return text;
}

export function readJson(files: TokenizerFiles, name: string): JsonObject | undefined {
  let value: unknown = files[name];
  if (value === undefined) return undefined;
  if (typeof value === "string" || ArrayBuffer.isView(value) || value instanceof ArrayBuffer) {
    const text = readText(files, name) ?? "";
    try {
      value = JSON.parse(SETTINGS_FILES.includes(name) ? withoutNonFinite(text) : text);
    } catch (cause) {
      const reason = (cause as Error).message.replace(/[\s\p{Cc}]+/gu, " ");
      throw invalidFile(name, `is not valid JSON (${reason}). Download or save it again.`, cause);
    }
  }
  if (!isRecord(value)) throw invalidFile(name, "must hold a JSON object.");
  return value;
}

/** Python writes `Infinity` and `NaN` into config files, and JSON has neither. */
function withoutNonFinite(text: string): string {
  return text.replace(STRING_OR_NON_FINITE, (match) => (match.startsWith('"') ? match : "null"));
}

/** The largest real tokenizer files are some tens of megabytes. */
const LARGEST_FILE_BYTES = 2 ** 29;

/** Whether a file of this name stands for its folder, as `tokenizer.json` does. */
export function isFolderFile(name: string): boolean {
  return !FOREIGN_FILES.includes(name) && [...VOCABULARY_FILES.flat(), ...SETTINGS_FILES].includes(name);
}

export function checkFileSize(bytes: number): void {
  if (bytes > LARGEST_FILE_BYTES)
    throw new TokenizerError("limit-exceeded", "A tokenizer's file may have at most 512 MiB.");
}

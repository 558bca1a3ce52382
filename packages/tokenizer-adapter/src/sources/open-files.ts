// From wherever a tokenizer's files are, to the tokenizer. A disk, a server and a page's file input differ only in how
// they read a file, so each passes that in. The converters of other formats are loaded only when a file needs one.
import type { OptionNames } from "@x/contracts";
import { buildTokenizer, type CreateOptions } from "../pretrained/create-tokenizer.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import {
  FOREIGN_FILES,
  type ReadRange,
  SETTINGS_FILES,
  type TokenizerFiles,
  VOCABULARY_FILES,
} from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import type { TiktokenOptions } from "../vocabularies/tiktoken.js";

/** What `loadTokenizer`, `fetchTokenizer` and `readTokenizer` all take. */
export interface ReadOptions extends CreateOptions, TiktokenOptions {}

export const READ_OPTIONS: OptionNames<ReadOptions> = {
  followConfig: true,
  webAssembly: true,
  splitPattern: true,
  specialTokenIds: true,
};

/** The contents of a folder's file, if it has one of that name. */
export type ReadFile = (name: string) => Promise<Uint8Array | undefined>;

/** A file that is a tokenizer on its own. */
export interface LoneFile {
  readonly name: string;
  readonly readRange: ReadRange;
  readAll(): Promise<Uint8Array>;
}

/** The files of a folder that describe its tokenizer, with the first vocabulary that is whole. That comes last. */
export async function readFolder(
  read: ReadFile,
  templateFiles: readonly string[],
): Promise<Record<string, Uint8Array>> {
  async function readSome(names: readonly string[]): Promise<Record<string, Uint8Array>> {
    const contents = await Promise.all(names.map(read));
    return Object.fromEntries(contents.flatMap((content, at) => (content ? [[names[at], content]] : [])));
  }
  const settings = await readSome([...SETTINGS_FILES, ...templateFiles]);
  for (const names of VOCABULARY_FILES) {
    const vocabulary = await readSome(names);
    if (names.every((name) => name in vocabulary)) return { ...settings, ...vocabulary };
  }
  return settings;
}

export async function openFolder(
  files: Readonly<Record<string, Uint8Array>>,
  options: ReadOptions,
  notices: TokenizerNotice[],
): Promise<PretrainedTokenizer> {
  const foreign = FOREIGN_FILES.find((name) => name in files);
  return buildTokenizer(foreign ? await convert(foreign, files[foreign], files, options) : files, options, notices);
}

export async function openFile(
  file: LoneFile,
  options: ReadOptions,
  notices: TokenizerNotice[],
): Promise<PretrainedTokenizer> {
  // A GGUF file may have gigabytes, and no extension: Ollama names it by its hash.
  const mayBeGguf = !/\.(?:json|model|tiktoken)$/i.test(file.name);
  if (/\.gguf$/i.test(file.name) || (mayBeGguf && startOf(await file.readRange(0, 4)) === "GGUF")) {
    const { convertGguf } = await import("../vocabularies/gguf/convert-gguf.js");
    return buildTokenizer(await convertGguf(file.readRange, notices), options, notices);
  }
  return buildTokenizer(await convert(file.name, await file.readAll(), {}, options), options, notices);
}

/** The contents decide before the name does: Llama 2's `tokenizer.model` is SentencePiece's, and Llama 3's tiktoken's. */
async function convert(
  name: string,
  bytes: Uint8Array,
  beside: TokenizerFiles,
  options: ReadOptions,
): Promise<TokenizerFiles> {
  const start = startOf(bytes);
  if (/"(?:token_bytes|token_str|default_num_special_tokens)"\s*:/.test(start) || name === "tekken.json") {
    return (await import("../vocabularies/tekken.js")).convertTekken(bytes, beside);
  }
  if (/^\s*\{|^version https:/.test(start) || /\.json$/i.test(name)) return { ...beside, "tokenizer.json": bytes };
  if (/^\s*[\w+/]+={0,2}[ \t]+\d/.test(start) || /\.tiktoken$/i.test(name)) {
    return (await import("../vocabularies/tiktoken.js")).convertTiktoken(bytes, beside, options);
  }
  if (start.startsWith("\n") || /\.(?:model|spm)$/i.test(name)) {
    return (await import("../vocabularies/sentence-piece.js")).convertSentencePiece(bytes, beside);
  }
  throw new TokenizerError(
    "invalid-tokenizer",
    "The file is not a tokenizer.json, nor a GGUF, SentencePiece, Tekken or tiktoken file.",
  );
}

function startOf(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes.subarray(0, 1024));
}

import { readFile, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { notice, option, phrase } from "@x/contracts";
import { type ExpandedTokenizer, type ExpandOptions, expandSpecialTokens } from "../families/expand-special-tokens.js";
import type { HubOptions } from "../hub/hub-settings.js";
import { buildTokenizer, type CreateOptions } from "../pretrained/create-tokenizer.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { SETTINGS_FILES, VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { ifPresent, type ReadFiles, readFolder } from "./read-folder.js";

/** Options of `loadTokenizer`. */
export interface LoadOptions extends CreateOptions, HubOptions {}

/** Options of `initTokenizer`. */
export interface InitOptions extends LoadOptions, Omit<ExpandOptions, "env"> {}

const HUB_NAME = /^(?!.*(?:--|\.\.|\.json$))(?:\w[\w.-]*\/)?\w[\w.-]*$/;

/**
 * Loads a tokenizer from a folder, a `tokenizer.json`, or a model's name on the Hugging Face hub. It adds no token.
 *
 * @example
 * const tokenizer = await loadTokenizer("openai-community/gpt2");
 */
export async function loadTokenizer(source: string | URL, options: LoadOptions = {}): Promise<PretrainedTokenizer> {
  const name = source instanceof URL ? fileURLToPath(source) : source;
  if (typeof name !== "string" || name === "") {
    throw new TokenizerError("invalid-option", "Give a folder, a tokenizer.json or a model's name on the hub.");
  }
  try {
    const { files, paths, notices } = await findFiles(name, options);
    return { ...buildTokenizer(files, options, notices), sourceFiles: paths };
  } catch (cause) {
    const isFileError = cause instanceof Error && "syscall" in cause;
    if (!(cause instanceof TokenizerError || isFileError)) throw cause;
    const code = cause instanceof TokenizerError ? cause.code : "file-access";
    throw new TokenizerError(code, phrase`${name}: ${cause instanceof TokenizerError ? cause.phrase : cause.message}`, {
      cause,
    });
  }
}

/**
 * `loadTokenizer`, then `expandSpecialTokens` with the process's `EOS_TOKEN`, `BOS_TOKEN`, `UNK_TOKEN` and `PAD_TOKEN`.
 *
 * @example
 * const { tokenizer, embeddingMustGrow } = await initTokenizer("meta-llama/Llama-2-7b-hf");
 */
export async function initTokenizer(source: string | URL, options: InitOptions = {}): Promise<ExpandedTokenizer> {
  return expandSpecialTokens(await loadTokenizer(source, options), { ...options, env: options.env ?? process.env });
}

async function findFiles(name: string, options: HubOptions): Promise<ReadFiles & { notices: TokenizerNotice[] }> {
  const found = await ifPresent(stat(name));
  if (found) {
    const notices =
      options.revision === undefined
        ? []
        : [notice("ignored-setting", phrase`${name} is on this disk, so ${option("revision")} is ignored.`)];
    return { ...(found.isDirectory() ? await readFolder(name) : await readFromFile(name)), notices };
  }
  if (!HUB_NAME.test(name)) {
    throw new TokenizerError(
      "tokenizer-not-found",
      "There is no such folder or file. Give a path, or a hub name such as openai-community/gpt2.",
    );
  }
  // Loaded only now, so that a local tokenizer does not wait for an HTTP client.
  const { findSnapshot } = await import("../hub/find-snapshot.js");
  const { folder, notices } = await findSnapshot(name, options);
  return { ...(await readFolder(folder)), notices };
}

/** A file with one of the usual names stands for its folder. Any other is a `tokenizer.json` on its own. */
async function readFromFile(path: string): Promise<ReadFiles> {
  if ([...VOCABULARY_FILES.flat(), ...SETTINGS_FILES].includes(basename(path))) return readFolder(dirname(path));
  return { files: { "tokenizer.json": await readFile(path) }, paths: { "tokenizer.json": resolve(path) } };
}

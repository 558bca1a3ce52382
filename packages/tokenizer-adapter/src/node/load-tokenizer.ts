// Loads a tokenizer in Node. A model on the hub is first brought into the cache, and then read like any other path.
import { open, readdir, readFile, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { notice, type OptionNames, option, optionChecks, phrase, pickOptions } from "@x/contracts";
import { type ExpandedTokenizer, type ExpandOptions, expandSpecialTokens } from "../families/expand-special-tokens.js";
import { checkRevision, parseHubModel } from "../hub/hub-names.js";
import { type HubOptions, readHubSettings } from "../hub/hub-settings.js";
import { templateName } from "../pretrained/chat-templates.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { checkFileSize, isFolderFile, TEMPLATE_FOLDER } from "../pretrained/tokenizer-files.js";
import type { FetchOptions } from "../sources/fetch-tokenizer.js";
import { type LoneFile, openFile, openFolder, type ReadOptions, readFolder } from "../sources/open-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { ifPresent, onDisk } from "./disk.js";

/** Options of `loadTokenizer`. */
export interface LoadOptions extends ReadOptions, HubOptions {}

/** Options of `initTokenizer`. */
export interface InitOptions extends LoadOptions, Omit<ExpandOptions, "env"> {}

const LOAD_OPTIONS: OptionNames<LoadOptions> = {
  followConfig: true,
  webAssembly: true,
  splitPattern: true,
  specialTokenIds: true,
  revision: true,
  token: true,
  cacheFolder: true,
  offline: true,
  signal: true,
  env: true,
};

/**
 * Loads a tokenizer from a model's folder, from a `tokenizer.json`, GGUF, SentencePiece or tiktoken file, from a URL,
 * or by a name on the Hugging Face hub: `OWNER/MODEL` or `OWNER/MODEL/FILE.gguf`. It adds no token.
 *
 * @example
 * const tokenizer = await loadTokenizer("openai-community/gpt2");
 */
export async function loadTokenizer(source: string | URL, options: LoadOptions = {}): Promise<PretrainedTokenizer> {
  optionChecks(TokenizerError).known(options, LOAD_OPTIONS);
  const name = source instanceof URL ? (source.protocol === "file:" ? fileURLToPath(source) : source.href) : source;
  if (typeof name !== "string" || name === "") {
    throw new TokenizerError("invalid-option", "Give a folder, a tokenizer's file or a model's name on the hub.");
  }
  const isUrl = /^https?:\/\//i.test(name);
  const notices: TokenizerNotice[] = [];
  if (!isUrl && (await onDisk(name, () => ifPresent(stat(name))))) {
    if (options.revision !== undefined) {
      notices.push(notice("ignored-setting", phrase`${name} is on this disk, so ${option("revision")} is ignored.`));
    }
    return onDisk(name, () => loadPath(name, options, notices));
  }

  const settings = await readHubSettings(options);
  const model = parseHubModel(name, settings.endpoint);
  if (model) {
    const { downloadModel } = await import("../hub/download-model.js");
    const revision = checkRevision(model.revision ?? settings.revision);
    return onDisk(name, async () =>
      loadPath(await downloadModel(model, { ...settings, revision }, notices), options, notices),
    );
  }
  if (isUrl) {
    const [{ createSend }, { FETCH_OPTIONS, fetchTokenizer }] = await Promise.all([
      import("../hub/node-client.js"),
      import("../sources/fetch-tokenizer.js"),
    ]);
    const fetch = createSend(settings) as unknown as typeof globalThis.fetch;
    return fetchTokenizer(name, {
      ...pickOptions<FetchOptions>(options, FETCH_OPTIONS),
      endpoint: settings.endpoint,
      fetch,
    });
  }
  const message = phrase`${name}: There is no such folder or file. Give a path, or a hub name such as openai-community/gpt2.`;
  throw new TokenizerError("tokenizer-not-found", message);
}

const INIT_OPTIONS: OptionNames<InitOptions> = { ...LOAD_OPTIONS, specialTokens: true, keepVocabulary: true };

/**
 * `loadTokenizer`, then `expandSpecialTokens` with the process's `EOS_TOKEN`, `BOS_TOKEN`, `UNK_TOKEN` and `PAD_TOKEN`.
 *
 * @example
 * const { tokenizer, embeddingMustGrow } = await initTokenizer("meta-llama/Llama-2-7b-hf");
 */
export async function initTokenizer(source: string | URL, options: InitOptions = {}): Promise<ExpandedTokenizer> {
  optionChecks(TokenizerError).known(options, INIT_OPTIONS);
  const { specialTokens, keepVocabulary, ...loading } = options;
  return expandSpecialTokens(await loadTokenizer(source, loading), {
    specialTokens,
    keepVocabulary,
    env: options.env ?? process.env,
  });
}

async function loadPath(path: string, options: ReadOptions, notices: TokenizerNotice[]): Promise<PretrainedTokenizer> {
  const found = await ifPresent(stat(path));
  if (found && !found.isDirectory() && !isFolderFile(basename(path))) {
    const file = found.isFile() ? fileOnDisk(path, found.size) : fileInMemory(path, await readFile(path));
    return { ...(await openFile(file, options, notices)), sourceFiles: { [file.name]: resolve(path) } };
  }
  const folder = found && !found.isDirectory() ? dirname(path) : path;
  const templates = (await ifPresent(readdir(join(folder, TEMPLATE_FOLDER)))) ?? [];
  const templateFiles = templates.map((name) => `${TEMPLATE_FOLDER}/${name}`).filter(templateName);
  const files = await readFolder((name) => ifPresent(readFile(join(folder, name))), templateFiles);
  const sourceFiles = Object.fromEntries(Object.keys(files).map((name) => [name, resolve(folder, name)]));
  return { ...(await openFolder(files, options, notices)), sourceFiles };
}

function fileOnDisk(path: string, size: number): LoneFile {
  async function readRange(start: number, end: number): Promise<Uint8Array> {
    const file = await open(path);
    const { buffer, bytesRead } = await file
      .read(new Uint8Array(end - start), 0, end - start, start)
      .finally(() => file.close());
    return buffer.subarray(0, bytesRead);
  }
  async function readAll(): Promise<Uint8Array> {
    checkFileSize(size);
    return readFile(path);
  }
  return { name: basename(path), readRange, readAll };
}

/** A pipe can be read only once. */
function fileInMemory(path: string, bytes: Uint8Array): LoneFile {
  return {
    name: basename(path),
    readRange: async (start, end) => bytes.subarray(start, end),
    readAll: async () => bytes,
  };
}

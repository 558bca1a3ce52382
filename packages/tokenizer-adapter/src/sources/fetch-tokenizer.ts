// Loads a tokenizer over HTTP, in any runtime: a model on the hub, a folder on any server, or one file.
import { type OptionNames, phrase } from "@x/contracts";
import {
  checkRevision,
  checkToken,
  filePath,
  type HubModel,
  isCommit,
  PUBLIC_HUB,
  parseHubModel,
} from "../hub/hub-names.js";
import { readModel, templatesPath } from "../hub/read-model.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { isFolderFile, TEMPLATE_FOLDER } from "../pretrained/tokenizer-files.js";
import { check, naming, TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { createFetchClient, type FetchedFile, type FileRequest, type RequestOptions } from "./fetch-client.js";
import { type LoneFile, openFile, openFolder, type ReadOptions, readFolder } from "./open-files.js";

/** Options of `fetchTokenizer`. */
export interface FetchOptions extends ReadOptions, RequestOptions {
  /** A branch, a tag or a full commit hash. Default: `main`. */
  readonly revision?: string;
  /** An access token, for gated and private models. It goes to the hub alone. */
  readonly token?: string;
  /** The hub's address. Default: `https://huggingface.co`. */
  readonly endpoint?: string;
}

const CONFIG = "tokenizer_config.json";

const WITH_LOGIN = /^https?:\/\/[^/?#]*@/i;

export const FETCH_OPTIONS: OptionNames<FetchOptions> = {
  revision: true,
  token: true,
  endpoint: true,
  followConfig: true,
  webAssembly: true,
  splitPattern: true,
  specialTokenIds: true,
  fetch: true,
  signal: true,
  onProgress: true,
  cache: true,
};

/**
 * Loads a tokenizer with `fetch` alone, as browsers and edge runtimes must. The source is a model's name on the hub,
 * `OWNER/MODEL/FILE.gguf`, or the URL of a model's folder or of one file. In a page, a URL may start with `/` or `./`.
 *
 * @example
 * const tokenizer = await fetchTokenizer("Qwen/Qwen3-8B", { signal, onProgress });
 */
export async function fetchTokenizer(source: string | URL, options: FetchOptions = {}): Promise<PretrainedTokenizer> {
  check.known(options, FETCH_OPTIONS);
  const name = source instanceof URL ? source.href : check.text("source", source);
  const endpoint = check.text("endpoint", options.endpoint ?? PUBLIC_HUB).replace(/\/+$/, "");
  // `fetch` would refuse such an address too, with a message that quotes it.
  if ([name, endpoint].some((address) => WITH_LOGIN.test(address)))
    throw new TokenizerError(
      "invalid-option",
      "An address must have no user or password. Give an access token instead.",
    );
  const model = parseHubModel(name, endpoint);
  // A query may hold a signature, which has no place in a message.
  const tokenizer = await naming(name.replace(/\?.*/, ""), () =>
    model ? fetchModel(model, toUrl(endpoint), options) : fetchUrl(toUrl(name), options),
  );
  options.signal?.throwIfAborted();
  return tokenizer;
}

function toUrl(address: string): URL {
  const base = /^\.{0,2}\//.test(address) ? globalThis.location?.href : undefined;
  try {
    return new URL(address, base);
  } catch (cause) {
    const message = "Give a URL, or a name on the hub such as openai-community/gpt2.";
    throw new TokenizerError("invalid-option", message, { cause });
  }
}

async function fetchModel(
  { model, file, revision: named }: HubModel,
  endpoint: URL,
  options: FetchOptions,
): Promise<PretrainedTokenizer> {
  const notices: TokenizerNotice[] = [];
  let revision = checkRevision(named ?? options.revision ?? "main");
  const get = await createFetchClient(
    options,
    { revision, token: checkToken(options.token?.trim() || undefined) },
    notices,
  );
  const urlOf = (path: string): string => `${endpoint.href.replace(/\/$/, "")}/${path}`;

  // The first answer names the commit, and the other files come from that one, even if the branch moves meanwhile.
  async function getFile(name: string, range?: FileRequest["range"]): Promise<FetchedFile> {
    const fetched = await get({
      url: urlOf(filePath(model, revision, name)),
      file: name,
      range,
      isPinned: isCommit(revision),
    });
    if (fetched.commit && isCommit(fetched.commit)) revision = fetched.commit;
    return fetched;
  }
  if (file !== undefined)
    return openFile(
      remoteFile(file, (range) => getFile(file, range)),
      options,
      notices,
    );

  const config = await getFile(CONFIG);
  const listing = get({
    url: urlOf(templatesPath(model, revision)),
    file: TEMPLATE_FOLDER,
    isPinned: isCommit(revision),
  });
  const read = async (name: string): Promise<Uint8Array | undefined> =>
    (name === CONFIG ? config : await getFile(name)).content;
  const files = await readModel(
    read,
    listing.then(({ content }) => content),
    notices,
  );
  return openFolder(files, options, notices);
}

async function fetchUrl(url: URL, options: FetchOptions): Promise<PretrainedTokenizer> {
  const notices: TokenizerNotice[] = [];
  const get = await createFetchClient(options, undefined, notices);
  const name = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
  const file = remoteFile(name, (range) => get({ url: url.href, file: name, range }));
  const namesFile = /\.(?:json|gguf|model|spm|tiktoken)$/i.test(name) || !url.pathname.startsWith("/");
  if (!isFolderFile(name) && name !== "") {
    // `/models/qwen3-0.6b` may be a folder or a file, and only the server knows.
    if (namesFile || (await get({ url: url.href, file: name, range: [0, 4] })).content)
      return openFile(file, options, notices);
  }
  const folder = isFolderFile(name) || name === "" ? "./" : `./${name}/`;
  const read = async (file: string): Promise<Uint8Array | undefined> =>
    (await get({ url: new URL(folder + file + url.search, url).href, file })).content;
  return openFolder(await readFolder(read, []), options, notices);
}

function remoteFile(name: string, get: (range?: FileRequest["range"]) => Promise<FetchedFile>): LoneFile {
  async function read(range?: FileRequest["range"]): Promise<Uint8Array> {
    const { content, status } = await get(range);
    if (content) return content;
    const answer = status < 300 ? "a web page" : `HTTP ${status}`;
    throw new TokenizerError("tokenizer-not-found", phrase`The server answers with ${answer} in place of the file.`, {
      status,
    });
  }
  return { name, readRange: (start, end) => read([start, end]), readAll: () => read() };
}

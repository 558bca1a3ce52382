// The files of a dataset on the hub, all from one commit, through Python's cache. Which of them make up a split is the
// caller's business.
import { readFile } from "node:fs/promises";
import { notice, type OptionNames, optionChecks, phrase, quote } from "@x/contracts";
import { ifPresent, onDisk, writeWhole } from "../node/disk.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { filePath, isCommit, isInnerPath, isRepositoryName, readListing } from "./hub-names.js";
import { type HubOptions, type HubSettings, readHubSettings } from "./hub-settings.js";
import { RepositoryCache } from "./repository-cache.js";
import { mayUseCopy, type Reply, readBody, request } from "./requests.js";

/** A dataset on the hub, at one commit. */
export interface HubDataset {
  readonly commit: string;
  readonly notices: readonly TokenizerNotice[];
  /** Every file, with its size in bytes. */
  list(): Promise<{ path: string; size?: number }[]>;
  isCached(path: string): boolean;
  /** Brings files into the cache, unless they are there, and gives their paths on this disk. */
  download(paths: readonly string[]): Promise<string[]>;
}

const LISTING = "files.json";
const PARALLEL_DOWNLOADS = 4;

const HUB_OPTIONS: OptionNames<HubOptions> = {
  revision: true,
  token: true,
  cacheFolder: true,
  offline: true,
  signal: true,
  env: true,
};

/**
 * Finds the commit that a dataset's revision stands for. It takes the variables and the cache that `loadTokenizer` does.
 *
 * @example
 * const [card] = await (await openHubDataset("openai/gsm8k")).download(["README.md"]);
 */
export async function openHubDataset(name: string, options: HubOptions = {}): Promise<HubDataset> {
  optionChecks(TokenizerError).known(options, HUB_OPTIONS);
  if (typeof name !== "string" || !isRepositoryName(name)) {
    throw new TokenizerError("invalid-option", phrase`${quote(name)} is no dataset's name. Give it as OWNER/NAME.`);
  }
  const settings = await readHubSettings(options);
  const cache = new RepositoryCache(settings.cacheFolder, "dataset", name);
  const notices: TokenizerNotice[] = [];
  const commit = await onDisk(name, () => findCommit(name, settings, cache, notices));

  async function list(): Promise<{ path: string; size?: number }[]> {
    const path = cache.ownPathOf(commit, LISTING);
    const stored = await ifPresent(readFile(path));
    if (stored) return readListing(stored);
    // What Python has cached may be only some of a split's files, so it cannot stand in for the list.
    const files = await listFiles(settings, name, commit);
    await writeWhole(path, JSON.stringify(files)).catch(() => undefined);
    return files;
  }

  async function downloadOne(path: string, signal: AbortSignal): Promise<void> {
    const { chunks, etag, cancel } = await ask(
      { ...settings, signal },
      filePath(`datasets/${name}`, commit, path),
      path,
    );
    if (!chunks)
      throw new TokenizerError("dataset-not-found", phrase`There is no file ${quote(path)}.`, { status: 404 });
    // The body stays unread if another commit has the same file.
    await cache.storeFile(commit, path, chunks, etag).finally(cancel);
  }

  async function download(paths: readonly string[]): Promise<string[]> {
    const stray = paths.find((path) => !isInnerPath(path));
    if (stray !== undefined)
      throw new TokenizerError("invalid-option", phrase`${quote(stray)} is no path in a dataset.`);
    const waiting = paths.filter((path) => !cache.has(commit, path));
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, settings.signal ?? []].flat());
    async function takeTurns(): Promise<void> {
      for (let path = waiting.shift(); path !== undefined; path = waiting.shift()) await downloadOne(path, signal);
    }
    await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, takeTurns)).catch((error: unknown) => {
      stop.abort();
      throw error;
    });
    return paths.map((path) => cache.pathOf(commit, path));
  }

  return {
    commit,
    notices,
    list: () => onDisk(name, list),
    isCached: (path) => isInnerPath(path) && cache.has(commit, path) === true,
    download: (paths) => onDisk(name, () => download(paths)),
  };
}

/** `wanted` is what the cache lacks, for the message when we are offline. */
async function ask(settings: HubSettings, path: string, wanted: string, isPatient = true): Promise<Reply> {
  if (settings.offline) {
    const message = phrase`The cache at ${settings.cacheFolder} lacks ${wanted}. Read the dataset once online, without HF_HUB_OFFLINE.`;
    throw new TokenizerError("dataset-not-found", message);
  }
  const client = (await import("./node-client.js")).createHubClient(settings, "dataset", isPatient);
  return request(`${settings.endpoint}/${path}`, client);
}

async function findCommit(
  name: string,
  settings: HubSettings,
  cache: RepositoryCache,
  notices: TokenizerNotice[],
): Promise<string> {
  const { revision } = settings;
  const cached = await cache.commitOf(revision);
  if (cached && (settings.offline || isCommit(revision))) return cached;
  try {
    const path = `api/datasets/${name}/revision/${encodeURIComponent(revision)}?expand=sha`;
    const content = await readBody(await ask(settings, path, `the revision ${revision}`, !cached));
    const commit = /"sha"\s*:\s*"([0-9a-f]{40})"/.exec(new TextDecoder().decode(content))?.[1];
    if (!commit) {
      throw new TokenizerError("dataset-not-found", phrase`The hub has no such dataset at the revision ${revision}.`);
    }
    await cache.storeRevision(revision, commit);
    return commit;
  } catch (error) {
    if (!cached || !mayUseCopy(error)) throw error;
    notices.push(notice("cached-copy", phrase`${name} comes from the cache, and may be out of date. ${error.phrase}`));
    return cached;
  }
}

/** The list comes in pages, each with a `Link` to the next. Only its cursor is taken, since a mirror may name the hub. */
async function listFiles(
  settings: HubSettings,
  name: string,
  commit: string,
): Promise<{ path: string; size?: number }[]> {
  const pages: { path: string; size?: number }[][] = [];
  const asked = new Set<string>();
  for (let query: string | undefined = "?recursive=true"; query !== undefined; ) {
    const reply = await ask(settings, `api/datasets/${name}/tree/${commit}${query}`, "the list of its files");
    const content = await readBody(reply);
    if (!content || asked.has(query)) throw new TokenizerError("hub-unreachable", "The hub does not list its files.");
    asked.add(query);
    pages.push(readListing(content));
    query = /<[^?>]*(\?[^>]*)>\s*;\s*rel="?next/.exec(reply.headers.get("link") ?? "")?.[1];
  }
  return pages.flat();
}

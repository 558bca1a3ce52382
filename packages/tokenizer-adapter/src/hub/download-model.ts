// Brings a model's tokenizer files into Python's cache, all from one commit, and says where they are. If the hub cannot
// be asked, or will not answer, a copy in the cache serves.
import { existsSync, readFileSync } from "node:fs";
import { notice, option, phrase } from "@x/contracts";
import { writeWhole } from "../node/disk.js";
import { TEMPLATE_FOLDER, VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { filePath, type HubModel, isCommit } from "./hub-names.js";
import type { HubSettings } from "./hub-settings.js";
import { readModel, templatesPath } from "./read-model.js";
import { RepositoryCache } from "./repository-cache.js";
import { type ByteRange, mayUseCopy, type Reply, readBody, request } from "./requests.js";

const CONFIG = "tokenizer_config.json";
/** Says that every file was asked for, so that what a snapshot lacks, the model lacks too. */
const WHOLE_MARK = "tokenizer-is-whole";

/** Asks the hub for a path under its address. */
type Ask = (path: string, range?: ByteRange, method?: string) => Promise<Reply>;

/** The path of the model's folder in the cache, or of its one file. */
export async function downloadModel(
  source: HubModel,
  settings: HubSettings,
  notices: TokenizerNotice[],
): Promise<string> {
  const { revision, cacheFolder } = settings;
  const cache = new RepositoryCache(cacheFolder, "model", source.model);
  const cachedCommit = await cache.commitOf(revision);
  const copy = cachedCommit && findCopy(source, cache, cachedCommit);
  if (!settings.offline) {
    // Loaded only now, so that a cached tokenizer does not wait for an HTTP client.
    const client = (await import("./node-client.js")).createHubClient(settings, "model", !copy);
    const ask: Ask = (path, range, method) => request(`${settings.endpoint}/${path}`, client, range, method);
    try {
      const commit = await findCommit(ask, source, revision);
      await download(source, commit, { ask, cache, notices });
      await cache.storeRevision(revision, commit);
      return findCopy(source, cache, commit) ?? cache.pathOf(commit);
    } catch (error) {
      if (!copy || !mayUseCopy(error)) throw error;
      notices.push(
        notice("cached-copy", phrase`${source.model} comes from the cache, and may be out of date. ${error.phrase}`),
      );
    }
  }
  if (!copy) {
    const message = phrase`There is no such folder, and the cache at ${cacheFolder} lacks the revision ${revision}. Load it once online, without HF_HUB_OFFLINE or ${option("offline")}.`;
    throw new TokenizerError("tokenizer-not-found", message);
  }
  if (source.file === undefined) warnOfUnaskedFiles(cache, cachedCommit, notices);
  return copy;
}

function findCopy({ file }: HubModel, cache: RepositoryCache, commit: string): string | undefined {
  if (file !== undefined) return [cache.pathOf(commit, file), cache.ownPathOf(commit, file)].find(existsSync);
  const hasVocabulary = VOCABULARY_FILES.some((files) => files.every((name) => cache.has(commit, name)));
  // ByT5 is whole without a vocabulary.
  return hasVocabulary || configHolds(cache, commit, '"ByT5Tokenizer"') ? cache.pathOf(commit) : undefined;
}

function configHolds(cache: RepositoryCache, commit: string, text: string): boolean {
  return cache.has(commit, CONFIG) === true && readFileSync(cache.pathOf(commit, CONFIG), "utf8").includes(text);
}

/** Another program may have cached `tokenizer.json` alone. */
function warnOfUnaskedFiles(cache: RepositoryCache, commit: string, notices: TokenizerNotice[]): void {
  if (existsSync(cache.ownPathOf(commit, WHOLE_MARK))) return;
  const needed = configHolds(cache, commit, '"chat_template"') ? [] : [CONFIG, "chat_template.jinja"];
  const unasked = needed.filter((file) => cache.has(commit, file) === undefined);
  if (unasked.length === 0) return;
  const message = phrase`The cache lacks ${unasked.join(" and ")}, so the model's chat template or special tokens may be missing. Load it once online.`;
  notices.push(notice("missing-file", message, { subject: unasked[0] }));
}

/** The hub names the commit in its answer about any file; a mirror may do so only for a file that exists. */
async function findCommit(ask: Ask, { model, file }: HubModel, revision: string): Promise<string> {
  if (isCommit(revision)) return revision;
  for (const name of file === undefined ? [CONFIG, ...VOCABULARY_FILES.map(([first]) => first)] : [file]) {
    const { commit, chunks } = await ask(filePath(model, revision, name), undefined, "HEAD");
    if (commit && isCommit(commit)) return commit;
    if (chunks) throw new TokenizerError("hub-unreachable", "The server names no commit. Check HF_ENDPOINT.");
  }
  throw notFound(revision);
}

function notFound(revision: string): TokenizerError {
  const message = phrase`There is no such path, and the hub has no tokenizer of that name at the revision ${revision}.`;
  return new TokenizerError("tokenizer-not-found", message, { status: 404 });
}

async function download(
  { model, file }: HubModel,
  commit: string,
  { ask, cache, notices }: { ask: Ask; cache: RepositoryCache; notices: TokenizerNotice[] },
): Promise<void> {
  /** `name` is that under which an absence is remembered. */
  async function get(path: string, name: string): Promise<{ content?: Uint8Array; etag?: string }> {
    if (cache.has(commit, name) === false) return {};
    const reply = await ask(path);
    if (reply.isKnownAbsent) await cache.storeAbsence(commit, name);
    return { content: await readBody(reply), etag: reply.etag };
  }
  async function read(name: string): Promise<Uint8Array | undefined> {
    if (cache.has(commit, name)) return readFileSync(cache.pathOf(commit, name));
    const { content, etag } = await get(filePath(model, commit, name), name);
    if (content) await cache.storeFile(commit, name, content, etag);
    return content;
  }

  if (file === undefined) {
    // The vocabulary is read last, so a download that broke off is never taken for a whole one.
    const listing = get(templatesPath(model, commit), TEMPLATE_FOLDER).then(({ content }) => content);
    await readModel(read, listing, notices);
    const mark = cache.ownPathOf(commit, WHOLE_MARK);
    if (!existsSync(mark)) await writeWhole(mark, "").catch(() => undefined);
  } else if (!/\.gguf$/i.test(file)) {
    if (!(await read(file))) throw notFound(commit);
  } else if (!findCopy({ model, file }, cache, commit)) {
    const { readGgufHeader } = await import("../vocabularies/gguf/read-header.js");
    const { bytes } = await readGgufHeader(async (start, end) => {
      const content = await readBody(await ask(filePath(model, commit, file), [start, end]));
      if (!content) throw notFound(commit);
      return content;
    });
    await writeWhole(cache.ownPathOf(commit, file), bytes);
  }
}

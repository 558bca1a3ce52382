// Brings a model's tokenizer files into Python's cache, all from one commit, and says where they are. If the hub cannot
// be asked, or will not answer, a copy in the cache serves.
import { existsSync, readFileSync } from "node:fs";
import { isProblem, notice, option, phrase } from "@x/contracts";
import { writeWhole } from "../node/disk.js";
import { SETTINGS_FILES, TEMPLATE_FOLDER, VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import type { HubClient } from "./hub-client.js";
import { filePath, type HubModel, isCommit, listedTemplates, unlistedTemplates } from "./hub-names.js";
import type { HubSettings } from "./hub-settings.js";
import { RepositoryCache } from "./repository-cache.js";
import { mayUseCopy, readBody } from "./requests.js";

const CONFIG = "tokenizer_config.json";
/** Says that every file was asked for, so that what a snapshot lacks, the model lacks too. */
const WHOLE_MARK = "tokenizer-is-whole";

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
    const hub = (await import("./hub-client.js")).createHubClient(settings, "model", !copy);
    try {
      const commit = await findCommit(hub, source, revision);
      await new Download(hub, cache, source.model, commit).run(source.file, notices);
      await cache.storeRevision(revision, commit);
      return findCopy(source, cache, commit) ?? cache.pathOf(commit);
    } catch (error) {
      if (!copy || !mayUseCopy(error)) throw error;
      notices.push(
        notice("cached-copy", phrase`${source.model} comes from the cache, and may be out of date. ${error.phrase}`),
      );
    } finally {
      await hub.close();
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
async function findCommit(hub: HubClient, { model, file }: HubModel, revision: string): Promise<string> {
  if (isCommit(revision)) return revision;
  for (const name of file === undefined ? [CONFIG, ...VOCABULARY_FILES.map(([first]) => first)] : [file]) {
    const { commit, content } = await hub.head(filePath(model, revision, name));
    if (commit && isCommit(commit)) return commit;
    if (content) throw new TokenizerError("hub-unreachable", "The server names no commit. Check HF_ENDPOINT.");
  }
  throw notFound(revision);
}

function notFound(revision: string): TokenizerError {
  const message = phrase`There is no such path, and the hub has no tokenizer of that name at the revision ${revision}.`;
  return new TokenizerError("tokenizer-not-found", message, { status: 404 });
}

class Download {
  constructor(
    private readonly hub: HubClient,
    private readonly cache: RepositoryCache,
    private readonly model: string,
    private readonly commit: string,
  ) {}

  async run(file: string | undefined, notices: TokenizerNotice[]): Promise<void> {
    if (file === undefined) await this.folder(notices);
    else if (/\.gguf$/i.test(file)) await this.ggufHeader(file);
    else if (!(await this.files([file]))) throw notFound(this.commit);
  }

  /** The vocabulary comes last, so that a broken-off download is never taken for a whole one. */
  private async folder(notices: TokenizerNotice[]): Promise<void> {
    await this.files(SETTINGS_FILES);
    await this.files(await this.templates(notices));
    for (const files of VOCABULARY_FILES) if (await this.files(files)) break;
    const mark = this.cache.ownPathOf(this.commit, WHOLE_MARK);
    if (!existsSync(mark)) await writeWhole(mark, "").catch(() => undefined);
  }

  /** Whether the model has them all. */
  private async files(names: readonly string[]): Promise<boolean> {
    const { hub, cache, model, commit } = this;
    const downloads = names
      .filter((file) => cache.has(commit, file) === undefined)
      .map(async (file) => {
        const { isKnownAbsent } = await hub.get(filePath(model, commit, file), async (answer, etag) =>
          cache.storeFile(commit, file, await readBody(answer), etag),
        );
        if (isKnownAbsent) await cache.storeAbsence(commit, file);
      });
    for (const result of await Promise.allSettled(downloads)) if (result.status === "rejected") throw result.reason;
    return names.every((file) => cache.has(commit, file));
  }

  /** Few models have named templates, so a listing that fails need not stop the rest. */
  private async templates(notices: TokenizerNotice[]): Promise<string[]> {
    const { hub, cache, model, commit } = this;
    if (cache.has(commit, TEMPLATE_FOLDER) === false) return [];
    try {
      const { content, isKnownAbsent } = await hub.get(
        `api/models/${model}/tree/${commit}/${TEMPLATE_FOLDER}`,
        (answer) => readBody(answer),
      );
      if (isKnownAbsent) await cache.storeAbsence(commit, TEMPLATE_FOLDER);
      return listedTemplates(content);
    } catch (error) {
      if (!isProblem(error)) throw error;
      notices.push(unlistedTemplates(error));
      return [];
    }
  }

  private async ggufHeader(file: string): Promise<void> {
    const { hub, cache, model, commit } = this;
    if (findCopy({ model, file }, cache, commit)) return;
    const { readGgufHeader } = await import("../vocabularies/gguf/read-header.js");
    const { bytes } = await readGgufHeader(async (start, end) => {
      const headers = { range: `bytes=${start}-${end - 1}` };
      const { content } = await hub.get(
        filePath(model, commit, file),
        (answer) => readBody(answer, [start, end]),
        headers,
      );
      if (!content && start === 0) throw notFound(commit);
      return content ?? new Uint8Array();
    });
    await writeWhole(cache.ownPathOf(commit, file), bytes);
  }
}

import { templateName } from "../pretrained/chat-templates.js";
import { SETTINGS_FILES, TEMPLATE_FOLDER, VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";
import { TokenizerError } from "../tokenizer-error.js";
import { createHubClient, type HubClient } from "./hub-client.js";
import type { HubSettings } from "./hub-settings.js";
import { isCommit, type ModelCache } from "./model-cache.js";

/** Brings the cache up to date with the model's tokenizer files, all from one commit, and returns that commit. */
export async function downloadSnapshot(model: string, cache: ModelCache, settings: HubSettings): Promise<string> {
  const hub = createHubClient(settings);
  try {
    const commit = await findCommit(hub, model, settings.revision);

    async function download(file: string): Promise<boolean> {
      const known = cache.has(commit, file);
      if (known !== undefined) return known;
      const path = `${model}/resolve/${commit}/${file.split("/").map(encodeURIComponent).join("/")}`;
      const { content, etag, isKnownAbsent } = await hub.ask("GET", path);
      if (content) await cache.storeFile(commit, file, content, etag);
      else if (isKnownAbsent) await cache.storeAbsence(commit, file);
      return content !== undefined;
    }

    async function downloadAll(files: readonly string[]): Promise<boolean> {
      const results = await Promise.allSettled(files.map(download));
      for (const result of results) if (result.status === "rejected") throw result.reason;
      return files.every((file) => cache.has(commit, file));
    }

    // The vocabulary and then the revision come last, so that a broken-off download is never taken for a whole one.
    await downloadAll(SETTINGS_FILES);
    await downloadAll(await listTemplates(hub, cache, model, commit));
    for (const files of VOCABULARY_FILES) if (await downloadAll(files)) break;
    await cache.storeRevision(settings.revision, commit);
    return commit;
  } finally {
    await hub.close();
  }
}

/** The hub names the commit in its answer about any file; a mirror may do so only for a file that exists. */
async function findCommit(hub: HubClient, model: string, revision: string): Promise<string> {
  if (isCommit(revision)) return revision;
  for (const file of ["tokenizer_config.json", ...VOCABULARY_FILES.map(([first]) => first)]) {
    const { commit, content } = await hub.ask("HEAD", `${model}/resolve/${encodeURIComponent(revision)}/${file}`);
    if (commit && isCommit(commit)) return commit;
    if (content) throw new TokenizerError("hub-unreachable", "The server names no commit. Check HF_ENDPOINT.");
  }
  throw new TokenizerError(
    "tokenizer-not-found",
    `There is no such folder, and the hub has no tokenizer of that name at the revision ${revision}.`,
  );
}

async function listTemplates(hub: HubClient, cache: ModelCache, model: string, commit: string): Promise<string[]> {
  if (cache.has(commit, TEMPLATE_FOLDER) === false) return [];
  const { content, isKnownAbsent } = await hub.ask("GET", `api/models/${model}/tree/${commit}/${TEMPLATE_FOLDER}`);
  if (isKnownAbsent) await cache.storeAbsence(commit, TEMPLATE_FOLDER);
  if (!content) return [];
  try {
    const entries: { path: string }[] = JSON.parse(new TextDecoder().decode(content));
    return entries.map(({ path }) => path).filter(templateName);
  } catch (cause) {
    throw new TokenizerError("hub-unreachable", "The server's file list is malformed. Check HF_ENDPOINT.", { cause });
  }
}

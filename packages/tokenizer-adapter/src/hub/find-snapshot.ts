import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { notice, phrase } from "@x/contracts";
import { ifPresent } from "../node/read-folder.js";
import { VOCABULARY_FILES } from "../pretrained/tokenizer-files.js";
import { TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { type HubOptions, readHubSettings } from "./hub-settings.js";
import { type ModelCache, openModelCache } from "./model-cache.js";

/** The cache's folder that holds a model's tokenizer files, downloaded first if need be. */
export async function findSnapshot(
  model: string,
  options: HubOptions,
): Promise<{ folder: string; notices: TokenizerNotice[] }> {
  const settings = await readHubSettings(options);
  const cache = openModelCache(settings.cacheFolder, model);
  if (settings.offline) {
    const folder = await cachedSnapshot(cache, settings.revision);
    if (folder) return { folder, notices: [] };
    throw new TokenizerError(
      "tokenizer-not-found",
      `There is no such folder, and the cache at ${settings.cacheFolder} lacks the revision ${settings.revision}. ` +
        "Load it once online, without HF_HUB_OFFLINE or the offline option.",
    );
  }
  try {
    const { downloadSnapshot } = await import("./download-snapshot.js");
    return { folder: cache.snapshot(await downloadSnapshot(model, cache, settings)), notices: [] };
  } catch (error) {
    const isOutage = error instanceof TokenizerError && error.code === "hub-unreachable";
    const folder = isOutage && (await cachedSnapshot(cache, settings.revision));
    if (!folder) throw error;
    return {
      folder,
      notices: [
        notice(
          "cached-copy",
          phrase`The hub is unreachable, so ${model} comes from the cache, and may be out of date.`,
        ),
      ],
    };
  }
}

async function cachedSnapshot(cache: ModelCache, revision: string): Promise<string | undefined> {
  const commit = await cache.commitOf(revision);
  if (commit === undefined) return undefined;
  const folder = cache.snapshot(commit);
  if (VOCABULARY_FILES.some((files) => files.every((file) => cache.has(commit, file)))) return folder;
  // ByT5 is whole without a vocabulary.
  const settings = await ifPresent(readFile(join(folder, "tokenizer_config.json"), "utf8"));
  return settings?.includes('"ByT5Tokenizer"') ? folder : undefined;
}

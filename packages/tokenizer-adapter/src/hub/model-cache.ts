import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ifPresent } from "../node/read-folder.js";
import { writeWhole } from "../node/write-whole.js";

/**
 * One model's folder in the cache of Python's `huggingface_hub`: `refs/REVISION` holds a commit,
 * `snapshots/COMMIT/FILE` links to `blobs/ETAG`, and `.no_exist/COMMIT/FILE` says that the model has no such file.
 */
export interface ModelCache {
  snapshot(commit: string): string;
  commitOf(revision: string): Promise<string | undefined>;
  /** Whether the commit has the file, if the cache knows. */
  has(commit: string, file: string): boolean | undefined;
  storeRevision(revision: string, commit: string): Promise<void>;
  storeFile(commit: string, file: string, content: Uint8Array, etag: string | undefined): Promise<void>;
  storeAbsence(commit: string, file: string): Promise<void>;
}

export function isCommit(revision: string): boolean {
  return /^[0-9a-f]{40}$/.test(revision);
}

export function openModelCache(cacheFolder: string, model: string): ModelCache {
  const root = join(cacheFolder, `models--${model.replace("/", "--")}`);
  const snapshot = (commit: string): string => join(root, "snapshots", commit);

  async function commitOf(revision: string): Promise<string | undefined> {
    if (isCommit(revision)) return revision;
    const stored = (await ifPresent(readFile(join(root, "refs", revision), "utf8")))?.trim();
    return stored && isCommit(stored) ? stored : undefined;
  }

  function has(commit: string, file: string): boolean | undefined {
    if (existsSync(join(snapshot(commit), file))) return true;
    return existsSync(join(root, ".no_exist", commit, file)) ? false : undefined;
  }

  async function storeRevision(revision: string, commit: string): Promise<void> {
    if ((await commitOf(revision)) !== commit) await writeWhole(join(root, "refs", revision), commit);
  }

  async function storeFile(commit: string, file: string, content: Uint8Array, etag = ""): Promise<void> {
    const name = /^[0-9a-f]{40,64}$/.test(etag) ? etag : createHash("sha256").update(content).digest("hex");
    const blob = join(root, "blobs", name);
    const link = join(snapshot(commit), file);
    await writeWhole(blob, content);
    await mkdir(dirname(link), { recursive: true });
    // Where links are not allowed, as on most Windows accounts, Python keeps a copy too.
    await symlink(relative(dirname(link), blob), link).catch(() =>
      existsSync(link) ? undefined : writeWhole(link, content),
    );
  }

  // An absence that cannot be noted, in a read-only cache, only costs a request next time.
  const storeAbsence = (commit: string, file: string): Promise<void> =>
    writeWhole(join(root, ".no_exist", commit, file), "").catch(() => undefined);

  return { snapshot, commitOf, has, storeRevision, storeFile, storeAbsence };
}

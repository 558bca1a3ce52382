// One model's or dataset's folder in the cache of Python's `huggingface_hub`. `refs/REVISION` holds a commit,
// `snapshots/COMMIT/FILE` links to `blobs/ETAG`, and `.no_exist/COMMIT/FILE` says that there is no such file. What
// Python would not expect, such as the header of a GGUF file, is kept under `.tokenprep/COMMIT/`.
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ifPresent, writeWhole } from "../node/disk.js";
import { isCommit } from "./hub-names.js";

export class RepositoryCache {
  private readonly root: string;

  constructor(cacheFolder: string, kind: "model" | "dataset", name: string) {
    this.root = join(cacheFolder, `${kind}s--${name.replace("/", "--")}`);
  }

  pathOf(commit: string, file = ""): string {
    return join(this.root, "snapshots", commit, file);
  }

  ownPathOf(commit: string, file: string): string {
    return join(this.root, ".tokenprep", commit, file);
  }

  async commitOf(revision: string): Promise<string | undefined> {
    if (isCommit(revision)) return revision;
    const stored = (await ifPresent(readFile(join(this.root, "refs", revision), "utf8")))?.trim();
    return stored && isCommit(stored) ? stored : undefined;
  }

  /** Whether the commit has the file, if the cache knows. */
  has(commit: string, file: string): boolean | undefined {
    if (existsSync(this.pathOf(commit, file))) return true;
    return existsSync(join(this.root, ".no_exist", commit, file)) ? false : undefined;
  }

  async storeRevision(revision: string, commit: string): Promise<void> {
    if ((await this.commitOf(revision)) !== commit) await writeWhole(join(this.root, "refs", revision), commit);
  }

  async storeFile(
    commit: string,
    file: string,
    content: Uint8Array | AsyncIterable<Uint8Array>,
    etag = "",
  ): Promise<void> {
    const link = this.pathOf(commit, file);
    if (!/^[0-9a-f]{40,64}$/.test(etag)) return writeWhole(link, content);
    const blob = join(this.root, "blobs", etag);
    if (!existsSync(blob)) await writeWhole(blob, content);
    await mkdir(dirname(link), { recursive: true });
    // Where links are not allowed, as on most Windows accounts, Python too keeps the file itself in the snapshot.
    await symlink(relative(dirname(link), blob), link).catch(() => (existsSync(link) ? undefined : rename(blob, link)));
  }

  /** An absence that cannot be noted, in a read-only cache, only costs a request next time. */
  async storeAbsence(commit: string, file: string): Promise<void> {
    await writeWhole(join(this.root, ".no_exist", commit, file), "").catch(() => undefined);
  }
}

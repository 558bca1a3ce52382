// An output of several files. It is written under a hidden name, and replaces only files that an earlier run wrote and
// nobody has changed since, which the folder's manifest of hashes tells.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { phrase } from "@x/contracts";
import { DatasetError } from "../dataset-error.js";
import { takeTurn } from "../files/small-files.js";
import { draftPath, writeWholeFile, writing } from "./sinks.js";

/** All files are hashed through this one buffer. */
const HASHED_BYTES = new Uint8Array(2 ** 19);

/** A file of a manifest, by its path within the folder. */
export interface HashedFile {
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

/** A folder that is being written. */
export interface DraftFolder {
  /** Where to write. */
  readonly path: string;
  /** Writes the manifest that lets a later run replace the folder. `complete` may add to its list of files. */
  writeManifest(name?: "manifest.json", complete?: (outputs: HashedFile[]) => object): Promise<void>;
  /** Puts the files in place. It is synchronous, so that no signal can come between its steps. */
  commit(): void;
  /** Removes the draft. After `commit` it does nothing. */
  abort(): void;
}

/** Options of `draftFolder`. */
export interface DraftOptions {
  /** The caller holds a lock on the folder, so any other draft of it was left by a kill, and is removed. */
  readonly isLocked?: boolean;
  /** In a folder that is shared with other files: the only ones that the draft replaces. Default: all. */
  readonly replaces?: readonly string[];
}

const MANIFEST_FORMAT = "tokenprep-manifest";
const HIDDEN_MANIFEST = ".tokenprep.json";
const SAVED_STATE = "state.json";
const MANIFESTS = ["manifest.json", HIDDEN_MANIFEST, SAVED_STATE];
/** What file managers, file systems, Python and `datasets` leave in a folder. It stays, and is no obstacle. */
const LITTER = /^(\..*|Thumbs\.db|desktop\.ini|lost\+found|__pycache__|cache-[\w-]+\.arrow)$/;

/** Starts a folder, or throws if the one that is there could not be replaced without a loss. */
export async function draftFolder(
  output: string,
  { isLocked = false, replaces }: DraftOptions = {},
): Promise<DraftFolder> {
  const folder = fs.existsSync(output) ? fs.realpathSync(output) : resolve(output);
  const replaced = (): string[] => replaces?.filter((name) => fs.existsSync(join(folder, name))) ?? filesIn(folder);
  const stamps = (): Map<string, string> =>
    writing(output, () => new Map(replaced().map((name) => [name, stampOf(join(folder, name))])));
  function refuse(name: string, reason: string): never {
    const message = phrase`${output} would be replaced, but it holds ${name}, ${reason}. Move that, or name another folder`;
    throw new DatasetError("write-failed", message);
  }

  const earlier = stamps();
  const written = writtenFiles(folder);
  for (const name of earlier.keys()) if (!written.has(name)) refuse(name, "which no manifest there lists as ours");
  for (const name of earlier.keys()) {
    const sha256 = written.get(name);
    if (sha256 && !(await hashFile(join(folder, name))).startsWith(sha256)) refuse(name, "which has been changed");
  }

  // A folder that exists may be a mount point, which no rename can replace or reach from outside.
  const path = draftPath(fs.existsSync(folder) ? join(folder, basename(folder)) : folder);
  writing(output, () => {
    fs.mkdirSync(dirname(path), { recursive: true });
    if (isLocked) removeDrafts(folder, dirname(path));
    fs.mkdirSync(path);
  });
  const abort = (): void => fs.rmSync(path, { recursive: true, force: true });

  return {
    path,
    abort,
    async writeManifest(name?: string, complete?: (outputs: HashedFile[]) => object): Promise<void> {
      const outputs: HashedFile[] = [];
      for (const file of filesIn(path)) {
        outputs.push({
          path: file,
          bytes: fs.statSync(join(path, file)).size,
          sha256: await hashFile(join(path, file)),
        });
      }
      const manifest = { format: MANIFEST_FORMAT, version: 1, ...(complete?.(outputs) ?? { outputs }) };
      const text = JSON.stringify(manifest, (_, value) => (typeof value === "bigint" ? String(value) : value), 2);
      writeWholeFile(join(path, name ?? HIDDEN_MANIFEST), `${text}\n`);
    },
    commit(): void {
      const present = stamps();
      for (const [name, stamp] of present)
        if (earlier.get(name) !== stamp) refuse(name, "which changed during the run");
      writing(output, () => {
        if (fs.existsSync(folder)) replaceFiles(folder, [...present.keys()], path);
        else fs.renameSync(path, folder);
      });
      abort();
    },
  };
}

/**
 * All the old files go before any new one comes, so a kill never leaves a mix of two runs. The manifest is the last to
 * go and the first to come, so whatever a kill leaves can be replaced.
 */
function replaceFiles(folder: string, old: string[], draft: string): void {
  const manifestFirst = (names: string[]): string[] =>
    names.sort((first, second) => Number(MANIFESTS.includes(second)) - Number(MANIFESTS.includes(first)));
  // Removing a large file is slow, so that waits until the new ones are in place.
  const fresh = filesIn(draft);
  for (const [at, name] of manifestFirst(old).reverse().entries()) {
    fs.renameSync(join(folder, name), join(draft, `.old-${at}`));
    for (let inner = dirname(name); inner !== "." && isEmpty(join(folder, inner)); inner = dirname(inner)) {
      fs.rmdirSync(join(folder, inner));
    }
  }
  for (const name of manifestFirst(fresh)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.renameSync(join(draft, name), join(folder, name));
  }
}

function isEmpty(folder: string): boolean {
  return fs.readdirSync(folder).length === 0;
}

function removeDrafts(folder: string, holder: string): void {
  for (const name of fs.readdirSync(holder)) {
    const isDraft = name.replace(/\.[\da-f]{8}\.partial$/, "/") === `.${basename(folder)}/`;
    if (isDraft) fs.rmSync(join(holder, name), { recursive: true, force: true });
  }
}

function filesIn(folder: string, prefix = ""): string[] {
  const entries = fs.existsSync(folder) ? fs.readdirSync(join(folder, prefix), { withFileTypes: true }) : [];
  return entries
    .filter(({ name }) => name === HIDDEN_MANIFEST || !LITTER.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesIn(folder, `${prefix}${entry.name}/`) : prefix + entry.name))
    .sort();
}

function stampOf(path: string): string {
  const { ino, size, mtimeNs } = fs.lstatSync(path, { bigint: true });
  return `${ino} ${size} ${mtimeNs}`;
}

/** The start of the SHA-256 of each file that a manifest lists. A manifest has none of itself. */
function writtenFiles(folder: string): Map<string, string> {
  for (const name of MANIFESTS) {
    try {
      const { format, outputs, _data_files, _fingerprint } = JSON.parse(fs.readFileSync(join(folder, name), "utf8"));
      if (format === MANIFEST_FORMAT) {
        return new Map(outputs.map(({ path, sha256 }: HashedFile) => [path, sha256])).set(name, "") as Map<
          string,
          string
        >;
      }
      // A saved dataset of ours needs no other manifest, since its fingerprint is the hash of its one data file.
      if (name === SAVED_STATE && _fingerprint) {
        const files = { [name]: "", [_data_files[0].filename]: _fingerprint, "dataset_info.json": EMPTY_INFO_HASH };
        return new Map(Object.entries(files));
      }
    } catch {
      // A manifest that is missing or damaged proves nothing.
    }
  }
  return new Map();
}

/** The `dataset_info.json` of a saved dataset, which leaves the features to the Arrow schema. */
export const EMPTY_INFO = "{}\n";
const EMPTY_INFO_HASH = createHash("sha256").update(EMPTY_INFO).digest("hex");

/** A file's SHA-256, in hexadecimal. */
export async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  const descriptor = fs.openSync(path, "r");
  try {
    for (;;) {
      await takeTurn();
      signal?.throwIfAborted();
      const length = fs.readSync(descriptor, HASHED_BYTES);
      hash.update(HASHED_BYTES.subarray(0, length));
      if (length === 0) return hash.digest("hex");
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

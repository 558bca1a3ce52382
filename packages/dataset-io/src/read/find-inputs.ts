import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { DatasetError, reasonOf } from "../dataset-error.js";

/** A file to read. The path `-` is standard input. */
export interface InputFile {
  readonly path: string;
  /** Unknown for a pipe. */
  readonly bytes?: number;
  /** Read the whole file as one row, with the column `text`. Default: false. */
  readonly asText?: boolean;
}

const DATA_FILE = /\.((jsonl?|ndjson|csv|tsv)(\.gz)?|parquet|arrow|feather)$/i;
const METADATA_FILES = new Set(["dataset_info.json", "dataset_infos.json", "dataset_dict.json"]);

/**
 * The files that paths stand for. A folder gives its data files at any depth, by name and without hidden ones; a
 * folder from Python's `save_to_disk` gives the files that its `state.json` lists.
 */
export async function findInputs(paths: readonly string[]): Promise<InputFile[]> {
  if (paths.indexOf("-") !== paths.lastIndexOf("-")) {
    throw new DatasetError("invalid-option", 'standard input can be read once: give "-" only once');
  }
  const files: InputFile[] = [];
  for (const path of paths) {
    const found = path === "-" ? [{ path }] : await filesAt(path).catch((error: unknown) => unreadable(path, error));
    if (found.length === 0) {
      throw new DatasetError("file-not-found", `${path}: the folder holds no JSON, CSV, TSV, Parquet or Arrow file`);
    }
    for (const file of found) files.push(file);
  }
  return files;
}

async function filesAt(path: string): Promise<InputFile[]> {
  const status = await stat(path);
  if (!status.isDirectory()) return [status.isFile() ? { path, bytes: status.size } : { path }];

  const names = (await readdir(path)).filter((name) => !name.startsWith(".")).sort(byNumberedName);
  if (names.includes("dataset_dict.json")) await refuseSplits(path);
  const saved = names.includes("state.json") ? await savedFiles(path) : undefined;
  const files: InputFile[][] = [];
  for (const name of saved ?? names) {
    const child = join(path, name);
    const isData = DATA_FILE.test(name) && !METADATA_FILES.has(name);
    if (isData || (await stat(child)).isDirectory()) files.push(await filesAt(child));
  }
  return files.flat();
}

/** `part-2` before `part-10`, and the same under every locale, since shards on different machines must agree. */
function byNumberedName(a: string, b: string): number {
  const key = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, "0")) + name;
  return key(a) < key(b) ? -1 : 1;
}

/** Such a folder may also hold cache files from `map`, which are no part of the dataset. */
async function savedFiles(folder: string): Promise<string[] | undefined> {
  const state: { _data_files?: { filename: string }[] } = JSON.parse(
    await readFile(join(folder, "state.json"), "utf8"),
  );
  return state._data_files?.map(({ filename }) => basename(filename));
}

/** Reading all the splits as one would put the test set into the training data. */
async function refuseSplits(folder: string): Promise<void> {
  const { splits }: { splits: string[] } = JSON.parse(await readFile(join(folder, "dataset_dict.json"), "utf8"));
  if (splits.length < 2) return;
  throw new DatasetError(
    "invalid-option",
    `${folder}: the folder holds the splits ${splits.join(", ")}. Name the ones to read, such as ${join(folder, splits[0])}`,
  );
}

function unreadable(path: string, error: unknown): never {
  if (error instanceof DatasetError) throw error;
  const { code, path: culprit = path } = error as NodeJS.ErrnoException;
  throw new DatasetError(code === "ENOENT" ? "file-not-found" : "read-failed", `${culprit}: ${reasonOf(error)}`, {
    cause: error,
  });
}

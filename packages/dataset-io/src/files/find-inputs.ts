// Which files a path stands for. A file that is named is always read. In a folder, each file that looks like data is
// either read or named in a notice.
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { isProblem, type Notice, notice, type Phrase, phrase, toPhrase } from "@x/contracts";
import { DatasetError, errorAt, unreadable } from "../dataset-error.js";
import { chooseSplits, type SplitOptions } from "./splits.js";

/** A file to read. The path `-` is standard input. */
export interface InputFile {
  readonly path: string;
  /** Unknown for a pipe. */
  readonly bytes?: number;
  /** Read the whole file as one row, with the column `text`. Default: false. */
  readonly asText?: boolean;
}

/** Options of `findInputs`. */
export interface FindOptions extends SplitOptions {
  /** Gets what is passed over in a folder: `file-not-read` and `split-not-read`; and `missing-part`. */
  readonly onNotice?: (notice: Notice) => void;
}

const DATA_FILE = /\.((jsonl?|ndjson|csv|tsv)(\.(gz|zstd?|lz4))?|parquet|arrow|feather)$/i;
const DATA_LIKE_FILE =
  /\.(jsonl?|ndjson|csv|tsv|parquet|arrow)\.|\.(txt|xlsx?|ods|xml|avro|orc|pq|ipc|pkl|pickle|sqlite3?|db|gz|zstd?|lz4|bz2|xz|zip|tar|tgz|7z|rar|jsonlines|jl)$/i;
const ABOUT_THE_DATA = /^(dataset_(infos?|dict)\.json$|(readme|licen[cs]e|notice|requirements)\.txt$)/i;
/** What Spark and Hadoop leave of unfinished tasks, and what tools keep beside the data. */
const WORK_FOLDER = /^(_temporary|_delta_log|_spark_metadata|__MACOSX|__pycache__)$/;
/** What a recipe writes beside its splits. */
const RUN_RECORDS = ["manifest.json", "rejects.jsonl"];

/** What a walk through a folder has met. */
interface Findings {
  readonly files: InputFile[];
  readonly notices: Notice[];
  /** The folders from `save_to_disk` that hold several splits. */
  readonly savedSplits: { folder: string; splits: string[] }[];
}

/**
 * The files that paths stand for. A folder gives its data files at any depth, by name and without hidden ones; a
 * folder from Python's `save_to_disk` gives the files that its `state.json` lists.
 */
export async function findInputs(paths: readonly string[], options: FindOptions = {}): Promise<InputFile[]> {
  if (paths.indexOf("-") !== paths.lastIndexOf("-")) {
    throw new DatasetError("invalid-option", 'standard input can be read once: give "-" only once');
  }
  const files: InputFile[][] = [];
  for (const path of paths) {
    try {
      files.push(path === "-" ? [{ path }] : await filesAt(path, options));
    } catch (error) {
      throw isProblem(error) ? error : unreadable(path, error);
    }
  }
  return files.flat();
}

async function filesAt(path: string, options: FindOptions): Promise<InputFile[]> {
  const status = await stat(path);
  if (!status.isDirectory()) return [status.isFile() ? { path, bytes: status.size } : { path }];

  const found: Findings = { files: [], notices: [], savedSplits: [] };
  await walk(path, found);
  if (found.files.length === 0) {
    const [first] = found.notices;
    const hint = first ? phrase`. ${first.phrase}` : toPhrase("");
    throw errorAt(
      { file: path },
      "file-not-found",
      phrase`the folder holds no JSON, CSV, TSV, Parquet or Arrow file${hint}`,
    );
  }
  const { files, notices } = chooseSplits(path, found.files, options);
  const [saved] = found.savedSplits;
  // Reading all of them as one would put the test set into the training data.
  if (saved && options.split === undefined && files.length === found.files.length) {
    const reason = phrase`the folder holds the splits ${saved.splits.join(", ")}. Name the ones to read, such as ${join(saved.folder, saved.splits[0])}`;
    throw errorAt({ file: saved.folder }, "invalid-option", reason);
  }
  for (const each of [...found.notices, ...notices, ...missingParts(files)]) options.onNotice?.(each);
  return files;
}

async function walk(folder: string, found: Findings): Promise<void> {
  const names = (await readdir(folder)).filter((name) => !name.startsWith(".")).sort(byNumberedName);
  if (names.includes("dataset_dict.json")) {
    const { splits = [] } = await readJsonFile<{ splits?: string[] }>(join(folder, "dataset_dict.json"));
    if (splits.length > 1) found.savedSplits.push({ folder, splits });
  }
  const isRunOutput = RUN_RECORDS.every((name) => names.includes(name));
  const passOver = (file: string, reason: Phrase): void => {
    found.notices.push(
      notice("file-not-read", phrase`${file} is not read: ${reason}`, { place: { file }, subject: file }),
    );
  };

  for (const name of (names.includes("state.json") && (await savedFiles(folder))) || names) {
    if (ABOUT_THE_DATA.test(name) || (isRunOutput && RUN_RECORDS.includes(name))) continue;
    const path = join(folder, name);
    const status = await stat(path);
    if (status.isDirectory()) {
      if (WORK_FOLDER.test(name)) passOver(path, phrase`such a folder holds a tool's own files`);
      else await walk(path, found);
    } else if (DATA_FILE.test(name)) found.files.push(status.isFile() ? { path, bytes: status.size } : { path });
    else if (DATA_LIKE_FILE.test(name))
      passOver(path, phrase`its name is not that of JSON, CSV, TSV, Parquet or Arrow. To try it, give it as an input`);
  }
}

const NUMBERED_PART = /^(.*\D)(\d+)(-of-(\d+))[^/\\]*$/;

/** Names such as `part-00002-of-00004` say how many files there should be. A failed task or download leaves a gap. */
function missingParts(files: readonly InputFile[]): Notice[] {
  const sets = new Map<string, { count: number; numbers: Set<number> }>();
  for (const { path } of files) {
    const [, stem, number, tail, count] = NUMBERED_PART.exec(path) ?? [];
    if (stem === undefined) continue;
    const set = sets.get(`${stem}*${tail}`) ?? { count: Number(count), numbers: new Set() };
    sets.set(`${stem}*${tail}`, set);
    set.numbers.add(Number(number));
  }
  return [...sets]
    .filter(([, { count, numbers }]) => numbers.size < count)
    .map(([pattern, { count, numbers }]) =>
      notice("missing-part", phrase`only ${numbers.size} of the ${count} files ${pattern} are there`, {
        subject: pattern,
      }),
    );
}

/** `part-2` before `part-10`, and the same under every locale, since shards on different machines must agree. */
function byNumberedName(a: string, b: string): number {
  const key = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(20, "0")) + name;
  return key(a) < key(b) ? -1 : 1;
}

/** Such a folder may also hold cache files from `map`, which are no part of the dataset. */
async function savedFiles(folder: string): Promise<string[] | undefined> {
  const state = await readJsonFile<{ _data_files?: { filename: string }[] }>(join(folder, "state.json"));
  return state._data_files?.map(({ filename }) => basename(filename));
}

async function readJsonFile<Content>(path: string): Promise<Content> {
  try {
    return JSON.parse(await readFile(path, "utf8"));
  } catch (error) {
    throw unreadable(path, error);
  }
}

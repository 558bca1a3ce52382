// Which files a path stands for. A file that is named is always read. In a folder, each file that looks like data is
// either read or named in a notice.
import { statSync } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join, relative, sep } from "node:path";
import { isProblem, type Notice, notice, type Phrase, phrase, toPhrase } from "@x/contracts";
import { DatasetError, errorAt, unreadable } from "../dataset-error.js";
import { takeTurn } from "./small-files.js";
import { chooseSplits, type SplitOptions, splitKindOf } from "./splits.js";

/** A file to read. The path `-` is standard input. */
export interface InputFile {
  readonly path: string;
  /** Unknown for a pipe. */
  readonly bytes?: number;
  /** Read the whole file as one row, with the column `text`. Default: false. */
  readonly asText?: boolean;
  /** The split that it belongs to, if its folder has splits. */
  readonly split?: string;
}

/** Options of `findInputs`. Its notices are `file-not-read`, `split-not-read` and `missing-part`. */
export type FindOptions = SplitOptions;

/** The names of the files that hold rows. */
export const DATA_FILE: RegExp = /\.((jsonl?|ndjson|traj|csv|tsv)(\.(gz|zstd?|lz4))?|parquet|arrow|feather)$/i;
/** How `push_to_hub` names a split's files, as in `train_sft-00000-of-00002.parquet`. */
const SPLIT_SHARD = /^(([a-z]+)\w*)-\d{5}-of-\d{5}/;
const DATA_LIKE_FILE =
  /\.(jsonl?|ndjson|csv|tsv|parquet|arrow)\.|\.(txt|xlsx?|ods|xml|avro|orc|pq|ipc|pkl|pickle|sqlite3?|db|gz|zstd?|lz4|bz2|xz|zip|tar|tgz|7z|rar|jsonlines|jl)$/i;
const ABOUT_THE_DATA = /^(dataset_(infos?|dict)\.json$|(readme|licen[cs]e|notice|requirements)\.txt$)/i;
/** What Spark and Hadoop leave of unfinished tasks, and what tools keep beside the data. */
const WORK_FOLDER = /^(_temporary|_delta_log|_spark_metadata|__MACOSX|__pycache__)$/;
/** What a recipe writes beside its splits. */
const RUN_RECORDS = ["manifest.json", "rejects.jsonl"];
/** What a trainer's folder says of its rows, for a trainer that takes no other columns than its own. */
const ORIGINS = /^\w+-origins\.jsonl$/;

/** What a walk through a folder has met. */
interface Findings {
  readonly files: InputFile[];
  readonly notices: Notice[];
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

  const found: Findings = { files: [], notices: [] };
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
  for (const each of found.notices) options.onNotice?.(each);
  const named = found.files.map((file) => {
    const name = relative(path, file.path).replaceAll(sep, "/");
    // `datasets` calls any lone split "train", so in `test/train-00000-of-00001.parquet` only the folder tells.
    return { ...file, name, split: file.split === "train" ? splitKindOf(name) : file.split };
  });
  const files = chooseSplits(path, named, options);
  for (const each of missingParts(files)) options.onNotice?.(each);
  return files.map(({ name, ...file }) => ({ ...file, split: file.split ?? splitKindOf(name) }));
}

async function walk(folder: string, found: Findings, split?: string): Promise<void> {
  const entries = await readdir(folder);
  const names = sortByNumbers(entries.filter((name) => !name.startsWith(".")));
  // `save_to_disk` gives each split a folder.
  const holdsSplits = names.includes("dataset_dict.json");
  const isRunOutput = RUN_RECORDS.every((name) => names.includes(name));
  const passOver = (file: string, reason: Phrase): void => {
    found.notices.push(
      notice("file-not-read", phrase`${file} is not read: ${reason}`, { place: { file }, subject: file }),
    );
  };

  for (const name of (names.includes("state.json") && (await savedFiles(folder))) || names) {
    if (ABOUT_THE_DATA.test(name) || (isRunOutput && RUN_RECORDS.includes(name))) continue;
    if (ORIGINS.test(name) && (isRunOutput || entries.includes(".tokenprep.json"))) continue;
    const path = join(folder, name);
    await takeTurn();
    // After a plain stat of a pipe, Node's module loader stops following links.
    const status = statSync(path, { bigint: true });
    if (status.isDirectory()) {
      if (WORK_FOLDER.test(name)) passOver(path, phrase`such a folder holds a tool's own files`);
      else await walk(path, found, holdsSplits ? name : split);
    } else if (DATA_FILE.test(name)) {
      const [, shardSplit, firstWord = ""] = SPLIT_SHARD.exec(name) ?? [];
      const bytes = status.isFile() ? Number(status.size) : undefined;
      found.files.push({ path, bytes, split: split ?? (splitKindOf(firstWord) && shardSplit) });
    } else if (DATA_LIKE_FILE.test(name))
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
function sortByNumbers(names: readonly string[]): string[] {
  const keyed = names.map((name) => ({ name, key: name.replace(/\d+/g, (digits) => digits.padStart(20, "0")) + name }));
  return keyed.sort((first, second) => (first.key < second.key ? -1 : 1)).map(({ name }) => name);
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

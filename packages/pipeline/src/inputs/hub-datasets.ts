// From `hf://datasets/OWNER/NAME[@REVISION][/PATH]` to files in Python's cache. PATH is a file, a pattern, the name of
// a config, or a folder. Only the files of the splits that are read are downloaded.
import { readFile } from "node:fs/promises";
import { type Notice, notice, option, phrase, quote } from "@x/contracts";
import type { FindOptions } from "@x/dataset-io";
import { openHubDataset } from "@x/tokenizer-adapter/node";
import { optionError, PipelineError, problemOf } from "../pipeline-error.js";
import {
  chooseConfig,
  configName,
  dataFilesIn,
  matching,
  readConfigs,
  type Splits,
  splitsByName,
  splitsOfConfig,
} from "./dataset-card.js";

export interface HubFindOptions extends FindOptions {
  readonly config?: string;
  readonly signal?: AbortSignal;
}

/** A file in the cache. */
export interface HubFile {
  readonly path: string;
  /** What rows and messages call it: its own `hf://` name, which is the same on every machine. */
  readonly name: string;
}

/** A revision with slashes is `refs/pr/N` or `refs/convert/NAME`, or has them written as `%2F`. */
const HUB_PATH = /^hf:\/\/datasets\/([^/@]+\/[^/@]+)(?:@(refs\/(?:pr|convert)\/[^/]+|[^/]+))?(?:\/(.*?))?\/?$/;
const READER_SETTINGS = [
  "sep",
  "delimiter",
  "field",
  "encoding",
  "header",
  "names",
  "column_names",
  "skiprows",
  "filters",
];
const LARGE_DOWNLOAD_BYTES = 50e6;

export async function findHubFiles(input: string, options: HubFindOptions): Promise<HubFile[]> {
  const [, name, revision, path = ""] = HUB_PATH.exec(input) ?? [];
  if (!name) throw optionError(phrase`${input} is not of the form hf://datasets/OWNER/NAME[@REVISION][/PATH]`);
  const notify = (found: Notice): void => options.onNotice?.(found);
  const dataset = await openHubDataset(name, {
    revision: revision?.replace(/%2F/gi, "/").replace(/^~parquet$/, "refs/convert/parquet"),
    signal: options.signal,
  });
  dataset.notices.forEach(notify);

  let paths = [path];
  if (!/\.\w+$/.test(path) || !dataset.isCached(path)) {
    const listing = await dataset.list();
    const all = listing.map((file) => file.path).sort();
    const [card] = all.includes(path) || !all.includes("README.md") ? [] : await dataset.download(["README.md"]);
    const text = card ? await readFile(card, "utf8") : "";
    paths = naming(input, () => chooseFiles(all, path, text, { ...options, onNotice: namedNotices(input, notify) }));
    const missing = new Set(paths.filter((each) => !dataset.isCached(each)));
    const bytes = listing.reduce((sum, file) => sum + (missing.has(file.path) ? (file.size ?? 0) : 0), 0);
    if (bytes > LARGE_DOWNLOAD_BYTES)
      notify(notice("download", phrase`${input}: downloading ${Math.round(bytes / 1e6)} MB`));
  }
  const prefix = `hf://datasets/${name}${revision ? `@${revision}` : ""}`;
  const files = await dataset.download(paths);
  return files.map((file, at) => ({ path: file, name: `${prefix}/${paths[at]}` }));
}

function chooseFiles(all: readonly string[], path: string, card: string, options: HubFindOptions): string[] {
  const named = path === "" ? [] : matching(all, path);
  if (named.length > 0) return named;

  const configs = readConfigs(card);
  const isFolder = path !== "" && !configs.some((config) => configName(config) === path);
  if (path !== "" && options.config !== undefined && options.config !== path) {
    throw optionError(phrase`give a path or ${option("config")}, not both`);
  }
  const config = isFolder ? undefined : chooseConfig(configs, path || options.config);
  const splits = isFolder ? splitsByName(all, `${path}/`) : splitsOfConfig(config, all);

  for (const key of READER_SETTINGS.filter((setting) => config?.[setting] !== undefined)) {
    const message = phrase`its card sets ${key}, which does not apply here. The files are read as any others`;
    options.onNotice?.(notice("ignored-setting", message, { subject: key }));
  }
  if (config?.data_files === undefined && config?.data_dir === undefined) {
    const used = new Set([...splits.values()].flat());
    const others = dataFilesIn(all, isFolder ? `${path}/` : "").filter((file) => !used.has(file));
    const message = phrase`${others.length} file(s) in no split, or in a second format, are not read, such as ${others[0]}`;
    if (others.length > 0) options.onNotice?.(notice("file-not-read", message, { subject: others[0] }));
  }
  const chosen = chooseSplits(splits, options).map((split) => splits.get(split) ?? []);
  if (chosen.length > 0 && chosen.every(({ length }) => length > 0)) return [...new Set(chosen.flat())];
  const seen = all
    .filter((file) => !/^\.|^README/.test(file))
    .slice(0, 5)
    .join(", ");
  const message = phrase`no JSON, CSV, TSV, Parquet or Arrow file is there. The dataset has: ${seen || "no files"}`;
  throw new PipelineError("file-not-found", message);
}

/** As in a folder, a job that makes training rows reads the train split alone, and any other job reads all. */
function chooseSplits(splits: Splits, { split, forTraining, onNotice }: FindOptions): string[] {
  const names = [...splits.keys()];
  const wanted = split?.split(",").map((name) => name.trim());
  if (names.length === 0 || wanted?.includes("all")) return names;
  if (wanted) {
    const missing = wanted.find((name) => !splits.has(name));
    if (missing === undefined) return wanted;
    throw optionError(phrase`${option("split")} names ${quote(missing)}, but its splits are: ${names.join(", ")}`);
  }
  if (!forTraining || names.length === 1) return names;
  if (!splits.has("train"))
    throw optionError(phrase`choose among its splits with ${option("split")}: ${names.join(", ")}`);
  const others = names.filter((name) => name !== "train").join(", ");
  onNotice?.(
    notice("split-not-read", phrase`only train is read. For ${others}, use ${option("split")}`, { subject: others }),
  );
  return ["train"];
}

function namedNotices(input: string, notify: (found: Notice) => void): (found: Notice) => void {
  return ({ code, phrase: message, subject }) => notify(notice(code, phrase`${input}: ${message}`, { subject }));
}

function naming<Result>(input: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    const problem = problemOf(cause);
    throw problem ? new PipelineError(problem.code, phrase`${input}: ${problem.phrase}`, { cause }) : cause;
  }
}

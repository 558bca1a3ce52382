// From `hf://datasets/OWNER/NAME[@REVISION][/PATH]` to files in Python's cache. PATH is a file, a pattern, the name of
// a config, or a folder. Only the files of the splits that are read are downloaded.
import { readFile } from "node:fs/promises";
import { notice, option, phrase } from "@x/contracts";
import { chooseSplits, type SplitFile, splitKindOf } from "@x/dataset-io";
import { openHubDataset } from "@x/tokenizer-adapter/node";
import { optionError } from "../pipeline-error.js";
import {
  type CardConfig,
  chooseByNames,
  chooseFromCard,
  matching,
  type Repository,
  readConfigs,
} from "./dataset-card.js";
import { CARD_FILES, type FindFilesOptions, type FoundFile } from "./found-file.js";

/** A revision with slashes is `refs/pr/N` or `refs/convert/NAME`, or has them written as `%2F`. */
const HUB_PATH = /^hf:\/\/datasets\/([^/@]+\/[^/@]+)(?:@(refs\/(?:pr|convert)\/[^/]+|[^/]+))?(?:\/(.*?))?\/?$/;
const PARQUET_COPY = "refs/convert/parquet";
/** `CONFIG/SPLIT/0000.parquet`. A split of over 10,000 files has several folders, and one that is cut short says so. */
const COPIED_FILE = /^([^/]+)\/((?:partial-)?([^/]+?)(?:-part\d+)?)\/[^/]+\.parquet$/;
const LARGE_DOWNLOAD_BYTES = 50e6;

export async function findHubFiles(input: string, options: FindFilesOptions): Promise<FoundFile[]> {
  const [, name, spelt, path = ""] = HUB_PATH.exec(input) ?? [];
  if (!name) throw optionError(phrase`${input} is not of the form hf://datasets/OWNER/NAME[@REVISION][/PATH]`);
  const { onNotice, signal } = options;
  const revision = spelt?.replace(/%2F/gi, "/").replace(/^~parquet$/, PARQUET_COPY);
  const dataset = await openHubDataset(name, { revision, signal });
  for (const found of dataset.notices) onNotice(found);

  let chosen: SplitFile[] = [{ name: path }];
  if (!/\.\w+$/.test(path) || !dataset.isCached(path)) {
    const listing = await dataset.list();
    const files = listing.map((file) => file.path).sort();
    chosen = path === "" ? [] : chooseByPattern(input, path, files, options);
    if (chosen.length === 0) {
      const readCard = async (card: string): Promise<string> =>
        files.includes(card) ? readFile((await dataset.download([card]))[0], "utf8") : "";
      const repository = { name: input, files, cards: await Promise.all(CARD_FILES.map(readCard)) };
      const configs = revision === PARQUET_COPY ? configsOfCopy(files) : readConfigs(repository);
      chosen = chooseFiles(repository, configs, path, options);
    }
    const missing = new Set(chosen.map((file) => file.name).filter((file) => !dataset.isCached(file)));
    const bytes = listing.reduce((sum, file) => sum + (missing.has(file.path) ? (file.size ?? 0) : 0), 0);
    if (bytes > LARGE_DOWNLOAD_BYTES) {
      onNotice(notice("download", phrase`${input}: downloading ${Math.round(bytes / 1e6)} MB`));
    }
  }
  const folders = revision === PARQUET_COPY ? chosen.map((file) => COPIED_FILE.exec(file.name)?.[2] ?? "") : [];
  for (const folder of new Set(folders.filter((each) => each.startsWith("partial-")))) {
    const message = phrase`${input}: ${folder} is only the start of its split, since the hub copies no more of a large dataset`;
    onNotice(notice("partial-split", message, { subject: folder }));
  }

  const prefix = `hf://datasets/${name}${spelt ? `@${spelt}` : ""}`;
  const paths = await dataset.download(chosen.map((file) => file.name));
  return chosen.map((file, at) => ({ path: paths[at], name: `${prefix}/${file.name}`, split: file.split }));
}

/** A pattern that names no held-out split, such as `data/*`, does not ask for one, and so counts as a folder. */
function chooseByPattern(input: string, pattern: string, files: string[], options: FindFilesOptions): SplitFile[] {
  const found = matching(files, pattern);
  const [folder = ""] = /^[^*?[]*\//.exec(pattern) ?? [];
  const isAskedFor = files.includes(pattern) || (splitKindOf(pattern.slice(folder.length)) ?? "train") !== "train";
  if (isAskedFor || found.length === 0) return found.map((name) => ({ name }));
  const inFolder = found.map((name) => ({ name: name.slice(folder.length) }));
  const dataset = input.slice(0, input.lastIndexOf(pattern)) + folder;
  return chooseSplits(dataset, inFolder, options).map(({ name }) => ({
    name: folder + name,
    split: splitKindOf(name),
  }));
}

function chooseFiles(
  repository: Repository,
  configs: CardConfig[],
  path: string,
  options: FindFilesOptions,
): SplitFile[] {
  if (path !== "" && (options.config ?? path) !== path) {
    throw optionError(phrase`${repository.name}: give a path or ${option("config")}, not both`);
  }
  if (path !== "" && !configs.some(({ config_name }) => String(config_name) === path)) {
    return chooseByNames(repository, `${path}/`, options);
  }
  const chosen = chooseFromCard(repository, { ...options, config: path || options.config }, configs);
  return chosen ?? chooseByNames(repository, "", options);
}

/** The hub's Parquet copy has no card, but a folder for each config, and in that one for each split. */
function configsOfCopy(files: readonly string[]): CardConfig[] {
  const configs = new Map<string, Map<string, { split: string; path: string }>>();
  for (const [, config, folder, split] of files.map((file) => COPIED_FILE.exec(file) ?? [])) {
    if (config === undefined) continue;
    configs.set(config, (configs.get(config) ?? new Map()).set(folder, { split, path: `${config}/${folder}/*` }));
  }
  return Array.from(configs, ([config_name, folders]) => ({ config_name, data_files: [...folders.values()] }));
}

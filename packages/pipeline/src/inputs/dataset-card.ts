// Which files make up each split of a dataset on the hub. Its card, the YAML at the top of README.md, may declare them:
//
//     configs:
//       - config_name: main
//         data_files: [{ split: train, path: main/train-* }, { split: test, path: main/test-* }]
//
// Where it does not, they follow from the files' names, by the rules of Python's `datasets`.
import { option, phrase, quote } from "@x/contracts";
import picomatch from "picomatch";
import { parse } from "yaml";
import { dataError, optionError } from "../pipeline-error.js";
import { isRecord, isText } from "../run/option-rules.js";

/** The files of each split, by its name. */
export type Splits = Map<string, string[]>;

/** One entry under `configs`. */
export type CardConfig = Readonly<Record<string, unknown>>;

const DATA_FILE = /\.(?:(jsonl?|ndjson|csv|tsv)(?:\.(?:gz|zstd?|lz4))?|(parquet|arrow|feather))$/i;
const NO_DATA = /(?:^|\/)(?:\.|__[^/]*\/|(?:README\.md|(?:config|state|dataset_infos?|dataset_dict)\.json)$)/;
const SHARD = /^data\/([^/]+)-\d{5}-of-\d{5}[^/]*$/;
const SPLIT_WORDS = {
  train: "train|training",
  validation: "validation|valid|dev|val",
  test: "test|testing|eval|evaluation",
};
/** Of equally common formats, the first is read. */
const FORMATS = ["parquet", "arrow", "feather", "jsonl", "ndjson", "json", "csv", "tsv"];

export function readConfigs(card: string): CardConfig[] {
  const [, header = ""] =
    /^\s*---[^\S\n]*\n([\s\S]*?)\n---\s*$/m.exec(card.trimStart().startsWith("---") ? card : "") ?? [];
  let configs: unknown;
  try {
    configs = parse(header, { uniqueKeys: false, logLevel: "error" })?.configs ?? [];
  } catch (cause) {
    throw dataError(phrase`its card is not valid YAML (${(cause as Error).message.split("\n")[0]}). Name its files`);
  }
  // Older cards list bare names, which say nothing of files.
  return Array.isArray(configs) ? configs.filter(isRecord) : [];
}

export function configName({ config_name }: CardConfig): string {
  return String(config_name);
}

/** The config of that name or, without a name, the default one. A card with no configs has none. */
export function chooseConfig(configs: readonly CardConfig[], name: string | undefined): CardConfig | undefined {
  if (configs.length === 0 && (name ?? "default") === "default") return undefined;
  const isDefault = (config: CardConfig): boolean =>
    configs.length === 1 || config.default === true || configName(config) === "default";
  const found = configs.filter(name === undefined ? isDefault : (config): boolean => configName(config) === name);
  if (found.length === 1) return found[0];
  const known = configs.slice(0, 30).map(configName).join(", ") + (configs.length > 30 ? " and more" : "");
  if (name === undefined)
    throw optionError(phrase`it has several configs. Choose one with ${option("config")}: ${known}`);
  throw optionError(phrase`${option("config")} is ${quote(name)}, but its configs are: ${known || "default"}`);
}

export function splitsOfConfig(config: CardConfig | undefined, paths: readonly string[]): Splits {
  const folder = isText(config?.data_dir)
    ? `${config.data_dir.replace(/^\.?\/|\/$/g, "")}/`.replace(/^\.?\/$/, "")
    : "";
  if (config?.data_files === undefined) return splitsByName(paths, folder);
  const entries = [config.data_files].flat();
  const declared = entries.every(isText) ? [{ split: "train", path: entries }] : entries;
  return new Map(
    declared.map((entry): [string, string[]] => {
      const patterns = isRecord(entry) ? [entry.path].flat() : [];
      if (!isRecord(entry) || entry.split === undefined || !patterns.every(isText)) {
        throw dataError("its card's data_files must be paths, or a list of entries with a split and a path");
      }
      const files = patterns.flatMap((pattern) => matching(paths, folder + pattern.replace(/^\.?\//, "")));
      return [
        String(entry.split),
        [...new Set(files)].filter((path) => DATA_FILE.test(path) || patterns.includes(path)),
      ];
    }),
  );
}

/** The one path that is spelt so, or those that a pattern with `*`, `**`, `?` or `[…]` matches. */
export function matching(paths: readonly string[], pattern: string): string[] {
  if (paths.includes(pattern)) return [pattern];
  const matches = picomatch(pattern.replace(/[()|+@]/g, "\\$&"), { nobrace: true, nonegate: true });
  return paths.filter((path) => matches(path) && !NO_DATA.test(path));
}

export function dataFilesIn(paths: readonly string[], folder: string): string[] {
  return paths.filter(
    (path) => path.startsWith(folder) && DATA_FILE.test(path) && !NO_DATA.test(path.slice(folder.length)),
  );
}

/**
 * The first of these that some file follows: `data/SPLIT-00000-of-00001`, a split's word in a folder's name, or in a
 * file's name. Failing all, every file is for training. Where the same rows come in two formats, one is enough.
 */
export function splitsByName(paths: readonly string[], folder: string): Splits {
  const files = ofCommonestFormat(dataFilesIn(paths, folder));
  const wordIn = (names: string): string | undefined =>
    Object.entries(SPLIT_WORDS).find(([, words]) =>
      new RegExp(`(?:^|[-._ \\d/])(?:${words})[-._ \\d/]`).test(names),
    )?.[0];
  const rules: ((path: string) => string | undefined)[] = [
    (path): string | undefined => SHARD.exec(path)?.[1],
    (path): string | undefined => wordIn(path.slice(0, path.lastIndexOf("/") + 1)),
    (path): string | undefined => wordIn(path.slice(path.lastIndexOf("/") + 1)),
    (): string => "train",
  ];
  const splits: Splits = new Map();
  for (const rule of rules) {
    for (const path of files) {
      const split = rule(path.slice(folder.length));
      if (split !== undefined && !splits.get(split)?.push(path)) splits.set(split, [path]);
    }
    if (splits.size > 0) break;
  }
  return splits;
}

function ofCommonestFormat(files: readonly string[]): string[] {
  const formatOf = (path: string): string | undefined => DATA_FILE.exec(path.toLowerCase())?.slice(1).find(Boolean);
  const groups = FORMATS.map((format) => files.filter((path) => formatOf(path) === format));
  return groups.reduce((most, group) => (group.length > most.length ? group : most));
}

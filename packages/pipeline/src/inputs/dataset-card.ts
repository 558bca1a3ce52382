// Which files make up each split of a dataset, as Python's `datasets` has it. The dataset's card, the YAML at the top of
// README.md, may declare them:
//
//     configs:
//       - config_name: main
//         data_files: [{ split: train, path: main/train-* }, { split: test, path: main/test-* }]
//
// Where it does not, they follow from the files' names. `chooseSplits` then says which splits are read.
import { posix } from "node:path";
import { isRecord, notice, option, type Phrase, phrase, quote } from "@x/contracts";
import { chooseSplits, DATA_FILE, type SplitFile, splitKindOf } from "@x/dataset-io";
import picomatch from "picomatch";
import { parse } from "yaml";
import { isText } from "../options/kinds.js";
import { PipelineError } from "../pipeline-error.js";
import type { FindFilesOptions } from "./found-file.js";

/** A dataset on the hub, or a copy of one in a folder. */
export interface Repository {
  /** What the user called it. */
  readonly name: string;
  readonly files: readonly string[];
  /** The text of each of `CARD_FILES`, empty where there is none. */
  readonly cards: readonly string[];
}

/** One entry under `configs`. */
export type CardConfig = Readonly<Record<string, unknown>>;

/** A file of a split. With a `fault` it cannot be read, which matters only if its split is chosen. */
interface Member extends SplitFile {
  readonly fault?: Phrase;
}

/** Files that `datasets` unpacks, and we do not. */
const PACKED_FILE = /\.(zip|tar|tgz|(jsonl?|ndjson|csv|tsv)\.(xz|bz2))$/i;
const ABOUT_THE_DATA = /(?:^|\/)(?:README\.md|(?:config|state|dataset_infos?|dataset_dict)\.json|dummy_data\.zip)$/;
const HIDDEN_STEP = /(?<=^|\/)(?:\.|__(?=[^/]*\/))/g;
const SHARD = /^data\/([^/]+)-\d{5}-of-\d{5}[^/]*$/;
const SPLIT_WORDS = Object.entries({
  train: "train|training",
  validation: "validation|valid|dev|val",
  test: "test|testing|eval|evaluation",
}).map(([split, words]) => [split, new RegExp(`(?:^|[-._ \\d/])(?:${words})[-._ \\d/]`)] as const);
/** Of equally common formats, the first is read. */
const FORMATS = [/\.parquet$/i, /\.(arrow|feather)$/i, /\.(jsonl?|ndjson)(\.\w+)?$/i, /\.[ct]sv(\.\w+)?$/i];
const READER_SETTINGS = "sep delimiter field encoding header names column_names skiprows filters".split(" ");
/** Real cards have hundreds of aliases, and the parser's default allows 100. */
const MAX_ALIASES = 100_000;

function refusal({ name }: Repository, code: string, reason: Phrase): PipelineError {
  return new PipelineError(code, phrase`${name}: ${reason}`);
}

export function readConfigs(repository: Repository): CardConfig[] {
  const [readme, standalone] = repository.cards.map((text) => text.replace(/\r\n?/g, "\n"));
  const [, header = ""] = /^\s*---[^\S\n]*\n([\s\S]*?)\n---[^\S\n]*(?:\n|$)/.exec(readme) ?? [];
  try {
    const settings = { uniqueKeys: false, merge: true, maxAliasCount: MAX_ALIASES, logLevel: "error" } as const;
    const configs: unknown = parse(standalone, settings)?.configs ?? parse(header, settings)?.configs;
    // Older cards list bare names, which say nothing of files.
    return Array.isArray(configs) ? configs.filter(isRecord) : [];
  } catch (cause) {
    const [reason] = (cause as Error).message.split("\n");
    throw refusal(repository, "invalid-data", phrase`its card is not valid YAML (${reason}). Name its files`);
  }
}

/** The files to read, by the config that the options name or else the default one. Without configs, nothing. */
export function chooseFromCard(
  repository: Repository,
  options: FindFilesOptions,
  configs: readonly CardConfig[] = readConfigs(repository),
): SplitFile[] | undefined {
  const { config: name, onNotice } = options;
  if (configs.length === 0 && (name ?? "default") === "default") return undefined;
  const names = configs.map(({ config_name }) => String(config_name));
  const found = configs.filter((config, at) =>
    name === undefined ? configs.length === 1 || config.default || names[at] === "default" : names[at] === name,
  );
  if (found.length !== 1) {
    const known = names.slice(0, 30).join(", ") + (names.length > 30 ? " and more" : "");
    const reason =
      name === undefined
        ? phrase`it has several configs. Choose one with ${option("config")}: ${known}`
        : phrase`${option("config")} is ${quote(name)}, but its configs are: ${known || "default"}`;
    throw refusal(repository, "invalid-option", reason);
  }

  const [config] = found;
  for (const key of READER_SETTINGS.filter((setting) => config[setting] !== undefined)) {
    const message = phrase`${repository.name}: its card sets ${key}, which does not apply here. The files are read as any others`;
    onNotice(notice("ignored-setting", message, { subject: key }));
  }
  const folder = posix.join(".", String(config.data_dir ?? ""), "/").replace(/^\.\/$/, "");
  if (!config.data_files) return chooseByNames(repository, folder, options);
  return choose(repository, declaredMembers(repository, config.data_files, folder), options);
}

function declaredMembers(repository: Repository, dataFiles: unknown, folder: string): Member[] {
  const entries = [dataFiles].flat();
  return (entries.every(isText) ? [{ split: "train", path: entries }] : entries).flatMap((entry) => {
    const patterns = isRecord(entry) ? [entry.path].flat() : [];
    if (!isRecord(entry) || entry.split === undefined || !patterns.every(isText)) {
      const reason = phrase`its card's data_files must be paths, or a list of entries with a split and a path`;
      throw refusal(repository, "invalid-data", reason);
    }
    const split = String(entry.split);
    const paths = patterns.map((pattern) => posix.join(".", folder, pattern));
    const found = paths.map((path) => matching(repository.files, path).filter((name) => name === path || isData(name)));
    // As in `datasets`, a pattern with a wildcard may match nothing, so long as the split has some file.
    const lacking = paths.find(
      (path, at) => found[at].length === 0 && (!/[*[\]]/.test(path) || found.flat().length === 0),
    );
    if (lacking === undefined) return found.flat().map((name): Member => ({ name, split }));
    const fault = phrase`its card lists ${lacking} for the ${split} split, but no such JSON, CSV, TSV, Parquet or Arrow file is there. Name the files to read`;
    return [{ name: lacking, split, fault }];
  });
}

/** The one path that is spelt so, or those that a pattern with `*`, `**`, `?` or `[…]` matches. */
export function matching(paths: readonly string[], pattern: string): string[] {
  if (paths.includes(pattern)) return [pattern];
  const glob = pattern.replace(/[()|+@]/g, "\\$&").replaceAll("[!", "[^");
  const matches = picomatch(glob, { nobrace: true, nonegate: true, dot: true });
  return paths.filter((path) => matches(path) && isVisible(path, pattern));
}

/** A hidden file or folder counts only if the pattern spells it out. */
function isVisible(path: string, pattern: string): boolean {
  return !ABOUT_THE_DATA.test(path) && path.match(HIDDEN_STEP)?.length === pattern.match(HIDDEN_STEP)?.length;
}

function isData(path: string): boolean {
  return DATA_FILE.test(path) || PACKED_FILE.test(path);
}

/**
 * The splits come from the first of these that some file follows: `data/SPLIT-00000-of-00001`, a split's word in a
 * folder's name, or in a file's name. Where a split comes in two formats, one is enough.
 */
export function chooseByNames(repository: Repository, folder: string, options: FindFilesOptions): SplitFile[] {
  const all = repository.files.filter((path) => path.startsWith(folder) && isData(path) && isVisible(path, folder));
  const wordsIn = (text: string): string[] => SPLIT_WORDS.flatMap(([split, word]) => (word.test(text) ? [split] : []));
  const rules: ((path: string) => string[])[] = [
    (path): string[] => SHARD.exec(path)?.slice(1) ?? [],
    (path): string[] => wordsIn(path.slice(0, path.lastIndexOf("/") + 1)),
    (path): string[] => wordsIn(posix.basename(path)),
  ];
  const byRule = rules.map((rule) =>
    all.flatMap((name) => rule(name.slice(folder.length)).map((split) => ({ name, split }))),
  );
  let members: Member[] = byRule.find(({ length }) => length > 0) ?? [];
  // `datasets` passes over `data.jsonl` beside `test.jsonl`, which leaves nothing to train on.
  if (members.every(({ split = "" }) => /^(test|validation)$/.test(splitKindOf(split) ?? ""))) {
    const named = new Set(members.map(({ name }) => name));
    const rest = all.filter((name) => !named.has(name));
    members = [...rest.map((name) => ({ name, split: splitKindOf(name.slice(folder.length)) ?? "train" })), ...members];
  }
  members = [...new Set(members.map(({ split }) => split))].flatMap((split) =>
    ofCommonestFormat(members.filter((member) => member.split === split)),
  );

  const used = new Set(members.map(({ name }) => name));
  const others = all.filter((name) => !used.has(name));
  if (others.length > 0) {
    const message = phrase`${repository.name}: ${others.length} file(s) in no split, or in a second format, are not read, such as ${others[0]}`;
    options.onNotice(notice("file-not-read", message, { subject: others[0] }));
  }
  return choose(repository, members, options);
}

/** An archive may hold any format, so it stays. */
function ofCommonestFormat(members: readonly Member[]): Member[] {
  const counts = FORMATS.map((format) => members.filter(({ name }) => format.test(name)).length);
  const commonest = FORMATS[counts.indexOf(Math.max(...counts))];
  return members.filter(({ name }) => commonest.test(name) || !FORMATS.some((format) => format.test(name)));
}

function choose(repository: Repository, members: readonly Member[], options: FindFilesOptions): SplitFile[] {
  if (members.length === 0) {
    const seen = repository.files.filter((file) => !/^\.|^README/.test(file)).slice(0, 5);
    const reason = phrase`no JSON, CSV, TSV, Parquet or Arrow file is there. The dataset has: ${seen.join(", ") || "no files"}`;
    throw refusal(repository, "file-not-found", reason);
  }
  const chosen = chooseSplits(repository.name, members, options);
  for (const { name, split = "train", fault } of chosen) {
    if (fault) throw refusal(repository, "file-not-found", fault);
    if (!PACKED_FILE.test(name)) continue;
    const reason = phrase`the ${split} split has ${name}, which is packed in a way that is not read here. Unpack it, or name the files to read, or add @refs/convert/parquet to the dataset's name`;
    throw refusal(repository, "unsupported-format", reason);
  }
  return [...new Map(chosen.map((member) => [member.name, member])).values()];
}

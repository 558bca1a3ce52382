// The one resolver: from the paths that a user gives to the files that a job reads.
//
//     a file, or -            itself, whatever its name
//     a folder, hf://…        the data files of the splits that are asked for; a card may say which those are
//     a source tree           each text file as one row, for a job that takes them
import { existsSync, readFileSync, statSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { option, phrase } from "@x/contracts";
import { chooseSplits, findInputs, type InputFile, splitKindOf } from "@x/dataset-io";
import { optionError } from "../pipeline-error.js";
import type { JobInput } from "../run/mapping.js";
import { CARD_FILES, type FindFilesOptions, type FoundFile } from "./found-file.js";
import { createLogMarker, findLogs } from "./log-files.js";

export interface Found {
  readonly files: FoundFile[];
  /** The folders that were searched for data files, where a later run would find an output too. */
  readonly dataFolders: string[];
}

/** The last argument says what a job reads besides dataset files: source trees, logs, or formats of its own. */
export async function findFiles(
  paths: readonly string[],
  options: FindFilesOptions,
  { trees, logs, listFolder }: Pick<JobInput, "trees" | "logs" | "listFolder"> = {},
): Promise<Found> {
  if (paths.indexOf("-") !== paths.lastIndexOf("-"))
    throw optionError('standard input can be read once: give "-" once');
  const finder = trees && (await (await import("./source-tree.js")).createTreeFinder(trees, options));
  const dataFolders: string[] = [];
  const markLogs = createLogMarker(options);
  let usesConfig = false;

  async function datasetAt(path: string): Promise<FoundFile[]> {
    if (!existsSync(path) || !statSync(path, { bigint: true }).isDirectory()) return findInputs([path], options);
    const own = listFolder?.(path);
    if (own) {
      const chosen = chooseSplits(path, own, options);
      return chosen.map(({ name, ...file }) => ({ ...file, split: file.split ?? splitKindOf(name) }));
    }
    dataFolders.push(path);
    const cards = CARD_FILES.map((name) =>
      existsSync(join(path, name)) ? readFileSync(join(path, name), "utf8") : "",
    );
    if (!cards.some((card) => /^configs:/m.test(card))) {
      return (logs && (await findLogs(path, options, logs, markLogs))) ?? findInputs([path], options);
    }

    const { chooseFromCard } = await import("./dataset-card.js");
    const all = await findInputs([path], { split: "all", onNotice: options.onNotice });
    const byName = new Map(all.map((file) => [relative(path, file.path).replaceAll(sep, "/"), file]));
    const chosen = chooseFromCard({ name: path, files: [...byName.keys()], cards }, options);
    usesConfig ||= chosen !== undefined;
    return (
      chosen?.map(({ name, split }) => ({ ...(byName.get(name) as InputFile), split })) ?? findInputs([path], options)
    );
  }

  async function filesAt(path: string): Promise<FoundFile[]> {
    if (!path.startsWith("hf://")) return finder ? finder.filesAt(path, datasetAt) : datasetAt(path);
    usesConfig = true;
    const found: FoundFile[][] = [];
    for (const { path: cached, ...file } of await (await import("./hub-datasets.js")).findHubFiles(path, options)) {
      found.push((await filesAt(cached)).map((each) => ({ ...each, ...file })));
    }
    return found.flat();
  }

  const found: FoundFile[][] = [];
  for (const path of paths) found.push(await filesAt(path));
  if (options.config !== undefined && !usesConfig) {
    throw optionError(phrase`${option("config")} is for hf://datasets/, or for a folder whose card declares configs`);
  }
  const files = logs ? await markLogs(found.flat()) : found.flat();
  finder?.finish(files, paths);
  return { files, dataFolders };
}

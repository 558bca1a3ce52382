// Which files are agents' logs. Their first records tell, whatever their names.
import { dirname, relative, sep } from "node:path";
import { type Notice, notice, phrase } from "@x/contracts";
import { chooseSplits, findInputs, type InputFile, type Row, readBatches, splitKindOf } from "@x/dataset-io";
import { problemOf } from "../pipeline-error.js";
import type { LogInput } from "../run/mapping.js";
import type { FindFilesOptions, FoundFile } from "./found-file.js";
import { MAX_LOG_RECORD_BYTES, parseSome } from "./logs.js";

const TABLE = /\.(?:(?:csv|tsv)(?:\.\w+)?|parquet|arrow|feather)$/i;
const SPLIT_NAME = /^[a-z]+(?:-\d+-of-\d+)?(?:\.\w+)*$/i;

/** Each `import` looks for its package on the disk again. */
let library: typeof import("@x/agent-logs") | undefined;

/** A file with a fault counts as a dataset, so that reading it reports the fault. */
async function kindOf(
  file: InputFile,
  { encoding }: FindFilesOptions,
  isConversation: LogInput["isConversation"] = (): boolean => true,
): Promise<"log" | "dataset" | "other"> {
  if (file.bytes === undefined || TABLE.test(file.path)) return "dataset";
  library ??= await import("@x/agent-logs");
  const { detectLogFormat, RECORDS_TO_DETECT } = library;
  const reading = { encoding, batchRows: RECORDS_TO_DETECT, maxRowBytes: MAX_LOG_RECORD_BYTES, listColumn: "messages" };
  try {
    for await (const { rows } of readBatches([file], reading)) {
      const records = parseSome(rows);
      if (detectLogFormat(records, file.path)) return "log";
      // A log that was cut in its first line cannot be told, and a reject would show its credentials.
      if (rows.length === 1 && records.length === 0) return "other";
      return records.length === 0 || records.some((record) => isConversation(record as Row)) ? "dataset" : "other";
    }
  } catch (error) {
    if (!problemOf(error)) throw error;
  }
  return "dataset";
}

/** Gives each file its `isLog`. It looks into a file once, however often it is asked. */
export type LogMarker = (files: readonly FoundFile[]) => Promise<FoundFile[]>;

export function createLogMarker(search: FindFilesOptions): LogMarker {
  const verdicts = new Map<string, boolean>();
  return async (files) => {
    const marked: FoundFile[] = [];
    for (const file of files) {
      const isLog = file.isLog ?? verdicts.get(file.path) ?? (await kindOf(file, search)) === "log";
      verdicts.set(file.path, isLog);
      marked.push({ ...file, isLog });
    }
    return marked;
  };
}

/** In folders below its log, an agent saves its tools' output and copies of its requests, which may look like datasets. */
function isByProduct(path: string, logFolders: ReadonlySet<string>): boolean {
  if (!/\.json$/i.test(path)) return false;
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    if (logFolders.has(dirname(folder))) return true;
  }
  return false;
}

/** The files to read of a folder that holds logs; nothing for any other folder. */
export async function findLogs(
  folder: string,
  search: FindFilesOptions,
  logs: LogInput,
  markLogs: LogMarker,
): Promise<FoundFile[] | undefined> {
  const others: string[] = [];
  const files: (FoundFile & { name: string })[] = [];
  function onNotice({ code, subject = "" }: Notice): void {
    if (code === "file-not-read") others.push(subject);
  }
  const marked = await markLogs(await findInputs([folder], { split: "all", onNotice }));
  if (!marked.some(({ isLog }) => isLog)) return undefined;
  for (const { split: _, ...file } of marked) {
    const kind = file.isLog ? "log" : await kindOf(file, search, logs.isConversation);
    const steps = relative(folder, file.path).split(sep);
    // A log's path names a project or a task, such as pytest-dev__pytest-5227. Only a whole name makes it a split.
    const name = steps.map((step) => (kind !== "log" || SPLIT_NAME.test(step) || !splitKindOf(step) ? step : "…"));
    if (kind === "other") others.push(file.path);
    else files.push({ ...file, name: name.join("/"), isLog: kind === "log" });
  }
  const logFolders = new Set(files.filter(({ isLog }) => isLog).map(({ path }) => dirname(path)));
  const isKept = ({ path, isLog }: FoundFile): boolean => isLog || !isByProduct(path, logFolders);
  for (const file of files) if (!isKept(file)) others.push(file.path);
  if (others.length > 0) {
    const message = phrase`files beside the logs are neither logs nor datasets, and are not read (${others.length}, first ${others[0]})`;
    search.onNotice(notice("file-not-read", message, { place: { file: others[0] }, subject: folder }));
  }
  return chooseSplits(folder, files.filter(isKept), {
    split: search.split,
    forTraining: search.forTraining,
    onNotice: search.onNotice,
  }).map(({ name, ...file }) => ({ ...file, split: splitKindOf(name) }));
}

// From the `inputs` option to batches of rows that are not parsed yet.
import { isRecord, type Notice } from "@x/contracts";
import { type InputFile, type RawBatch, type RawRow, type Row, readBatches, type Shard } from "@x/dataset-io";
import { isText } from "../options/kinds.js";
import type { InputOptions, Inputs } from "../options/rows.js";
import type { JobInput, JobThread } from "../run/mapping.js";
import { findFiles } from "./find-files.js";
import { withLimit } from "./first-rows.js";
import type { FoundFile } from "./found-file.js";
import { withLogs } from "./log-source.js";
import { MAX_LOG_RECORD_BYTES } from "./logs.js";

/** The `file` in the place of a row that came from an iterable. */
const GIVEN_ROWS = "inputs";
const BATCH_ROWS = 512;

/** Where a job's rows come from. */
export interface Source {
  /** None for an iterable. */
  readonly files: readonly FoundFile[];
  /** The files that no output may touch. `FOLDER/**` stands for all that is, or will be, in a folder. */
  readonly protectedPaths: readonly string[];
  /** Whether the files are of several splits, so that a row must be marked with its file. */
  readonly joinsSplits: boolean;
  /** False for a pipe or an iterable. */
  readonly canReadAgain: boolean;
  /** Under a `limit`: the last row of a file that is read, or -1. */
  lastRowOf?(file: InputFile): Promise<number>;
  /** Reads all the files, or only `some` of them. */
  read(shard?: Shard, some?: readonly InputFile[]): AsyncGenerator<RawBatch>;
  /** What there is to say of the logs and the credentials that were read. */
  notices(): readonly Notice[];
}

/** The paths in `inputs`; none if it holds rows. */
export function pathsOf(inputs: Inputs): readonly string[] {
  if (isText(inputs)) return [inputs];
  return Array.isArray(inputs) && inputs.every(isText) ? inputs : [];
}

export async function openSource(
  {
    inputs,
    encoding,
    split,
    config,
    signal,
  }: Pick<InputOptions, "inputs" | "encoding" | "split" | "config" | "signal">,
  { input = {}, purpose }: { readonly input?: JobInput; readonly purpose?: string },
  thread?: Pick<JobThread, "notify">,
): Promise<Source> {
  const { batchRows, columns, jsonColumns, listColumn, expand, bareTsvColumns } = input;
  const reading = { columns, jsonColumns, listColumn, expand, bareTsvColumns, encoding, batchRows };
  const paths = pathsOf(inputs);
  async function reader(read: Source["read"], files: Source["files"]): Promise<Pick<Source, "read" | "notices">> {
    return input.logs || input.redact ? withLogs(read, files, input, signal) : { read, notices: (): Notice[] => [] };
  }
  if (paths.length === 0) {
    const rows = inputs as AsyncIterable<object>;
    const read = (shard?: Shard): AsyncGenerator<RawBatch> => batchesOf(rows, input, shard, batchRows);
    return withLimit(
      { files: [], protectedPaths: [], joinsSplits: false, canReadAgain: false, ...(await reader(read, [])) },
      input,
    );
  }
  const forTraining = purpose === "training";
  const onNotice = thread?.notify ?? ((): void => {});
  const finding = { split, config, encoding, signal, forTraining, onNotice };
  const { files, dataFolders } = await findFiles(paths, finding, input);
  const names = new Map(files.map(({ path, name }) => [path, name]));
  const maxRowBytes = files.some(({ isLog }) => isLog) ? MAX_LOG_RECORD_BYTES : undefined;
  async function* readFiles(shard?: Shard, some: readonly InputFile[] = files): AsyncGenerator<RawBatch> {
    for await (const batch of (input.readFiles ?? readBatches)(some, { ...reading, maxRowBytes, shard })) {
      yield { ...batch, file: names.get(batch.file) ?? batch.file };
    }
  }
  const source: Source = {
    files,
    protectedPaths: [...files.map(({ path }) => path), ...dataFolders.map((folder) => `${folder}/**`)],
    joinsSplits: new Set(files.map((file) => file.split ?? "train")).size > 1,
    canReadAgain: files.every(({ bytes }) => bytes !== undefined),
    ...(await reader(readFiles, files)),
  };
  return withLimit(source, input);
}

async function* batchesOf(
  values: Iterable<object> | AsyncIterable<object>,
  { expand }: JobInput,
  { index, count }: Shard = { index: 0, count: 1 },
  batchRows: number = BATCH_ROWS,
): AsyncGenerator<RawBatch> {
  const rows: RawRow[] = [];
  let row = 0;
  for await (const given of values) {
    for (const value of (isRecord(given) && expand?.(given as Row)) || [given]) {
      if (row % count === index) rows.push({ row, content: { value } });
      row++;
      if (rows.length >= batchRows) yield { file: GIVEN_ROWS, rows: rows.splice(0) };
    }
  }
  if (rows.length > 0) yield { file: GIVEN_ROWS, rows };
}

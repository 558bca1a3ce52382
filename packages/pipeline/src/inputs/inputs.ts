// From the `inputs` option to batches of rows that are not parsed yet.
import { type InputFile, type RawBatch, type RawRow, type Row, readBatches, type Shard } from "@x/dataset-io";
import type { JobThread, RowJob } from "../run/job.js";
import { choice, count, isRecord, isText, type OptionRules, required, TEXT, valueThat } from "../run/option-rules.js";
import { RUN_OPTIONS, type RunOptions } from "../run/run.js";
import { type FoundFile, findFiles } from "./find-files.js";
import type { TreeOptions } from "./source-tree.js";

/** Files, folders, `hf://datasets/OWNER/NAME` and `-` for standard input; or the rows themselves. */
export type Inputs = string | readonly string[] | Iterable<object> | AsyncIterable<object>;

/** The options of every job that reads rows. */
export interface InputOptions extends RunOptions {
  readonly inputs: Inputs;
  /** What a bad row does to the run. Default: `"stop"`. */
  readonly onError?: "stop" | "skip";
  /** A JSON Lines file for the rows that are skipped or dropped, each with its reason. */
  readonly rejects?: string;
  /** The encoding of JSON and CSV files, such as `windows-1252`. Default: UTF-8. */
  readonly encoding?: string;
  /** The threads to use, the main one included. Default: all cores on large files. */
  readonly workers?: number;
  /** Read only this part of the input. */
  readonly shard?: Shard;
  /**
   * Which splits of a folder to read: a name, several with commas between, or `all`. Default: all, but a job that makes
   * training rows passes over the test and validation splits beside a train split.
   */
  readonly split?: string;
  /** The config of a dataset on the hub. Default: the one that its card makes the default. */
  readonly config?: string;
  /** A file for the report's counts, as JSON. */
  readonly summary?: string;
}

export const MAX_WORKERS = 1024;

export const INPUT_OPTIONS: OptionRules<InputOptions> = {
  ...RUN_OPTIONS,
  inputs: required(
    valueThat(
      (value) => Symbol.iterator in Object(value) || Symbol.asyncIterator in Object(value),
      "a list of files, or an iterable of rows",
    ),
  ),
  onError: choice("stop", "skip"),
  rejects: TEXT,
  encoding: TEXT,
  workers: count(1, MAX_WORKERS),
  shard: valueThat(isShard, "{ index, count }, with an index from 0 to count - 1"),
  split: TEXT,
  config: TEXT,
  summary: TEXT,
};

function isShard(value: unknown): boolean {
  const { index, count } = (isRecord(value) ? value : {}) as Record<keyof Shard, number>;
  return Number.isSafeInteger(index) && Number.isSafeInteger(count) && index >= 0 && index < count;
}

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
  /** Reads all the files, or only `some` of them. */
  read(shard?: Shard, some?: readonly InputFile[]): AsyncGenerator<RawBatch>;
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
  {
    input = {},
    batchRows,
    purpose,
  }: Pick<RowJob, "batchRows"> & {
    readonly input?: RowJob["input"] & { trees?: TreeOptions };
    readonly purpose?: string;
  },
  thread?: Pick<JobThread, "notify">,
): Promise<Source> {
  const paths = pathsOf(inputs);
  if (paths.length === 0) {
    const rows = inputs as AsyncIterable<object>;
    const read = (shard?: Shard): AsyncGenerator<RawBatch> => batchesOf(rows, input, shard, batchRows);
    return { files: [], protectedPaths: [], joinsSplits: false, canReadAgain: false, read };
  }
  const forTraining = purpose === "training" || input.forTraining;
  const onNotice = thread?.notify ?? ((): void => {});
  const finding = { split, config, encoding, signal, forTraining, trees: input.trees, onNotice };
  const { files, dataFolders } = await findFiles(paths, finding);
  const names = new Map(files.map(({ path, name }) => [path, name]));
  return {
    files,
    protectedPaths: [...files.map(({ path }) => path), ...dataFolders.map((folder) => `${folder}/**`)],
    joinsSplits: new Set(files.map((file) => file.split ?? "train")).size > 1,
    canReadAgain: files.every(({ bytes }) => bytes !== undefined),
    async *read(shard?: Shard, some: readonly InputFile[] = files): AsyncGenerator<RawBatch> {
      for await (const batch of (input.readFiles ?? readBatches)(some, { ...input, encoding, shard, batchRows })) {
        yield { ...batch, file: names.get(batch.file) ?? batch.file };
      }
    },
  };
}

async function* batchesOf(
  values: Iterable<object> | AsyncIterable<object>,
  { expand }: NonNullable<RowJob["input"]>,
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

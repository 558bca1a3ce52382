import type { ColumnTypes, EncodeOptions, InputFile, ReadOptions, Row, RowPlace } from "@x/dataset-io";

/** The totals of `RowContext.count` over all threads. A name that was never counted gives 0. */
export interface Counts {
  get(name: string): number;
  /** In the order of first use. */
  entries(): [name: string, total: number][];
}

/** What a job knows and can say about the row in hand. What it says of a row that then fails is forgotten. */
export interface RowContext {
  readonly place: RowPlace;
  /** Adds to a statistic. Default: 1. */
  count(name: string, amount?: number): void;
  /** The summary shows each distinct message once, with its number of rows and the first of them. */
  warn(message: string): void;
  /** Leaves the row out on purpose: `return context.drop("longer than --max-length")`. */
  drop(reason: string): [];
}

/** A step on the main thread that sees the job's rows in input order, such as packing. What it returns is written. */
export interface RowStage {
  /** Rows from workers are structured clones: instances of classes arrive as plain objects. */
  push(row: Row): Iterable<Row>;
  end(): Iterable<Row>;
}

/** How a job's input is read. */
export interface JobInput extends Pick<ReadOptions, "columns" | "jsonColumns" | "parse" | "expand"> {
  /** Replaces the search for dataset files. */
  findFiles?(paths: readonly string[]): Promise<InputFile[]>;
}

/** The work of a command that goes through rows. */
export interface RowJob {
  readonly input?: JobInput;
  /** The types of all the columns that may be written, less `row` and `file`. Without them, types are inferred. */
  readonly types?: ColumnTypes;
  readonly stringify?: EncodeOptions["stringify"];
  /** Put `row`, and `file` with several inputs, in front of each row that `run` returns. Default: true. */
  readonly addsPlace?: boolean;
  /** False for a command that only reports. Default: true. */
  readonly writesRows?: boolean;
  /** The most rows that a thread takes at once. Lower it if a row takes many milliseconds. Default: 512. */
  readonly batchRows?: number;
  /**
   * The rows that one row gives. Threads share the rows out, so the result must not depend on earlier rows. An error
   * with a kebab-case `code`, as all our packages throw, makes this a bad row; any other is a fault of the program.
   */
  run(row: Row, context: RowContext): Row | readonly Row[] | Promise<Row | readonly Row[]>;
  readonly stage?: RowStage;
  /** Whether the rest of the input can be left unread. It is asked on the main thread, so it suits one thread only. */
  isDone?(): boolean;
  /** The command's own lines of the closing summary. */
  summarize?(counts: Counts): readonly string[];
}

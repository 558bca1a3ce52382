// What a job is. `run-job.ts` runs one.
import type { Notice, Phrase } from "@x/contracts";
import type {
  BatchOptions,
  ColumnTypes,
  InputFile,
  RawBatch,
  ReadOptions,
  Row,
  RowPlace,
  WriteOptions,
} from "@x/dataset-io";
import type { OpenOutput, OutputOwner } from "../outputs/outputs.js";
import type { OptionRules } from "./option-rules.js";

/** A job whose rows can be shared out among threads. `worker.ts` lists them all. */
export interface JobDefinition<Options> {
  readonly name: string;
  readonly options: OptionRules<Options>;
  /**
   * Runs on the main thread first, then once in each worker. It loads its libraries with `await import`, so that a run
   * waits only for those that it uses.
   */
  setUp(options: Options, thread: JobThread): Promise<RowJob>;
}

/** The thread that a job is set up on. */
export interface JobThread {
  readonly isMain: boolean;
  /** Reports something about the whole run. Workers stay silent, since they repeat what the main thread has done. */
  notify(notice: Notice): void;
  /** On the main thread, offers the workers a value that `structuredClone` can copy. It is made only if some start. */
  handOver(name: string, make: () => unknown): void;
  /** In a worker, the value that was handed over. */
  received<Value>(name: string): Value | undefined;
}

/** The work on each row. */
export interface RowJob {
  readonly input?: JobInput;
  /** The types of all the columns that may be written, less `row` and `file`. Without them, types are inferred. */
  readonly types?: ColumnTypes;
  /**
   * For a job that gives rows of several kinds, which cannot share a Parquet or Arrow file: the types of a table that
   * starts with this row, or has none. A row with any other column is then a bad row.
   */
  tableTypes?(first: Row | undefined): ColumnTypes;
  /** A column that only some rows give. A table has it if a row of the first batch gives it, or `keep` names it. */
  readonly optionalColumn?: string;
  /** Rows may also have columns of the input that `types` lacks, whose types a table then infers. */
  readonly keepsColumns?: boolean;
  /** The tokenizer's number of ids, by which Megatron's files get 16 or 32 bits for each. */
  readonly vocabularySize?: number;
  /** Put `row`, and `file` with several inputs, in front of each row that `run` returns. Default: true. */
  readonly addsPlace?: boolean;
  /** The most rows that a thread takes at once. Lower it if a row takes many milliseconds. Default: 512. */
  readonly batchRows?: number;
  /**
   * The rows that one row gives. Threads share the rows out, so the result must not depend on earlier rows. An error
   * with a kebab-case `code`, as all our packages throw, makes this a bad row; any other is a fault of the program.
   */
  run(row: Row, context: RowContext): Row | readonly Row[] | Promise<Row | readonly Row[]>;
  /** Sees each batch on the main thread before any thread works on it, for a rule that spans rows, such as unique ids. */
  screen?(batch: RawBatch): RawBatch;
  readonly stage?: RowStage;
  /** Asked after each batch, on the thread that ran it, for plain data to send back beside its rows. */
  summarize?(): unknown;
  /** For an output that is more than one file: opens it, on the main thread. It gets a table's rows, as values. */
  readonly openOutput?: (options: WriteOptions, run: OutputOwner) => Promise<OpenOutput>;
  /** Whether the rest of the input can be left unread. It is asked on the main thread, so it suits one thread only. */
  isDone?(): boolean;
}

/** How a job's input is read. */
export interface JobInput
  extends Pick<
    ReadOptions,
    "columns" | "jsonColumns" | "listColumn" | "exact" | "expand" | "bareTsvColumns" | "forTraining"
  > {
  /** Throws if a run over all the rows shows that an option was wrong. The output is then not kept. */
  confirm?(notices: readonly (Notice & { readonly rows?: number })[], goodRows: number): void;
  /** Replaces the readers of dataset files. */
  readFiles?(files: readonly InputFile[], options: BatchOptions): AsyncGenerator<RawBatch>;
}

/** What a job knows and can say about the row in hand. What it says of a row that then fails is forgotten. */
export interface RowContext {
  readonly place: RowPlace;
  /** Adds to one of the report's `counts`. Default: 1. */
  count(name: string, amount?: number): void;
  /** The report has one notice for each cause and subject, with its number of rows and the first of them. */
  warn(notice: Notice | string): void;
  /** Leaves the row out on purpose: `return context.drop("too-long", "it is too long")`. */
  drop(code: string, reason: string | Phrase): [];
}

/** A step on the main thread that sees the job's rows in input order, such as packing. What it returns is written. */
export interface RowStage {
  /** The types of all the columns that it writes. `namesFiles` says whether the rows that it gets have a `file`. */
  types(namesFiles: boolean): ColumnTypes;
  /** Rows from workers are structured clones: instances of classes arrive as plain objects. */
  push(row: Row): Iterable<Row>;
  end(): Iterable<Row>;
}

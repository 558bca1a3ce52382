// A mapping is a job's work on each row. It turns a row into items, which keep their type until the sink makes rows of them.
import type { Notice, Phrase } from "@x/contracts";
import type {
  BatchOptions,
  ColumnTypes,
  InputFile,
  RawBatch,
  RawContent,
  ReadOptions,
  Row,
  RowPlace,
  SplitFile,
} from "@x/dataset-io";
import type { TreeOptions } from "../inputs/source-tree.js";

/** The thread that a mapping is set up on. */
export interface JobThread {
  /** Puts off writing a side file until the job has succeeded, so that a refusal leaves none. Workers lack it. */
  onSuccess?(write: () => void | Promise<void>): void;
  /** Reports something about the whole run. Workers stay silent, since they repeat what the main thread has done. */
  notify(notice: Notice): void;
  /** On the main thread, offers the workers a value that `structuredClone` can copy. It is made only if some start. */
  handOver(name: string, make: () => unknown): void;
  /** In a worker, the value that was handed over. */
  received<Value>(name: string): Value | undefined;
}

/** A mapping that workers can find by its name, and set up for themselves. */
export interface SharedMapping<Options = never> {
  readonly name: string;
  map?(options: Options, thread: JobThread): Promise<Mapping<object>>;
}

/** The work on each row. Its items are the rows to write, unless `output.toRow` makes those. */
export interface Mapping<Item extends object = Row> {
  readonly input?: JobInput;
  /**
   * The items that one row gives. Threads share the rows out, so the result must not depend on earlier rows. An error
   * with a kebab-case `code`, as all our packages throw, makes this a bad row; any other is a fault of the program.
   */
  mapRow(row: Row, context: RowContext): Item | readonly Item[] | Promise<Item | readonly Item[]>;
  readonly gatherer?: Gatherer<Item>;
  readonly output?: JobOutput<Item>;
}

/** How a job's input is read. */
export interface JobInput
  extends Pick<ReadOptions, "columns" | "jsonColumns" | "listColumn" | "exact" | "expand" | "bareTsvColumns"> {
  /** The most rows that a thread takes at once. Lower it if a row takes many milliseconds. Default: 512. */
  readonly batchRows?: number;
  /** Puts a quicker parser of the job's own around the usual one. */
  wrapParser?(parse: (content: RawContent) => Row): (content: RawContent) => Row;
  /** Whether a row is taken. One that is not is dropped, for the reason that this gives its context. */
  where?(row: Row, context: RowContext): boolean;
  /** The input ends after so many rows that are taken. */
  readonly limit?: number;
  /** Sees each batch on the main thread before any thread works on it, for a rule that spans rows, such as unique ids. */
  screen?(batch: RawBatch): RawBatch;
  /** Whether the rest of the input can be left unread. It is asked on the main thread, so it suits one thread only. */
  isDone?(): boolean;
  /** Throws if a run over all the rows shows that an option was wrong. The output is then not kept. */
  confirm?(notices: readonly (Notice & { readonly rows?: number })[], goodRows: number): void;
  /** For a job that reads source trees as well as dataset files. */
  readonly trees?: TreeOptions;
  /** For a job that reads agents' logs as well as dataset files. */
  readonly logs?: LogInput;
  /** Replace credentials in every row, or in none. Default: in logs alone. */
  readonly redact?: boolean;
  /** The files of a folder in the job's own formats, among which the splits are then chosen; nothing if it has none. */
  listFolder?(folder: string): (InputFile & SplitFile)[] | undefined;
  /** Replaces the readers of dataset files. */
  readFiles?(files: readonly InputFile[], options: BatchOptions): AsyncGenerator<RawBatch>;
}

/** How agents' logs are read. */
export interface LogInput {
  readonly allowGaps?: boolean;
  /** False for a model that takes none. */
  readonly pictures?: boolean;
  readonly dropRoles?: readonly string[];
  readonly strict?: boolean;
  /** Tells a dataset from the settings and indexes that an agent keeps beside its logs. */
  isConversation(row: Row): boolean;
  /** Whether an option has already made up for what a notice with this code says. */
  isNeedless(code: string): boolean;
}

/** The columns that a job writes. */
export interface JobOutput<Item = Row> {
  /** The types of all the columns that may be written, less `row` and `file`. Without them, types are inferred. */
  readonly types?: ColumnTypes;
  /** Rows may also have columns of the input that `types` lacks, whose types a table then infers. */
  readonly keepsColumns?: boolean;
  /** Put `row`, and `file` with several inputs, in front of each row. Default: true. */
  readonly addsPlace?: boolean;
  /** Without `addsPlace`: still name each row's `file` where several splits are joined. */
  readonly marksSplits?: boolean;
  /** The tokenizer's number of ids, by which Megatron's files get 16 or 32 bits for each. */
  readonly vocabularySize?: number;
  /** The row for an item that is not one already. */
  toRow?(item: Item): Row;
  /**
   * For items of several kinds, which cannot share a Parquet or Arrow file: the types of a table that starts with these
   * items. An item with any other column is then a bad row.
   */
  tableTypes?(first: readonly Item[]): ColumnTypes;
  /** A column that only some items give. With it, `tableTypes` gets a whole batch's items, and not only one row's. */
  readonly optionalColumn?: string;
  /** Asked after each batch, on the thread that ran it, for plain data to send back beside its rows. */
  summarize?(): unknown;
}

/** What a job knows and can say about the row in hand. What it says of a row that then fails is forgotten. */
export interface RowContext {
  readonly place: RowPlace;
  /** Adds to one of the report's `counts`. Default: 1. */
  count(name: string, amount?: number): void;
  /** The report has one notice for each cause and subject, with its number of rows and the first of them. */
  warn(notice: Notice): void;
  /** Leaves the row out on purpose: `return context.drop("too-long", "it is too long")`. */
  drop(code: string, reason: string | Phrase): [];
}

/** The columns that lead from an output row back to its input. */
export type PlaceColumns = {
  readonly dataset?: string;
  readonly file?: string;
  readonly row: number;
  readonly line?: number;
};

/** A step on the main thread that sees all the items in input order, such as packing. What it returns is written. */
export interface Gatherer<Item = Row> {
  /** The types of all the columns that it writes. `namesFiles` says whether the places that it gets have a `file`. */
  types?(namesFiles: boolean): ColumnTypes;
  /** Items from workers are structured clones: instances of classes arrive as plain objects. */
  push(item: Item, place: PlaceColumns): readonly Row[];
  end?(): readonly Row[];
}

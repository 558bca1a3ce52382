// A job is declared once. Its function, its command, its help and its place in the workers all come from the declaration.
import type { Phrase } from "@x/contracts";
import type { Given, OptionTable, Settled } from "../options/option.js";
import type { RowOptions } from "../options/rows.js";
import type { JobThread, Mapping, SharedMapping } from "./mapping.js";
import type { Report } from "./report.js";
import { type Purpose, type Run, type RunOptions, withRun } from "./run.js";
import { runRows } from "./run-rows.js";

/** All that there is to say about a job. */
export interface JobDeclaration<Table extends OptionTable, Result, PrintTable extends OptionTable> {
  /** The words that follow `tokenprep`, such as `qa features`. */
  readonly name: string;
  /** One line, for the list of commands. */
  readonly help: string;
  /** Shown under that line in the command's own help. */
  readonly details?: string | Phrase;
  /** Whole command lines. */
  readonly examples: readonly [string, ...string[]];
  readonly options: Table;
  /** A job that makes training data passes over test and validation splits, unless they are asked for. */
  readonly purpose: Purpose | ((options: Settled<Table>) => Purpose);
  /**
   * Sets up the work on each row: on the main thread first, then once in each worker. It loads its libraries with
   * `await import`, so that a run waits only for those that it uses.
   */
  map?(options: Settled<Table>, thread: JobThread): Promise<Mapping<object>>;
  /** For a job that is more than one pass from `inputs` to `output`, or whose result is more than the report. */
  run?(options: Settled<Table>, run: Run): Promise<Result>;
  /** Further mappings that `run` shares out among workers. */
  readonly steps?: readonly SharedMapping[];
  /** The job's own lines of the closing summary. One that names an option is a phrase. */
  closingLines?(result: Result, options: Settled<Table>): readonly (string | Phrase)[];
  /** Options that change only how the result is printed. The job's function does not take them. */
  readonly printOptions?: PrintTable;
  /** The result as text, for standard output. Text from the data must go through `terminalSafe`. */
  print?(result: Result, options: Given<Table> & Given<PrintTable>): string | Promise<string>;
  /** The result as HTML, for a notebook. */
  display?(result: Result): Promise<string>;
  /** Whether the result is a failure, for which the command exits with 1. */
  fails?(result: Result): boolean;
}

/** A job's function, which carries its declaration. */
export interface Job<Table extends OptionTable, Result, PrintTable extends OptionTable> {
  (options: Given<Table> & RunOptions): Promise<Result>;
  readonly declaration: JobDeclaration<Table, Result, PrintTable>;
}

/** Any job, as a front end sees it. */
export type AnyJob = Job<OptionTable, unknown, OptionTable>;

/** The options of a job's function: `OptionsOf<typeof prepareChat>`. */
export type OptionsOf<Declared extends (options: never) => unknown> = Parameters<Declared>[0];

/** Makes a job's function. It checks the options and their paths, and then runs the job on as many threads as pay. */
export function defineJob<
  Table extends OptionTable,
  Result = Report,
  PrintTable extends OptionTable = Record<never, never>,
>(declaration: JobDeclaration<Table, Result, PrintTable>): Job<Table, Result, PrintTable> {
  async function work(options: Settled<Table>, run: Run): Promise<Result> {
    if (declaration.run) return declaration.run(options, run);
    if (!declaration.map) throw new Error(`the job ${declaration.name} has neither map nor run`);
    const mapping = await declaration.map(options, run);
    return runRows(mapping, options as object as RowOptions, run, { workerOptions: options }) as Promise<Result>;
  }
  return Object.assign((options: Given<Table> & RunOptions) => withRun(declaration, options, work), { declaration });
}

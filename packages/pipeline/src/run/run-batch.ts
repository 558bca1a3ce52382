// The work that threads share out: parse a batch of rows, run the job on each, and encode what it gives.
import { describePlace, type Notice, option, type Problem, phrase, quote } from "@x/contracts";
import {
  type ColumnTypes,
  createEncoder,
  createRowParser,
  describeRaw,
  type EncodedRows,
  type EncodeOptions,
  megatronIds,
  type OutputFormat,
  type RawBatch,
  type RawContent,
  type Row,
  type RowPlace,
} from "@x/dataset-io";
import { PipelineError, problemOf } from "../pipeline-error.js";
import type { RowJob } from "./job.js";
import { addCause, emptyTally, RowNotes, type Tally } from "./report.js";

/** What every thread must know of a run, as plain data. */
export interface BatchSettings {
  /** Without one, rows go to the main thread as values. */
  readonly format?: OutputFormat;
  readonly types?: ColumnTypes;
  /** The columns of a table whose schema is settled. Each row gets them all, and may have no other. */
  readonly columns?: readonly string[];
  readonly skipsBadRows: boolean;
  readonly keepsRejects: boolean;
  readonly namesFiles: boolean;
}

/** A row that was left out, as its file has it. */
export interface Reject {
  readonly place: RowPlace;
  readonly reason: Notice;
  readonly raw: ReturnType<typeof describeRaw>;
}

/** What became of a batch. */
export interface BatchResult {
  /** The rows as values, if the settings have no format. */
  readonly rows: readonly Row[];
  readonly encoded?: EncodedRows;
  readonly rejects: readonly Reject[];
  readonly tally: Tally;
  /** What the job's `summarize` gave. */
  readonly summary?: unknown;
  /** The bad row that ended the batch. */
  readonly failure?: { readonly place: RowPlace; readonly reason: Problem };
}

export type BatchRunner = (batch: RawBatch) => Promise<BatchResult>;

export function encodeOptionsOf(job: RowJob, { types, columns }: BatchSettings): EncodeOptions {
  const { vocabularySize, keepsColumns } = job;
  return { types, columns, vocabularySize, infersOthers: keepsColumns };
}

export async function createBatchRunner(job: RowJob, settings: BatchSettings): Promise<BatchRunner> {
  const { format, columns, namesFiles } = settings;
  const parseRow = createRowParser(job.input);
  const encode = format && (await createEncoder(format, encodeOptionsOf(job, settings)));

  function finished(output: Row, { file, row }: RowPlace): Row {
    const placed = job.addsPlace === false ? output : namesFiles ? { file, row, ...output } : { row, ...output };
    // The encoder would refuse the whole batch, and could not say for which row.
    if (format === "bin") megatronIds(placed);
    return columns ? fitToTable(placed, columns, job) : placed;
  }

  return async ({ file, rows: rawRows }: RawBatch): Promise<BatchResult> => {
    const rows: Row[] = [];
    const rejects: Reject[] = [];
    const tally = emptyTally();
    let failure: BatchResult["failure"];
    function keep(place: RowPlace, reason: Notice, content: RawContent): void {
      if (settings.keepsRejects) rejects.push({ place, reason, raw: describeRaw(content) });
    }

    for (const { row, line, content } of rawRows) {
      const place = { file, row, line };
      const notes = new RowNotes(place);
      try {
        const pending = job.run(parseRow(content), notes);
        const result = pending instanceof Promise ? await pending : pending;
        const outputs = (Array.isArray(result) ? result : [result]).map((output) => finished(output, place));
        for (const output of outputs) rows.push(output);
        notes.addTo(tally, outputs.length > 0);
        if (outputs.length === 0) keep(place, notes.dropReason, content);
      } catch (error) {
        const reason = problemOf(error);
        if (!reason) throw new Error(`while working on ${describePlace(place)}`, { cause: error });
        if (!settings.skipsBadRows) {
          failure = { place, reason };
          break;
        }
        addCause(tally.rejected, reason, place);
        keep(place, reason, content);
      }
      if (job.isDone?.()) break;
    }
    const outcome = { rejects, tally, failure, summary: job.summarize?.() };
    return encode ? { ...outcome, rows: [], encoded: encode(rows) } : { ...outcome, rows };
  };
}

function fitToTable(row: Row, columns: readonly string[], { keepsColumns, optionalColumn, types = {} }: RowJob): Row {
  for (const name in row) {
    if (row[name] === undefined || columns.includes(name) || (keepsColumns && !Object.hasOwn(types, name))) continue;
    const remedy =
      name === optionalColumn
        ? phrase`Use ${option("keep", name)} to give every row that column`
        : phrase`Keep each kind in a file of its own, or write JSON Lines`;
    throw new PipelineError(
      "other-kind",
      phrase`the row gives the column ${quote(name)}, which the first row does not, and a table holds one kind of row. ${remedy}`,
    );
  }
  for (const name of columns) row[name] ??= null;
  return row;
}

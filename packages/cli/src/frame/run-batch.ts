import {
  createEncoder,
  createRowParser,
  describeRaw,
  type EncodedRows,
  type EncodeOptions,
  formatPlace,
  type OutputFormat,
  type RawBatch,
  type Row,
  type RowPlace,
} from "@x/dataset-io";
import { isExpected } from "./errors.js";
import type { RowJob } from "./job.js";
import { RowNotes } from "./row-notes.js";
import { addOccurrence, emptyTally, type Tally } from "./tally.js";

/** What every thread must know of a run, as plain data. */
export interface RunSettings {
  readonly format: OutputFormat;
  readonly skipsBadRows: boolean;
  readonly keepsRejects: boolean;
  readonly namesFiles: boolean;
}

/** What became of a batch. */
export interface BatchResult {
  /** Rows that the job's stage has yet to see. */
  readonly rows: readonly Row[];
  /** Rows that are ready to be written. */
  readonly encoded?: EncodedRows;
  readonly rejects: readonly Row[];
  readonly tally: Tally;
  /** The message about the bad row that ended the batch. */
  readonly failure?: string;
}

export type BatchRunner = (batch: RawBatch) => Promise<BatchResult>;

export function encodeOptionsOf({ types, stringify, addsPlace = true }: RowJob, namesFiles: boolean): EncodeOptions {
  if (!types || !addsPlace) return { types, stringify };
  return { types: { ...(namesFiles && { file: "string" }), row: "int64", ...types }, stringify };
}

/** Makes the function that parses a batch, runs the job on it and encodes the result: all that threads share out. */
export async function createBatchRunner(job: RowJob, settings: RunSettings): Promise<BatchRunner> {
  const { addsPlace = true, writesRows = true } = job;
  const parseRow = createRowParser(job.input);
  const encode = await createEncoder(settings.format, encodeOptionsOf(job, settings.namesFiles));

  function placed(output: Row, { file, row }: RowPlace): Row {
    if (!addsPlace) return output;
    return settings.namesFiles ? { file, row, ...output } : { row, ...output };
  }

  return async ({ file, rows: rawRows }: RawBatch): Promise<BatchResult> => {
    const rows: Row[] = [];
    const rejects: Row[] = [];
    const tally = emptyTally();
    let failure: string | undefined;
    for (const { row, line, content } of rawRows) {
      const place = { file, row, line };
      const notes = new RowNotes(place);
      try {
        const pending = job.run(parseRow(content), notes);
        const result = pending instanceof Promise ? await pending : pending;
        const outputs: readonly Row[] = Array.isArray(result) ? result : [result];
        for (const output of outputs) rows.push(placed(output, place));
        notes.addTo(tally, outputs.length > 0);
      } catch (error) {
        if (!isExpected(error)) throw new Error(`while working on ${formatPlace(place)}`, { cause: error });
        if (!settings.skipsBadRows) {
          failure = `${formatPlace(place)}: ${error.message}`;
          break;
        }
        addOccurrence(tally.rejected, error.message, place);
        if (settings.keepsRejects) rejects.push({ ...place, reason: error.message, ...describeRaw(content) });
      }
      if (job.isDone?.()) break;
    }
    if (job.stage) return { rows, rejects, tally, failure };
    return { rows: [], encoded: writesRows ? encode(rows) : undefined, rejects, tally, failure };
  };
}

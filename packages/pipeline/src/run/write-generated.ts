import { setImmediate } from "node:timers/promises";
import type { EncodeOptions, Row } from "@x/dataset-io";
import { type OutputOptions, openOutput } from "../outputs/outputs.js";
import { emptyTally, type Report, toReport } from "./report.js";
import type { Run } from "./run.js";

const BATCH_ROWS = 512;
const BATCH_MS = 100;

/** Rows that a job makes without reading any. */
export interface GeneratedRows extends EncodeOptions {
  readonly rows: Iterable<Row> | AsyncIterable<Row>;
  /** How many there will be, for the progress. */
  readonly total?: number;
}

/** Writes the rows of a job that reads none. */
export async function writeGenerated(
  { rows, total, ...encoding }: GeneratedRows,
  options: OutputOptions,
  run: Run,
): Promise<Report> {
  const output = await openOutput(options.output, encoding, run);
  const batch: Row[] = [];
  let count = 0;
  let written = performance.now();
  for await (const row of rows) {
    count++;
    if (batch.push(row) < BATCH_ROWS && performance.now() - written < BATCH_MS) continue;
    await output.write(batch.splice(0));
    // Signals arrive only between turns of the event loop.
    await setImmediate();
    run.progress({ rows: count, share: total && count / total });
    written = performance.now();
  }
  await output.write(batch);
  run.progress({ rows: count, share: 1 });
  await output.commit();
  return toReport(emptyTally(), count, run);
}

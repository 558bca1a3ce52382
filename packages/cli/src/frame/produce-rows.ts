import { setImmediate } from "node:timers/promises";
import type { EncodeOptions, Row } from "@x/dataset-io";
import type { OutputFlags } from "./flags.js";
import { isFile, openOutput } from "./outputs.js";
import { createProgress } from "./progress.js";
import { printRowsOut } from "./summary.js";

const BATCH_ROWS = 512;
const BATCH_MS = 100;

/** Options of `produceRows`. */
export interface ProduceOptions extends EncodeOptions {
  /** How many rows there will be, for the progress bar. */
  readonly total?: number;
}

/** Writes the rows of a command that reads none. */
export async function produceRows(
  rows: Iterable<Row> | AsyncIterable<Row>,
  { output }: OutputFlags,
  { total, ...options }: ProduceOptions = {},
): Promise<void> {
  const writer = await openOutput(output, options);
  const showProgress = createProgress(!isFile(output));
  const batch: Row[] = [];
  let count = 0;
  let written = performance.now();
  for await (const row of rows) {
    count++;
    if (batch.push(row) < BATCH_ROWS && performance.now() - written < BATCH_MS) continue;
    await writer.write(batch.splice(0));
    showProgress(count, total && count / total);
    // Signals arrive only between turns of the event loop.
    await setImmediate();
    written = performance.now();
  }
  await writer.write(batch);
  await writer.commit();
  printRowsOut(count, output);
}

import type { Row } from "@x/dataset-io";
import type { RowFlags } from "./flags.js";
import type { RowContext, RowJob } from "./job.js";
import { runRows } from "./run-rows.js";

/** What a command does with rows that it only reads. */
export interface RowConsumer extends Pick<RowJob, "input" | "isDone" | "summarize"> {
  /** Gets every row in order. It may throw as `RowJob.run` does. */
  take(row: Row, context: RowContext): void | Promise<void>;
}

/** Reads the inputs on this thread alone, with the usual progress bar and handling of bad rows. */
export async function consumeRows(inputs: readonly string[], flags: RowFlags, consumer: RowConsumer): Promise<void> {
  const job: RowJob = {
    ...consumer,
    writesRows: false,
    addsPlace: false,
    run: (row: Row, context: RowContext): Row | Promise<Row> => {
      const pending = consumer.take(row, context);
      return pending instanceof Promise ? pending.then(() => row) : row;
    },
  };
  await runRows({ name: "", createJob: async (): Promise<RowJob> => job }, inputs, { ...flags, workers: 1 });
}

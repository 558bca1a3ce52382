// The one loop: batches go through a mapping, on any thread, and their results to a sink. The main thread reads and
// writes, and maps too whenever the workers have enough to do. The sink gets results in input order, so the output is the
// same with any number of threads.
import { setImmediate } from "node:timers/promises";
import type { RawBatch } from "@x/dataset-io";
import { rowError } from "../pipeline-error.js";
import { joinPool, type Pool, threadsWorthUsing, type WorkerTask } from "../threads.js";
import type { Mapping } from "./mapping.js";
import type { Run } from "./run.js";
import { type BatchResult, type BatchSettings, createBatchRunner } from "./run-batch.js";

/** How far the main thread may run ahead of a slow worker. It bounds the memory. */
const RESULTS_PER_WORKER = 12;
/** About what the main thread does while a worker starts and warms up. */
const RESULTS_DURING_START = 48;
const MOST_OF_INPUT = 0.5;

/** What goes through the loop. */
export interface Loop<Item extends object> {
  readonly batches: AsyncIterable<RawBatch>;
  readonly mapping: Mapping<Item>;
  readonly settings: BatchSettings;
  /** What workers set the same mapping up from. Without it, the loop stays on this thread. */
  readonly task?: WorkerTask;
  /** The most threads, the main one included. Default: by the work that is left. */
  readonly threads?: number;
}

/** Takes each batch's result, and the share of the input that is done. After a `failure`, the loop throws it. */
export type Sink<Item> = (result: BatchResult<Item>, share: number | undefined) => Promise<void>;

export async function runLoop<Item extends object>(loop: Loop<Item>, run: Run, sink: Sink<Item>): Promise<void> {
  const { mapping, settings, task } = loop;
  const runBatch = await createBatchRunner(mapping, settings, run.runLongStep);
  const started = performance.now();
  const unfinished: Promise<void>[] = [];
  let pool: Pool | undefined;
  let taken = Promise.resolve();
  let [isFirst, hasFailed] = [true, false];

  async function take(result: BatchResult<Item>, share: number | undefined): Promise<void> {
    run.checkSignal();
    await (result.isLong ? run.runLongStep?.(() => sink(result, share)) : sink(result, share));
    if (result.failure) throw rowError(result.failure.reason, result.failure.place);
  }

  try {
    for await (const read of loop.batches) {
      const batch = mapping.input?.screen?.(read) ?? read;
      // An input of one batch needs no worker, however many are allowed.
      const mayBeAll = isFirst && (loop.threads === undefined || (batch.progress ?? 1) > MOST_OF_INPUT);
      const threads = pool || mayBeAll ? 1 : (loop.threads ?? threadsWorthUsing(started, batch.progress, run));
      isFirst = false;
      if (task && threads > 1) pool = await joinPool(threads - 1, task, settings, run);
      const result = (pool?.offer(batch) as Promise<BatchResult<Item>> | undefined) ?? (await runBatch(batch));
      // A failure is thrown in its turn, further down; until then it must not count as unhandled.
      Promise.resolve(result).catch(() => {});
      taken = taken.then(async () => take(await result, batch.progress));
      taken.catch(() => {
        hasFailed = true;
      });
      const mostAhead = pool?.workers ? RESULTS_DURING_START + pool.workers * RESULTS_PER_WORKER : 0;
      if (unfinished.push(taken) > mostAhead) await unfinished.shift();
      // Signals and the workers' answers arrive only between turns of the event loop.
      await setImmediate();
      run.checkSignal();
      if (hasFailed || mapping.input?.isDone?.()) break;
    }
  } finally {
    // The rows before a fault in a file come first, so the same error is reported with any number of threads.
    await taken;
  }
  // One turn may end without a look at the signals, and none may be missed before the output is kept.
  await setImmediate();
  run.checkSignal();
}

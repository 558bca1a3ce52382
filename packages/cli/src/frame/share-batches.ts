import { availableParallelism, totalmem } from "node:os";
import { setImmediate } from "node:timers/promises";
import type { RawBatch } from "@x/dataset-io";
import type { BatchResult, BatchRunner } from "./run-batch.js";
import { BATCHES_PER_WORKER, type WorkerPool } from "./worker-pool.js";

/** Under this much work, a worker would spend most of its life loading the tokenizer. */
const SECONDS_WORTH_A_WORKER = 1;
const TRIAL_SECONDS = 0.5;
/** A thread with one of the largest tokenizers holds about this much. */
const BYTES_PER_THREAD = 512 * 2 ** 20;

let mostThreads: number | undefined;

/** Who works through the batches. */
export interface Crew {
  readonly runBatch: BatchRunner;
  readonly pool: WorkerPool;
  /** The number of threads, the main one included. Default: by the work that is left. */
  readonly threads?: number;
}

/**
 * Runs batches on the workers, and on the main thread whenever their queues are full. `take` gets the results in input
 * order, and only a few batches for each thread are in memory at once.
 */
export async function shareBatches(
  batches: AsyncIterable<RawBatch>,
  { runBatch, pool, threads }: Crew,
  take: (result: BatchResult, progress: number | undefined) => Promise<void>,
): Promise<void> {
  const started = performance.now();
  const unfinished: Promise<void>[] = [];
  let taken = Promise.resolve();
  let hasFailed = false;
  let size = threads ?? 1;
  try {
    for await (const batch of batches) {
      if (threads === undefined) size = Math.max(size, threadsWorthUsing(started, batch.progress));
      const result = pool.offer(batch, size - 1) ?? (await runBatch(batch));
      // A failure is thrown in its turn, further down; until then it must not count as unhandled.
      Promise.resolve(result).catch(() => {});
      taken = taken.then(async () => take(await result, batch.progress));
      taken.catch(() => {
        hasFailed = true;
      });
      unfinished.push(taken);
      if (unfinished.length > (size - 1) * 4 * BATCHES_PER_WORKER) await unfinished.shift();
      // Signals and the workers' answers arrive only between turns of the event loop.
      await setImmediate();
      if (hasFailed) break;
    }
  } finally {
    // The rows before a fault in a file come first, so the same error is reported with any number of threads.
    await taken.finally(() => pool.close());
  }
}

function threadsWorthUsing(started: number, progress: number | undefined): number {
  const seconds = (performance.now() - started) / 1000;
  if (seconds < TRIAL_SECONDS) return 1;
  const secondsLeft = progress ? (seconds * (1 - progress)) / progress : seconds;
  mostThreads ??= threadsThatFit();
  return Math.floor(Math.min(mostThreads, 1 + secondsLeft / SECONDS_WORTH_A_WORKER));
}

function threadsThatFit(): number {
  const memory = Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem());
  return Math.min(availableParallelism(), memory / BYTES_PER_THREAD);
}

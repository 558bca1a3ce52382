import { Worker } from "node:worker_threads";
import type { RawBatch } from "@x/dataset-io";
import { expectedError } from "./errors.js";
import type { BatchResult } from "./run-batch.js";
import type { WorkerSetup } from "./serve-batches.js";

/** Enough that a worker never waits while the main thread works through a batch of its own. */
export const BATCHES_PER_WORKER = 3;

interface Thread {
  readonly worker: Worker;
  readonly waiting: { resolve(result: BatchResult): void; reject(error: Error): void }[];
}

/** Threads that help the main one. Each starts when there is first work for it. */
export class WorkerPool {
  private readonly setup: WorkerSetup;
  private readonly threads: Thread[] = [];
  private death: Error | undefined;

  constructor(setup: WorkerSetup) {
    this.setup = setup;
  }

  /** Gives the batch to the least busy of at most `size` workers, or returns nothing if their queues are full. */
  offer(batch: RawBatch, size: number): Promise<BatchResult> | undefined {
    if (this.death) return Promise.reject(this.death);
    let [thread] = this.threads.toSorted((a, b) => a.waiting.length - b.waiting.length);
    if (this.threads.length < size && thread?.waiting.length !== 0) thread = this.start();
    if (!thread || thread.waiting.length >= BATCHES_PER_WORKER) return undefined;
    thread.worker.postMessage(batch);
    return new Promise((resolve, reject) => thread.waiting.push({ resolve, reject }));
  }

  close(): void {
    for (const { worker } of this.threads) void worker.terminate();
  }

  private start(): Thread {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { workerData: this.setup });
    const thread: Thread = { worker, waiting: [] };
    const die = (error: Error): void => {
      this.death ??= error;
      for (const { reject } of thread.waiting.splice(0)) reject(this.death);
    };
    worker.on("message", (result: BatchResult) => thread.waiting.shift()?.resolve(result));
    worker.on("messageerror", die);
    worker.on("error", (error: Error) => die("code" in error ? workerDied(error.message) : error));
    worker.on("exit", (status) => die(workerDied(`it ended with status ${status}`)));
    this.threads.push(thread);
    return thread;
  }
}

function workerDied(reason: string): Error {
  return expectedError("worker-died", `a worker died: ${reason}. If memory ran out, lower --workers`);
}

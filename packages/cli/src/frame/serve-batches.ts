import { parentPort, workerData } from "node:worker_threads";
import type { RawBatch } from "@x/dataset-io";
import type { AnyCommand } from "./command.js";
import { type BatchRunner, createBatchRunner, type RunSettings } from "./run-batch.js";

/** What a worker needs to make the same job as the main thread. */
export interface WorkerSetup {
  readonly command: string;
  readonly flags: object;
  readonly settings: RunSettings;
}

/** A worker's whole life: it answers each batch, in order. Any error ends the thread, and with it the run. */
export function serveBatches(commands: readonly AnyCommand[]): void {
  const ready = prepare(commands, workerData);
  let previous: Promise<unknown> = ready;
  parentPort?.on("message", (batch: RawBatch) => {
    previous = previous.then(async () => {
      const result = await (await ready)(batch);
      parentPort?.postMessage(result);
    });
  });
}

async function prepare(
  commands: readonly AnyCommand[],
  { command, flags, settings }: WorkerSetup,
): Promise<BatchRunner> {
  const job = await commands.find(({ name }) => name === command)?.createJob?.(flags);
  if (!job) throw new Error(`the command "${command}" has no job`);
  return createBatchRunner(job, settings);
}

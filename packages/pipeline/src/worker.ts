// A worker's whole life: it sets up the same job as the main thread, then answers each batch that the pool hands it.
import { inspect } from "node:util";
import type { RawBatch } from "@x/dataset-io";
import { workerData } from "piscina";
import { JOBS } from "./jobs/registry.js";
import type { JobThread, SharedMapping } from "./run/mapping.js";
import { type BatchRunner, createBatchRunner } from "./run/run-batch.js";
import type { WorkerAnswer, WorkerSetup } from "./threads.js";

const MAPPINGS: readonly SharedMapping[] = JOBS.flatMap(({ declaration }) => [
  declaration,
  ...(declaration.steps ?? []),
]);

let runner: Promise<BatchRunner> | undefined;

export default async function answer(batch: RawBatch): Promise<WorkerAnswer> {
  runner ??= setUp(workerData);
  const runBatch = await runner;
  return runBatch(batch).catch((error: unknown) => ({ fault: inspect(error) }));
}

async function setUp({ job, options, settings, handed }: WorkerSetup): Promise<BatchRunner> {
  const shared = MAPPINGS.find(({ name }) => name === job);
  if (!shared?.map) throw new Error(`the workers have no job named ${job}`);
  const thread: JobThread = {
    notify(): void {},
    handOver(): void {},
    received: <Value>(name: string) => handed[name] as Value | undefined,
  };
  return createBatchRunner(await shared.map(options as never, thread), settings);
}

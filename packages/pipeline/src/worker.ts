// A worker's whole life: for each loop of its run, it sets up the same mapping as the main thread, then answers each batch
// that the pool hands it.
import { inspect } from "node:util";
import { deserialize } from "node:v8";
import { JOBS } from "./jobs/registry.js";
import type { JobThread, SharedMapping } from "./run/mapping.js";
import { type BatchRunner, createBatchRunner } from "./run/run-batch.js";
import type { WorkerAnswer, WorkerOrder, WorkerSetup } from "./threads.js";

const MAPPINGS: readonly SharedMapping[] = JOBS.flatMap(({ declaration }) => [
  declaration,
  ...(declaration.steps ?? []),
]);

let current: { readonly loop: number; readonly runner: Promise<BatchRunner> } | undefined;
/** A value that is handed over again stays the same object, so what was made of it, such as a tokenizer, can be kept. */
const lastHanded = new Map<string, { readonly bytes: Uint8Array; readonly value: unknown }>();

export default async function answer(order: WorkerOrder): Promise<WorkerAnswer> {
  if (current?.loop !== order.loop) current = { loop: order.loop, runner: setUp(order) };
  const runBatch = await current.runner;
  return runBatch(order.batch).catch((error: unknown) => ({ fault: inspect(error) }));
}

async function setUp({ setup, handed }: WorkerOrder): Promise<BatchRunner> {
  const { job, options, settings } = ownCopy(setup) as WorkerSetup;
  const shared = MAPPINGS.find(({ name }) => name === job);
  if (!shared?.map) throw new Error(`the workers have no job named ${job}`);
  const thread: JobThread = {
    notify(): void {},
    handOver(): void {},
    received: <Value>(name: string) => handed[name] && (receive(name, handed[name]) as Value),
  };
  return createBatchRunner(await shared.map(options as never, thread), settings);
}

function receive(name: string, bytes: Uint8Array): unknown {
  const last = lastHanded.get(name);
  if (last && Buffer.compare(last.bytes, bytes) === 0) return last.value;
  const value = ownCopy(bytes);
  lastHanded.set(name, { bytes, value });
  return value;
}

/** The typed arrays of a deserialized value are views of its bytes, which other threads share. */
function ownCopy(bytes: Uint8Array): unknown {
  return deserialize(Buffer.from(bytes));
}

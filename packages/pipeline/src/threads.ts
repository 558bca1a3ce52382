// The workers that the loop shares its batches with. A run's loops have the same ones, since a new thread would compile
// all its code again.
import { availableParallelism, totalmem } from "node:os";
import { serialize } from "node:v8";
import { option, phrase } from "@x/contracts";
import type { RawBatch } from "@x/dataset-io";
import { PipelineError } from "./pipeline-error.js";
import { type Crew, RUN_OPTIONS, type Run } from "./run/run.js";
import type { BatchResult, BatchSettings } from "./run/run-batch.js";

/** Enough that a worker never waits while the main thread works through a batch of its own. */
const BATCHES_PER_WORKER = 3;
/** Under this much work, a worker would spend most of its life starting. */
const SECONDS_WORTH_A_WORKER = 1;
const TRIAL_SECONDS = 0.5;
/** The first batches take up to this many times as long as later ones, since their code is not compiled yet. */
const COLD_SLOWNESS = 10;
/** A thread with one of the largest tokenizers holds about this much. */
const BYTES_PER_THREAD = 512 * 2 ** 20;

/** The job that workers are to set up. */
export interface WorkerTask {
  readonly job: string;
  readonly options: object;
}

/** What a worker sets a loop's mapping up from, beside the values that are handed over. */
export interface WorkerSetup extends WorkerTask {
  readonly settings: BatchSettings;
}

/** Any batch may be a worker's first of its loop, so each brings the setup: serialized, in memory that is not copied. */
export interface WorkerOrder {
  readonly batch: RawBatch;
  readonly loop: number;
  readonly setup: Uint8Array;
  readonly handed: Readonly<Record<string, Uint8Array>>;
}

/** A worker's answer to a batch. A thrown error would lose its cause on the way. */
export type WorkerAnswer = BatchResult | { readonly fault: string };

/** The workers, as one loop sees them. */
export interface Pool {
  readonly workers: number;
  /** Gives the batch to a worker, or returns nothing if all have enough to do. */
  offer(batch: RawBatch): Promise<BatchResult> | undefined;
}

const NO_WORKERS: Pool = { workers: 0, offer: () => undefined };

/** The main thread works alone at first, which tells how long the rest would take. */
export function threadsWorthUsing(started: number, share: number | undefined, { crew }: Run): number {
  if (crew.piscina) return 1 + crew.piscina.maxThreads;
  const seconds = (performance.now() - started) / 1000;
  const secondsLeft = share ? (seconds * (1 - share)) / share : Number.POSITIVE_INFINITY;
  const memory = Math.min(process.constrainedMemory() || Number.POSITIVE_INFINITY, totalmem());
  const most = Math.floor(Math.min(availableParallelism(), memory / BYTES_PER_THREAD));
  const worthFor = (work: number): number => Math.min(most, Math.floor(1 + work / SECONDS_WORTH_A_WORKER));
  if (seconds >= TRIAL_SECONDS) return worthFor(secondsLeft);
  // There is no need to wait if the input is plainly enough for every thread.
  return share && worthFor(secondsLeft / COLD_SLOWNESS) === most ? most : 1;
}

export async function joinPool(workers: number, task: WorkerTask, settings: BatchSettings, run: Run): Promise<Pool> {
  const portable = portableSetup(task, settings, run);
  if (!portable) return NO_WORKERS;
  run.crew.piscina ??= await startWorkers(workers, run);
  const { piscina } = run.crew;
  const loop = ++run.crew.loops;

  let busy = 0;
  async function runInWorker(batch: RawBatch): Promise<BatchResult> {
    busy++;
    const order: WorkerOrder = { ...(portable as Portable), loop, batch };
    const answer = (await piscina.run(order).catch(workerDied)) as WorkerAnswer;
    busy--;
    if ("fault" in answer) throw new Error(answer.fault);
    return answer;
  }
  return { workers, offer: (batch) => (busy < workers * BATCHES_PER_WORKER ? runInWorker(batch) : undefined) };
}

async function startWorkers(workers: number, run: Run): Promise<NonNullable<Crew["piscina"]>> {
  const { Piscina } = await import("piscina");
  run.checkSignal();
  const piscina = new Piscina({
    // This path is right from the source and from the build alike.
    filename: new URL("../dist/worker.js", import.meta.url).href,
    // Each batch starts at most one worker, so there are never more workers than batches.
    minThreads: 0,
    idleTimeout: Number.POSITIVE_INFINITY,
    maxThreads: workers,
    concurrentTasksPerWorker: BATCHES_PER_WORKER,
    recordTiming: false,
  });
  // The batches of a worker that dies are rejected, which is how the run learns of it.
  piscina.on("error", () => {});
  run.defer(() => void piscina.destroy());
  return piscina;
}

type Portable = Pick<WorkerOrder, "setup" | "handed">;

/** What a worker has no use for, or gets through `handOver`. */
const MAIN_THREAD_OPTIONS = ["inputs", "tokenizer", ...Object.keys(RUN_OPTIONS)];

/** Nothing if the job needs a function, such as an app's own format or tokenizer, which cannot go to another thread. */
function portableSetup({ job, options }: WorkerTask, settings: BatchSettings, run: Run): Portable | undefined {
  // An output's path matters to a worker, since the paths of pictures are relative to it.
  const needed = Object.entries(options).filter(([name, value]) =>
    name === "output" ? typeof value === "string" : !MAIN_THREAD_OPTIONS.includes(name),
  );
  const setup: WorkerSetup = { job, options: Object.fromEntries(needed), settings };
  const handed = Object.entries(run.handed());
  if (holdsFunction([setup, handed])) return undefined;
  return { setup: shared(setup), handed: Object.fromEntries(handed.map(([name, value]) => [name, shared(value)])) };
}

function shared(value: unknown): Uint8Array {
  const bytes = serialize(value);
  const copy = new Uint8Array(new SharedArrayBuffer(bytes.length));
  copy.set(bytes);
  return copy;
}

function holdsFunction(value: unknown): boolean {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return typeof value === "function";
  return Object.values(value).some(holdsFunction);
}

function workerDied(cause: Error): never {
  const message = phrase`a worker died: ${cause.message}. If memory ran out, lower ${option("workers")}`;
  throw new PipelineError("worker-died", message, { cause });
}

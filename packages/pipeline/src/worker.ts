// A worker's whole life: it sets up the same job as the main thread, then answers each batch that the pool hands it.
import { inspect } from "node:util";
import type { RawBatch } from "@x/dataset-io";
import { workerData } from "piscina";
import { CHAT } from "./jobs/chat.js";
import { CODE_DECODE } from "./jobs/code/decode.js";
import { CODE_ENCODE } from "./jobs/code/encode.js";
import { CONVERT } from "./jobs/convert.js";
import { DECODE } from "./jobs/decode.js";
import { ENCODE } from "./jobs/encode.js";
import { PRETRAIN } from "./jobs/pretrain.js";
import { PROMPTS } from "./jobs/prompts.js";
import { QA_FEATURES } from "./jobs/qa/features.js";
import { REGEX_DATASET } from "./jobs/regex/dataset.js";
import { REGEX_EXTRACT } from "./jobs/regex/extract.js";
import { REGEX_RANK } from "./jobs/regex/rank.js";
import { REGEX_SYNTH } from "./jobs/regex/synth.js";
import { RENDER } from "./jobs/render.js";
import { STATS } from "./jobs/stats.js";
import { TAGS } from "./jobs/tags/tags.js";
import { RECIPE_PART } from "./recipe/part-job.js";
import { RECIPE_WINDOW } from "./recipe/window-job.js";
import type { JobDefinition, JobThread } from "./run/job.js";
import { type BatchRunner, createBatchRunner } from "./run/run-batch.js";
import type { WorkerAnswer, WorkerSetup } from "./threads.js";

const JOBS: readonly Pick<JobDefinition<object>, "name" | "setUp">[] = [
  CHAT,
  CODE_DECODE,
  CODE_ENCODE,
  CONVERT,
  DECODE,
  ENCODE,
  PRETRAIN,
  PROMPTS,
  QA_FEATURES,
  REGEX_DATASET,
  REGEX_EXTRACT,
  REGEX_RANK,
  REGEX_SYNTH,
  RENDER,
  TAGS,
  RECIPE_PART,
  RECIPE_WINDOW,
  STATS,
];

let runner: Promise<BatchRunner> | undefined;

export default async function answer(batch: RawBatch): Promise<WorkerAnswer> {
  runner ??= setUp(workerData);
  const runBatch = await runner;
  return runBatch(batch).catch((error: unknown) => ({ fault: inspect(error) }));
}

async function setUp({ job, options, settings, handed }: WorkerSetup): Promise<BatchRunner> {
  const definition = JOBS.find(({ name }) => name === job);
  if (!definition) throw new Error(`the workers have no job named ${job}`);
  const thread: JobThread = {
    isMain: false,
    notify(): void {},
    handOver(): void {},
    received: <Value>(name: string) => handed[name] as Value | undefined,
  };
  return createBatchRunner(await definition.setUp(options, thread), settings);
}

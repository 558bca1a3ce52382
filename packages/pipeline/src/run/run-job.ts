// A job from its first row to its last:
//
//   inputs → batches of raw rows → [parse → job → encode] → stage → output
//                                   on any thread           on the main thread, in input order
//
// Rows that are bad or dropped go to the rejects, and every row is counted in the report.
import { type ColumnTypes, type RawBatch, type Row, writeWholeFile } from "@x/dataset-io";
import { INPUT_OPTIONS, type InputOptions, openSource, type Source } from "../inputs/inputs.js";
import {
  formatOf,
  isTable,
  OUTPUT_OPTIONS,
  type OutputOptions,
  openOutput,
  protectInputs,
} from "../outputs/outputs.js";
import { openRejects } from "../outputs/rejects.js";
import { rowError } from "../pipeline-error.js";
import { shareBatches, type WorkerTask } from "../threads.js";
import type { JobDefinition, RowContext, RowJob } from "./job.js";
import type { OptionRules } from "./option-rules.js";
import { addTally, countRows, emptyTally, type Report, summaryJson, toReport } from "./report.js";
import { type Run, withRun } from "./run.js";
import { type BatchSettings, createBatchRunner, encodeOptionsOf } from "./run-batch.js";

/** The options of every job that reads rows and writes rows. */
export interface RowOptions extends InputOptions, OutputOptions {}

export const ROW_OPTIONS: OptionRules<RowOptions> = { ...INPUT_OPTIONS, ...OUTPUT_OPTIONS };

/** Checks the options, sets the job up, and runs it on as many threads as pay. */
export function runJob<Options extends RowOptions>(
  definition: JobDefinition<Options>,
  options: Options,
): Promise<Report> {
  return withRun(definition.options, options, async (run) =>
    runRows(await definition.setUp(options, run), options, run, { job: definition.name, options }),
  );
}

/** Runs a job that is set up. Without a `task`, from which workers can set it up too, it stays on this thread. */
export async function runRows(job: RowJob, options: RowOptions, run: Run, task?: WorkerTask): Promise<Report> {
  const { stage } = job;
  const source = await openSource(options, job, run);
  protectInputs(source.protectedPaths, { output: options.output, rejects: options.rejects, summary: options.summary });

  const { settings, batches, samples } = await planOutput(job, source, options);
  const writing = { ...encodeOptionsOf(job, settings), samples };
  const output = await (job.openOutput?.(writing, run) ?? openOutput(options.output, writing, run));
  const rejects = await openRejects(options.rejects, run);
  const tally = emptyTally();
  let rowsOut = 0;

  async function write(rows: readonly Row[]): Promise<void> {
    rowsOut += rows.length;
    if (rows.length > 0) await output.write(rows);
  }

  // Rows that a script hands over may be instances of classes, which would reach a worker without their methods.
  const threads = options.workers ?? (source.files.length > 0 ? undefined : 1);
  const sharing = { runBatch: await createBatchRunner(job, settings), task, settings, threads };
  await shareBatches(untilDone(batches, job), sharing, run, async (result, share) => {
    run.checkSignal();
    await write(stage ? result.rows.flatMap((row) => [...stage.push(row)]) : result.rows);
    if (result.encoded) await output.writeEncoded?.(result.encoded);
    if (result.failure) throw rowError(result.failure.reason, result.failure.place);
    await rejects.write(result.rejects);
    rowsOut += result.encoded?.count ?? 0;
    addTally(tally, result.tally);
    run.progress({ rows: countRows(tally).read, share });
  });
  if (stage) await write([...stage.end()]);
  run.progress({ rows: countRows(tally).read, share: 1 });

  // The output comes last, so that whoever sees it can count on the rejects too.
  const report = toReport(tally, rowsOut, run);
  if (!options.shard && !job.isDone?.())
    job.input?.confirm?.(report.notices, report.rows.written + report.rows.dropped);
  await rejects.commit();
  if (options.summary !== undefined) writeWholeFile(options.summary, summaryJson(report));
  await output.commit();
  return report;
}

/** What a job does with rows that it only reads. */
export interface RowVisitor extends Pick<RowJob, "input" | "isDone"> {
  /** Gets every row in order. It may throw as `RowJob.run` does. */
  visit(row: Row, context: RowContext): void | Promise<void>;
}

/** Reads the inputs on this thread alone, with the usual progress and handling of bad rows. */
export function visitRows({ visit, ...reading }: RowVisitor, options: InputOptions, run: Run): Promise<Report> {
  function visitRow(row: Row, context: RowContext): Row | Promise<Row> {
    const pending = visit(row, context);
    return pending instanceof Promise ? pending.then(() => row) : row;
  }
  return runRows({ ...reading, addsPlace: false, run: visitRow }, options, run);
}

async function* untilDone(batches: AsyncIterable<RawBatch>, job: RowJob): AsyncGenerator<RawBatch> {
  for await (const batch of batches) {
    yield job.screen?.(batch) ?? batch;
    if (job.isDone?.()) return;
  }
}

/** Settles the output's columns before any thread starts, so that they depend on neither the threads nor the shard. */
async function planOutput(
  job: RowJob,
  source: Source,
  { output, shard, onError, rejects }: RowOptions,
): Promise<{ settings: BatchSettings; batches: AsyncIterable<RawBatch>; samples?: readonly Row[] }> {
  const namesFiles = source.files.length > 1;
  const common = { skipsBadRows: onError === "skip", keepsRejects: rejects !== undefined, namesFiles };
  const format = job.openOutput ? undefined : formatOf(output);
  const makesTable = job.openOutput !== undefined || isTable(format);
  const batches = source.read(shard);
  if (job.stage) return { settings: { ...common, types: job.stage.types(namesFiles) }, batches };

  function withPlace(types: ColumnTypes | undefined): ColumnTypes | undefined {
    return types && job.addsPlace !== false ? { ...(namesFiles && { file: "string" }), row: "int64", ...types } : types;
  }
  const infers = job.keepsColumns || !job.types;
  const samples = makesTable && infers && shard && source.canReadAgain ? await sampleOutput(job, source) : [];
  if (!makesTable || !job.tableTypes) {
    const types = withPlace(job.types);
    // A table leaves out a column that its rows never use, but one shard cannot know what the others use.
    const columns = makesTable && shard && types ? Object.keys(types) : undefined;
    return { settings: { ...common, format, types, columns }, batches, samples };
  }

  const probed = shard && source.canReadAgain ? source.read() : batches;
  const { first, seen } = await findFirstOutput(job, probed);
  if (probed !== batches) await probed.return(undefined);
  const types = withPlace(job.tableTypes(first));
  const settings = { ...common, format, types, columns: Object.keys(types ?? {}) };
  return { settings, batches: probed === batches ? resumed(seen, batches) : batches, samples };
}

/** The output of the whole input's first batch, which is the same for every shard, and so gives them all its types. */
async function sampleOutput(job: RowJob, source: Source): Promise<readonly Row[]> {
  const namesFiles = source.files.length > 1;
  const runBatch = await createBatchRunner(job, { skipsBadRows: true, keepsRejects: false, namesFiles });
  for await (const batch of source.read()) return (await runBatch(batch)).rows;
  return [];
}

/** The batches wait in memory while the first good row is looked for. */
const MAX_PROBED_BATCHES = 200;

async function findFirstOutput(
  job: RowJob,
  batches: AsyncGenerator<RawBatch>,
): Promise<{ first?: Row; seen: RawBatch[] }> {
  const runBatch = await createBatchRunner(job, { skipsBadRows: true, keepsRejects: false, namesFiles: false });
  const seen: RawBatch[] = [];
  while (seen.length < MAX_PROBED_BATCHES) {
    const { done, value: batch } = await batches.next();
    if (done) break;
    seen.push(batch);
    for (const row of batch.rows) {
      const [first] = (await runBatch({ file: batch.file, rows: [row] })).rows;
      if (!first) continue;
      const { optionalColumn: optional } = job;
      if (optional === undefined || first[optional]) return { first, seen };
      const fuller = (await runBatch(batch)).rows.find((other) => other[optional]);
      return { first: { ...first, [optional]: fuller?.[optional] }, seen };
    }
  }
  return { seen };
}

async function* resumed(seen: RawBatch[], rest: AsyncGenerator<RawBatch>): AsyncGenerator<RawBatch> {
  try {
    yield* seen.splice(0);
    yield* rest;
  } finally {
    await rest.return(undefined);
  }
}

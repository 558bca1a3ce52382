import { findInputs, type RawBatch, type Row, readBatches, writeWholeFile } from "@x/dataset-io";
import type { CliCommand } from "./command.js";
import { dataError, usageError } from "./errors.js";
import type { RowFlags } from "./flags.js";
import type { RowJob } from "./job.js";
import { isFile, openOutput } from "./outputs.js";
import { createProgress } from "./progress.js";
import { protectInputs } from "./protect-inputs.js";
import { createBatchRunner, encodeOptionsOf, type RunSettings } from "./run-batch.js";
import { shareBatches } from "./share-batches.js";
import { printSummary, summaryJson } from "./summary.js";
import { addTally, emptyTally, rowsIn } from "./tally.js";
import { clearStatus } from "./terminal.js";
import { WorkerPool } from "./worker-pool.js";

/** Runs a command's job on every row of the inputs, writes what it gives, and prints the summary. */
export async function runRows<Flags extends RowFlags>(
  command: Pick<CliCommand<Flags>, "name" | "createJob">,
  inputs: readonly string[],
  flags: Flags,
): Promise<void> {
  const skipsBadRows = flags.onError === "skip";
  if (flags.rejects !== undefined && !skipsBadRows) throw usageError("--rejects needs --on-error skip");
  const job = await command.createJob?.(flags);
  if (!job) throw new Error(`the command "${command.name}" has no job`);
  const { writesRows = true, stage } = job;
  const files = await (job.input?.findFiles ?? findInputs)(inputs);
  protectInputs([...files.map(({ path }) => path), ...(job.input?.findFiles ? [] : inputs)], {
    "--output": flags.output ?? "-",
    "--rejects": flags.rejects,
    "--summary": flags.summary,
  });

  const namesFiles = files.length > 1;
  const writer = writesRows ? await openOutput(flags.output, encodeOptionsOf(job, namesFiles)) : undefined;
  const rejects = flags.rejects === undefined ? undefined : await openOutput(flags.rejects, { format: "jsonl" });
  const settings: RunSettings = {
    format: writer?.format ?? "jsonl",
    skipsBadRows,
    keepsRejects: !!rejects,
    namesFiles,
  };
  const report = { tally: emptyTally(), rowsOut: 0 };
  const showProgress = createProgress(writesRows && !isFile(flags.output));

  async function write(rows: readonly Row[]): Promise<void> {
    report.rowsOut += rows.length;
    if (rows.length > 0) await writer?.write(rows);
  }

  const { encoding, shard, workers } = flags;
  await shareBatches(
    untilDone(readBatches(files, { ...job.input, encoding, shard, batchRows: job.batchRows }), job),
    {
      runBatch: await createBatchRunner(job, settings),
      pool: new WorkerPool({ command: command.name, flags, settings }),
      threads: workers,
    },
    async (result, progress) => {
      if (stage) await write(result.rows.flatMap((row) => [...stage.push(row)]));
      if (result.encoded) await writer?.writeEncoded(result.encoded);
      if (result.failure !== undefined) throw dataError(result.failure);
      if (result.rejects.length > 0) await rejects?.write(result.rejects);
      report.rowsOut += result.encoded?.count ?? 0;
      addTally(report.tally, result.tally);
      showProgress(rowsIn(report.tally), progress);
    },
  );
  if (stage) await write([...stage.end()]);

  // The output comes last, so that whoever sees it can count on the rejects too.
  await rejects?.commit();
  if (flags.summary !== undefined) writeWholeFile(flags.summary, summaryJson(report));
  await writer?.commit();
  clearStatus();
  printSummary(report, job, flags.output);
}

async function* untilDone(batches: AsyncIterable<RawBatch>, job: RowJob): AsyncGenerator<RawBatch> {
  for await (const batch of batches) {
    yield batch;
    if (job.isDone?.()) return;
  }
}

// Puts the reading of logs, and `redact`, between a source's files and its batches.
import type { Notice } from "@x/contracts";
import type { InputFile, RawBatch, Shard } from "@x/dataset-io";
import type { JobInput } from "../run/mapping.js";
import type { FoundFile } from "./found-file.js";
import { LogPass } from "./logs.js";

type Read = (shard?: Shard, some?: readonly InputFile[]) => AsyncGenerator<RawBatch>;

export async function withLogs(
  readFiles: Read,
  files: readonly FoundFile[],
  input: JobInput,
  signal: AbortSignal | undefined,
): Promise<{ read: Read; notices(): Notice[] }> {
  const library = await import("@x/agent-logs");
  const holdsLogs = files.some(({ isLog }) => isLog);
  // Of a file that is given twice, the first index counts.
  const indexes = new Map(files.map(({ path }, at) => [path, at] as const).reverse());
  /** The latest reading, and the index of the first file that it has not read. */
  let latest: { pass: LogPass; next: number } | undefined;

  async function* read(shard?: Shard, some: readonly InputFile[] = files): AsyncGenerator<RawBatch> {
    const first = indexes.get(some[0]?.path) ?? 0;
    if (!latest || first === 0 || latest.next > first) latest = { pass: new LogPass(library, input), next: 0 };
    const reading = latest;
    const { pass } = reading;
    const earlierLogs = files.slice(reading.next, first).filter(({ isLog }) => isLog);
    reading.next = first + some.length;
    if (!holdsLogs) return yield* pass.convert(readFiles(shard, some), shard, signal);

    // Which answers a log trains depends on the logs before it. So they are read too, and every shard reads them all.
    if (earlierLogs.length > 0) await drain(pass.convert(readFiles(undefined, earlierLogs), undefined, signal));
    const batches = pass.convert(readFiles(undefined, some), undefined, signal);
    const { index, count } = shard ?? { index: 0, count: 1 };
    let at = 0;
    try {
      for (let step = await batches.next(); !step.done; step = await batches.next()) {
        const rows = step.value.rows.filter(() => at++ % count === index);
        if (rows.length > 0) yield { ...step.value, rows };
      }
      if (at === 0 && some.length === files.length) throw pass.noRowsError();
    } finally {
      // Whoever reads file by file may leave one early, and go on to the next.
      await (some.length < files.length ? drain(batches) : batches.return(undefined));
    }
  }
  return { read, notices: (): Notice[] => latest?.pass.notices() ?? [] };
}

async function drain(batches: AsyncGenerator<RawBatch>): Promise<void> {
  while (!(await batches.next()).done);
}

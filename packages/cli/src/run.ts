// Runs a job of `@x/pipeline` in a terminal: with a progress bar, warnings, a summary, and no trace after Ctrl-C.
import type { Report, RunOptions } from "@x/pipeline";
import { spellFlag } from "./text/errors.js";
import { createProgress } from "./text/progress.js";
import { printCauses, printFates, printRowsOut } from "./text/summary.js";
import { clearStatus, printNote, printWarning } from "./text/terminal.js";

type Job<Options, Result> = (options: Options) => Promise<Result>;

/** A job's counts. One that the report lacks is 0. */
export type Count = (name: string) => number;

/** Runs a job that writes rows, to standard output by default. `describe` gives the command's own lines of the summary. */
export async function runWriting<Options extends RunOptions & { readonly output?: unknown }, Result extends Report>(
  job: Job<Options, Result>,
  options: Options,
  describe?: (count: Count, report: Result) => readonly string[],
): Promise<Result> {
  const output = String(options.output ?? "-");
  const report = await runInTerminal(job, { ...options, output }, output === "-");
  if ("inputs" in options) printFates(report, "written");
  printRowsOut(report.rowsOut, output);
  for (const line of describe?.((name) => report.counts[name] ?? 0, report) ?? []) printNote(line);
  printCauses(report);
  return report;
}

/** Runs a job that only reads rows. Its summary speaks only of what went wrong. */
export async function runReading<Options extends RunOptions, Result extends Report>(
  job: Job<Options, Result>,
  options: Options,
): Promise<Result> {
  const report = await runInTerminal(job, options);
  if (report.rows.written < report.rows.read) printFates(report, "used");
  printCauses(report);
  return report;
}

/** Runs any job, and prints no summary. */
export async function runInTerminal<Options extends RunOptions, Result>(
  job: Job<Options, Result>,
  options: Options,
  printsRows = false,
): Promise<Result> {
  const terminal: RunOptions = {
    signal: endOfProcess(),
    onProgress: createProgress(printsRows),
    onNotice: ({ message }) => printWarning(message),
    spellOption: spellFlag,
  };
  return job({ ...options, ...terminal }).finally(clearStatus);
}

/** A signal that fires however the process ends. A job then removes its unfinished files at once. */
function endOfProcess(): AbortSignal {
  const controller = new AbortController();
  function stop(): void {
    controller.abort();
    clearStatus();
  }
  process.on("exit", stop);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.once(signal, () => {
      stop();
      // Dying of the signal itself tells a shell to stop its loop too.
      process.kill(process.pid, signal);
    });
  }
  return controller.signal;
}

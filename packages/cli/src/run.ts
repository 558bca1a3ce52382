// Runs a job in a terminal: with a progress bar, warnings, a summary, and no trace after Ctrl-C.
import { spell } from "@x/contracts";
import { type AnyJob, pathsOfOptions, type Report, type RunOptions } from "@x/pipeline";
import { endOfProcess, runUntilInterrupted } from "./signals.js";
import { createProgress } from "./text/progress.js";
import { createQuestions } from "./text/questions.js";
import { printCauses, printFates, printRowsOut } from "./text/summary.js";
import { clearStatus, printNote, printWarning } from "./text/terminal.js";

type Values = Record<string, unknown>;

/** `values` has the job's options and its print options. */
export async function runInTerminal(
  job: AnyJob,
  values: Values,
  spellOption: RunOptions["spellOption"],
): Promise<void> {
  const { options: table, closingLines, print, fails } = job.declaration;
  const options = Object.fromEntries(Object.entries(values).filter(([name]) => name in table));
  // A job whose inputs are optional writes rows only when it has some.
  if ("output" in table && (!("inputs" in table) || options.inputs)) options.output ??= "-";
  const questions = createQuestions();
  // With no file to remove, the signals keep their own effect, which is immediate.
  const leavesFiles =
    options.recipe || Object.values(pathsOfOptions(table, options).writes).some((path) => path !== "-");
  const terminal: RunOptions = {
    ...(leavesFiles ? { signal: endOfProcess(), runLongStep: runUntilInterrupted } : {}),
    onProgress: createProgress(options.output === "-"),
    onNotice: ({ message }) => printWarning(message),
    onQuestion: questions.ask,
    spellOption,
  };
  const result = await job({ ...options, ...terminal }).finally(() => {
    clearStatus();
    questions.close();
  });

  if (isReport(result)) {
    const lines = closingLines?.(result, options).map((line) => spell(line, spellOption));
    printSummary(result, options, lines ?? []);
  }
  const color = values.color ?? (!process.env.NO_COLOR && process.stdout.isTTY === true && process.stdout.hasColors());
  const text = await print?.(result, { ...values, color });
  if (text) process.stdout.write(`${text}\n`);
  if (fails?.(result)) process.exitCode = 1;
}

function isReport(result: unknown): result is Report & { readonly output?: string } {
  return typeof result === "object" && result !== null && "rowsOut" in result;
}

/** The summary of a job that only reads speaks only of what went wrong. */
function printSummary(report: Report & { readonly output?: string }, options: Values, lines: readonly string[]): void {
  const output = options.output ?? (report.rowsOut > 0 ? report.output : undefined);
  const isWorthTelling = output !== undefined || lines.length > 0 || report.rows.written < report.rows.read;
  if ((options.inputs ?? options.recipe) && isWorthTelling)
    printFates(report, output === undefined ? "used" : "written");
  if (output !== undefined) printRowsOut(report.rowsOut, String(output));
  for (const line of lines) printNote(line);
  printCauses(report);
}

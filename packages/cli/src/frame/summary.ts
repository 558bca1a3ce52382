import { formatPlace } from "@x/dataset-io";
import type { RowJob } from "./job.js";
import { isFile } from "./outputs.js";
import { type Occurrences, rowsIn, rowsOf, type Tally } from "./tally.js";
import { formatCount, formatDuration, printNote } from "./terminal.js";

const MESSAGES_SHOWN = 10;

/** What a whole run did. */
export interface RunReport {
  readonly tally: Tally;
  readonly rowsOut: number;
}

/** Prints the closing summary, in which every row that came in is accounted for. */
export function printSummary({ tally, rowsOut }: RunReport, job: RowJob, output: string | undefined): void {
  const { writesRows = true } = job;
  const [rejected, dropped] = [rowsOf(tally.rejected), rowsOf(tally.dropped)];
  const fates = `${formatCount(tally.kept)} ${writesRows ? "written" : "used"} + ${formatCount(rejected)} rejected + ${formatCount(dropped)} dropped`;
  if (writesRows || rejected + dropped > 0) printNote(`${formatCount(rowsIn(tally), "row")} in = ${fates}`);
  if (writesRows) printRowsOut(rowsOut, output);
  const counts = {
    get: (name: string): number => tally.counts.get(name) ?? 0,
    entries: (): [string, number][] => [...tally.counts],
  };
  for (const line of job.summarize?.(counts) ?? []) printNote(line);
  printOccurrences("rejected", tally.rejected);
  printOccurrences("dropped", tally.dropped);
  printOccurrences("warning", tally.warnings);
}

export function printRowsOut(rowsOut: number, output: string | undefined): void {
  const target = isFile(output) ? ` to ${output}` : "";
  printNote(`${formatCount(rowsOut, "row")} out${target} in ${formatDuration(process.uptime())}`);
}

function printOccurrences(label: string, occurrences: Occurrences): void {
  const commonestFirst = [...occurrences].sort(([, a], [, b]) => b.rows - a.rows);
  for (const [message, { rows, first }] of commonestFirst.slice(0, MESSAGES_SHOWN)) {
    printNote(
      `${label}: ${message} (${rows === 1 ? "1 row," : `${formatCount(rows)} rows, first`} at ${formatPlace(first)})`,
    );
  }
  const rest = rowsOf(new Map(commonestFirst.slice(MESSAGES_SHOWN)));
  if (rest > 0) printNote(`${label}: ${formatCount(rest)} more, for other reasons`);
}

/** The text of `--summary`. */
export function summaryJson({ tally, rowsOut }: RunReport): string {
  const summary = {
    rows_in: rowsIn(tally),
    written: tally.kept,
    rejected: rowsOf(tally.rejected),
    dropped: rowsOf(tally.dropped),
    rows_out: rowsOut,
    counts: Object.fromEntries(tally.counts),
    warnings: Object.fromEntries(Array.from(tally.warnings, ([message, { rows }]) => [message, rows])),
  };
  return `${JSON.stringify(summary, null, 2)}\n`;
}

// The closing summary, in which every row that came in is accounted for.
import { describePlace } from "@x/contracts";
import { formatCount, type Report } from "@x/pipeline";
import { formatDuration, printNote } from "./terminal.js";

const CAUSES_SHOWN = 10;
/** Each of these names a key that was not read, so a list that hides some would hide a loss. */
const WARNINGS_SHOWN = 50;

export function printFates({ rows }: Report, kept: "written" | "used"): void {
  const fates = `${formatCount(rows.written)} ${kept} + ${formatCount(rows.rejected)} rejected + ${formatCount(rows.dropped)} dropped`;
  printNote(`${formatCount(rows.read, "row")} in = ${fates}`);
}

export function printRowsOut(rowsOut: number, output: string): void {
  const target = output === "-" ? "" : ` to ${output}`;
  printNote(`${formatCount(rowsOut, "row")} out${target} in ${formatDuration(process.uptime())}`);
}

/** One line for each cause. Notices about the whole run were printed as they came. */
export function printCauses({ rejected, dropped, notices }: Report): void {
  printLines("rejected", rejected, CAUSES_SHOWN);
  printLines("dropped", dropped, CAUSES_SHOWN);
  printLines(
    "warning",
    notices.filter(({ rows }) => rows),
    WARNINGS_SHOWN,
  );
}

function printLines(label: string, causes: Report["notices"], shown: number): void {
  for (const { message, rows = 1, place = {} } of causes.slice(0, shown)) {
    const extent = rows === 1 ? "1 row," : `${formatCount(rows)} rows, first`;
    printNote(`${label}: ${message} (${extent} at ${describePlace(place)})`);
  }
  const rest = causes.slice(shown).reduce((sum, { rows = 1 }) => sum + rows, 0);
  if (rest > 0) printNote(`${label}: ${formatCount(rest)} more, for other reasons`);
}

import { formatCount, type Progress } from "@x/pipeline";
import { formatDuration, showStatus } from "./terminal.js";

const BAR_WIDTH = 20;
const REDRAW_MS = 200;

/** Makes the function that draws the progress bar. It draws on a terminal only, and not among rows printed there. */
export function createProgress(printsRows: boolean): (progress: Progress) => void {
  if (!process.stderr.isTTY || process.env.TERM === "dumb" || (printsRows && process.stdout.isTTY)) return () => {};
  const started = performance.now();
  let drawn = started;
  return ({ rows, share }: Progress): void => {
    const now = performance.now();
    if (now - drawn < REDRAW_MS) return;
    drawn = now;
    showStatus(progressLine(rows, share, (now - started) / 1000));
  };
}

/** `share` is unknown for a pipe, which then gets the count and the rate alone. */
export function progressLine(rows: number, share: number | undefined, seconds: number): string {
  const pace = `${formatCount(rows, "row")}, ${formatCount(rows / seconds)} rows/s`;
  if (!share) return pace;
  const bar = "█".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  return `${bar} ${Math.floor(share * 100)}%  ${pace}, ${formatDuration((seconds * (1 - share)) / share)} left`;
}

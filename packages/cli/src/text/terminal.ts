import { terminalSafe } from "@x/pipeline";

const MAX_MESSAGE_LENGTH = 2000;
const ERASE_LINE = "\r\x1b[K";

let showsStatus = false;

/** Prints one line to standard error. */
export function printNote(message: string): void {
  clearStatus();
  const cut = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message;
  process.stderr.write(`${terminalSafe(cut)}\n`);
}

export function printWarning(message: string): void {
  printNote(`warning: ${message}`);
}

/** Shows a line that the next one replaces. */
export function showStatus(line: string): void {
  process.stderr.write(ERASE_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  showsStatus = true;
}

export function clearStatus(): void {
  if (showsStatus) process.stderr.write(ERASE_LINE);
  showsStatus = false;
}

/** `0.4 s`, `3 min 20 s` or `2 h 5 min`. */
export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const MAX_MESSAGE_LENGTH = 2000;
const ERASE_LINE = "\r\x1b[K";
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

let showsStatus = false;

/** One line in which control characters and changes of writing direction are spelt out, and so do nothing. */
export function terminalSafe(text: string): string {
  return text.replace(
    UNSAFE,
    (unit) => SHORT_ESCAPES[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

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

/** `1,200`, or with a noun `1 row` and `1,200 rows`. It avoids `Intl`, which is slow to start. */
export function formatCount(count: number, noun?: string): string {
  const digits = String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ",");
  return noun === undefined ? digits : `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

/** `12.5%`. */
export function formatShare(part: number, whole: number): string {
  return `${(whole === 0 ? 0 : (100 * part) / whole).toFixed(1)}%`;
}

/** `0.4 s`, `3 min 20 s` or `2 h 5 min`. */
export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${Math.floor(seconds % 60)} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

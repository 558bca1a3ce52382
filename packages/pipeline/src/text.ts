// How jobs word their results for a terminal.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** One line in which control characters and changes of writing direction are spelt out, and so do nothing. */
export function terminalSafe(text: string): string {
  return text.replace(
    UNSAFE,
    (unit) => SHORT_ESCAPES[unit] ?? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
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

/** Rows of cells as lines. Each column but the first is `width` wide, with its text on the right. */
export function formatTable(
  rows: readonly (readonly string[])[],
  first: (cell: string) => string,
  width: number,
): string[] {
  return rows.map(([name, ...cells]) => first(name) + cells.map((cell) => cell.padStart(width)).join(""));
}

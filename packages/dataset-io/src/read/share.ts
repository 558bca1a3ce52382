/** The part of a file that a shard reads: rows whose position, from 0 to 1, is at least `from` and under `to`. */
export interface Share {
  readonly from: number;
  readonly to: number;
}

export const WHOLE_FILE: Share = { from: 0, to: 1 };

/** For a file whose row count is unknown until its end: steps of the golden ratio fill 0 to 1 evenly at any count. */
export function holdsRow({ from, to }: Share, row: number): boolean {
  const position = (row * 0.6180339887498949) % 1;
  return position >= from && position < to;
}

/** For a file that states its row count: one run of rows, so that the rest need not be decoded. */
export function rowRange({ from, to }: Share, rowCount: number): { start: number; end: number } {
  return { start: Math.round(from * rowCount), end: Math.round(to * rowCount) };
}

import type { RowPlace } from "@x/dataset-io";

/** Messages may quote the data, so their number needs a bound. */
const MAX_MESSAGES = 1000;
const OTHER_MESSAGES = "other reasons";

/** How many rows each message is about, and the first of them. */
export type Occurrences = Map<string, { rows: number; readonly first: RowPlace }>;

/** What became of some rows, as plain data that can come from another thread. */
export interface Tally {
  /** The rows that gave at least one row. */
  kept: number;
  readonly rejected: Occurrences;
  readonly dropped: Occurrences;
  readonly warnings: Occurrences;
  readonly counts: Map<string, number>;
}

export function emptyTally(): Tally {
  return { kept: 0, rejected: new Map(), dropped: new Map(), warnings: new Map(), counts: new Map() };
}

export function addOccurrence(occurrences: Occurrences, message: string, first: RowPlace, rows = 1): void {
  const key = occurrences.size < MAX_MESSAGES || occurrences.has(message) ? message : OTHER_MESSAGES;
  const known = occurrences.get(key);
  if (known) known.rows += rows;
  else occurrences.set(key, { rows, first });
}

export function addCount({ counts }: Tally, name: string, amount: number): void {
  counts.set(name, (counts.get(name) ?? 0) + amount);
}

export function addTally(total: Tally, part: Tally): void {
  total.kept += part.kept;
  for (const kind of ["rejected", "dropped", "warnings"] as const) {
    for (const [message, { first, rows }] of part[kind]) addOccurrence(total[kind], message, first, rows);
  }
  for (const [name, amount] of part.counts) addCount(total, name, amount);
}

export function rowsOf(occurrences: Occurrences): number {
  let total = 0;
  for (const { rows } of occurrences.values()) total += rows;
  return total;
}

export function rowsIn({ kept, rejected, dropped }: Tally): number {
  return kept + rowsOf(rejected) + rowsOf(dropped);
}

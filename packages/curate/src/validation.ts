// A validation split that nothing leaks into. Rows that are copies of each other form a group, and a group goes to one
// side whole. Each stratum, such as a dataset, gives its share.
import { check } from "./curate-error.js";
import { type Seed, shuffle } from "./sampling.js";

/** Options of `chooseValidation`. */
export interface ValidationOptions {
  /** Under 1, a share of the rows. Otherwise their number. */
  readonly size: number;
  /** Default: 0. */
  readonly seed?: Seed;
  /** Pairs of rows that must be on the same side. */
  readonly links?: Iterable<readonly [number, number]>;
  /** The number of rows in each stratum, when the rows are several datasets end to end. Default: one stratum. */
  readonly strata?: readonly number[];
}

/**
 * Marks with 1 the rows to hold out. They are fewer than `size` asks for only when no group that is left would fit.
 *
 * @example
 * const firsts = findCopies(fingerprints);
 * chooseValidation(firsts.length, { size: 0.1, links: firsts.entries() }); // Uint8Array [0, 0, 1, …]
 */
export function chooseValidation(rowCount: number, options: ValidationOptions): Uint8Array {
  const { size, seed = 0, links = [], strata = [rowCount] } = options;
  check.count("rowCount", rowCount, 0);
  if (check.number("size", size, 0) >= 1) check.count("size", size, 0, rowCount);
  if (strata.reduce((sum, rows) => sum + rows, 0) !== rowCount) check.fail("strata", strata, "counts of all the rows");
  const wanted = size >= 1 || size === 0 ? size : Math.min(rowCount, Math.max(1, Math.round(size * rowCount)));

  const leaders = groupRows(rowCount, links);
  const groupSizes = new Int32Array(rowCount);
  for (const leader of leaders) groupSizes[leader]++;

  // What one stratum cannot give, the next one does, and a last round over all rows makes up the rest.
  const isHeld = new Uint8Array(rowCount);
  let [held, start] = [0, 0];
  function hold(from: number, to: number, target: number, round: string): void {
    if (held >= target) return;
    const rows = Int32Array.from({ length: to - from }, (_, at) => from + at);
    for (const row of shuffle(rows, `${seed} ${round}`)) {
      if (groupSizes[row] === 0 || isHeld[row] || held + groupSizes[row] > target) continue;
      isHeld[row] = 1;
      held += groupSizes[row];
    }
  }
  for (const [stratum, rows] of strata.entries()) {
    hold(start, start + rows, Math.round((wanted * (start + rows)) / (rowCount || 1)), `stratum ${stratum}`);
    start += rows;
  }
  hold(0, rowCount, wanted, "rest");
  return isHeld.map((_, row) => isHeld[leaders[row]]);
}

/** For each row, the first row that a chain of links joins it to (union-find). */
function groupRows(rowCount: number, links: Iterable<readonly [number, number]>): Int32Array {
  const parents = Int32Array.from({ length: rowCount }, (_, row) => row);
  function leaderOf(row: number): number {
    let at = check.count("links", row, 0, rowCount - 1);
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }
  for (const [row, other] of links) {
    const [first, second] = [leaderOf(row), leaderOf(other)];
    parents[Math.max(first, second)] = Math.min(first, second);
  }
  return parents.map((_, row) => leaderOf(row));
}

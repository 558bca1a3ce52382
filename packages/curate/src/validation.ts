// A validation split that nothing leaks into. Rows that belong together form a group, and a group goes to one
// side whole. Each stratum, such as a dataset, gives its share.
import { findCopies, fingerprint } from "./copies.js";
import { check } from "./curate-error.js";
import { mix } from "./hashing.js";
import { type Seed, shuffle } from "./sampling.js";
import { ANSWER, groupOf, SYSTEM, turnsOf } from "./shingles.js";
import { keyOf } from "./words.js";

/** The numbers that `promptKeys` gives. */
const PROMPT_KEYS = 4;
/** A prompt that most rows have, and more than this many, is a greeting or a standing instruction. */
const MOST_ROWS_OF_ANY_PROMPT = 20;

/**
 * Four numbers that stand for the prompt in a row's `shingles`: what the user says before the first answer, that with the
 * system message, all that comes before the second answer, and all before the last. The later ones matter when all rows
 * start alike.
 */
export function promptKeys(row: Int32Array): Float64Array {
  const turns = turnsOf(row);
  const keys = new Float64Array(PROMPT_KEYS).fill(groupOf(row));
  let [all, answers] = [keys[0], 0];
  const lastAnswer = turns.findLastIndex(({ role }) => role === ANSWER);
  for (const [at, { role, words }] of turns.entries()) {
    if (role === ANSWER && turns[at - 1]?.role !== ANSWER) keys.fill(all, ++answers <= 2 ? 2 : 3);
    if (at === lastAnswer) break;
    all = keyOf(words, all);
    if (answers > 0) continue;
    if (role !== SYSTEM) keys[0] = keyOf(words, keys[0]);
    keys.fill(all, 1);
  }
  return keys;
}

/** Options of `chooseValidation`. */
export interface ValidationOptions {
  /** Under 1, a share of the rows. Otherwise their number. */
  readonly size: number;
  /** Default: 0. */
  readonly seed?: Seed;
  /** Pairs of rows that must be on the same side. */
  readonly links?: Iterable<readonly [number, number]>;
  /** Every row's `promptKeys`, as a list or end to end. Rows with the same prompt stay on one side. */
  readonly prompts?: Float64Array | readonly Float64Array[];
  /** A value for each row, such as its task's id. Rows with the same one stay on one side. `null` and `NaN` are none. */
  readonly groups?: ArrayLike<string | number | null | undefined>;
  /** The number of rows in each stratum, when the rows are several datasets end to end. Default: one stratum. */
  readonly strata?: readonly number[];
}

/**
 * Marks with 1 the rows to hold out. They are fewer than `size` asks for only when no group that is left would fit,
 * and more only when even the smallest group is larger.
 *
 * @example
 * const firsts = findCopies(fingerprints);
 * chooseValidation(firsts.length, { size: 0.1, links: firsts.entries() }); // Uint8Array [0, 0, 1, …]
 */
export function chooseValidation(rowCount: number, options: ValidationOptions): Uint8Array {
  check.known(options, { size: true, seed: true, links: true, prompts: true, groups: true, strata: true });
  const { size, seed = 0, strata = [rowCount] } = options;
  check.count("rowCount", rowCount, 0);
  if (check.number("size", size, 0) >= 1) check.count("size", size, 0, rowCount);
  if (strata.reduce((sum, rows) => sum + rows, 0) !== rowCount) check.fail("strata", strata, "counts of all the rows");
  const wanted = size >= 1 || size === 0 ? size : Math.min(rowCount, Math.max(1, Math.round(size * rowCount)));

  const leaders = groupRows(rowCount, linkRows(rowCount, options));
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
  if (held === 0 && wanted > 0) {
    const smallest = groupSizes.reduce((least, rows) => (rows > 0 ? Math.min(least, rows) : least), rowCount);
    if (smallest < rowCount) hold(0, rowCount, smallest, "smallest");
  }
  return isHeld.map((_, row) => isHeld[leaders[row]]);
}

function* linkRows(rowCount: number, options: ValidationOptions): Generator<readonly [number, number]> {
  const { links = [], prompts, groups } = options;
  const isRow = (row: number): boolean => Number.isInteger(row) && row >= 0 && row < rowCount;
  for (const link of links) {
    if (link?.length !== 2 || !link.every(isRow))
      check.fail("a link", link, "a pair of row numbers, as findCopies(…).entries() does");
    yield link;
  }
  if (groups) {
    if (groups.length !== rowCount) check.fail("groups", groups, "one for each row");
    const firsts = findFirsts(rowCount, (row) => groupKey(groups[row]));
    yield* firsts.entries();
  }
  if (!prompts) return;
  const keys = ArrayBuffer.isView(prompts) ? prompts : Float64Array.from(prompts.flatMap((each) => [...each]));
  if (keys.length !== rowCount * PROMPT_KEYS) check.fail("prompts", prompts, "what promptKeys() returns, for each row");
  for (let kind = 0; kind < PROMPT_KEYS; kind++) {
    // A row with no prompt has the key 0.
    const firsts = findFirsts(rowCount, (row) => keys[row * PROMPT_KEYS + kind] || Number.NaN);
    const counts = new Int32Array(rowCount);
    for (const first of firsts) counts[first]++;
    const most = Math.max(MOST_ROWS_OF_ANY_PROMPT, rowCount / 2);
    for (let row = 0; row < rowCount; row++) {
      if (firsts[row] !== row && counts[firsts[row]] <= most) yield [row, firsts[row]];
    }
  }
}

function groupKey(value: string | number | null | undefined): number {
  if (typeof value !== "string") return value ?? Number.NaN;
  return groupOf(fingerprint(value));
}

/** For each row, the first with the same key. */
function findFirsts(rowCount: number, keyOfRow: (row: number) => number): Int32Array {
  const keys = new Float64Array(2 * rowCount);
  for (let row = 0; row < rowCount; row++) {
    keys[2 * row] = keyOfRow(row);
    if (Number.isNaN(keys[2 * row])) keys[2 * row + 1] = row + 1;
  }
  // Two numbers are as long as a fingerprint, whose first part must be well spread.
  const prints = new Int32Array(keys.buffer);
  for (let at = 0; at < prints.length; at += 4)
    prints[at] = mix(prints[at] ^ mix(prints[at + 1] ^ mix(prints[at + 2] ^ prints[at + 3])));
  return findCopies(prints);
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

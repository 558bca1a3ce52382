// Seeded choices. They use integers alone, so a seed gives the same result in every engine.
import { fingerprint } from "./copies.js";
import { check } from "./curate-error.js";
import { mix } from "./hashing.js";

/** A number or a text. Different seeds give unrelated results. */
export type Seed = number | string;

/** Gives whole numbers from 0 up to `bound`, by hashing a counter with the seed. */
function createRandom(seed: Seed): (bound: number) => number {
  const [first, second, third] = fingerprint(String(seed));
  let counter = 0;
  const next = (): number => mix(mix(mix(counter++ + first) ^ second) + third) >>> 0;
  // With 53 bits, the remainder is as good as even for any length of array.
  return (bound) => (next() * 2 ** 21 + (next() >>> 11)) % bound;
}

/** Puts the items of an array or a typed array in a random order, in place, and returns it. */
export function shuffle<Items extends { length: number; [at: number]: unknown }>(items: Items, seed: Seed): Items {
  const random = createRandom(seed);
  for (let last = items.length - 1; last > 0; last--) {
    const chosen = random(last + 1);
    [items[last], items[chosen]] = [items[chosen], items[last]];
  }
  return items;
}

/**
 * Takes all the rows once for each whole unit of `weight`, and then a seeded share of them for the fraction. Each pass
 * keeps the rows' order, and raising the weight only adds rows.
 *
 * @example
 * applyWeight([10, 11, 12, 13], 1.5, 0); // 10, 11, 12, 13, and two of them again
 */
export function applyWeight(rows: ArrayLike<number>, weight: number, seed: Seed): Int32Array {
  check.number("weight", weight, 0);
  const passes = Math.floor(weight);
  const extra = Math.round((weight - passes) * rows.length);
  const taken = new Int32Array(passes * rows.length + extra);
  for (let pass = 0; pass < passes; pass++) taken.set(rows, pass * rows.length);
  if (extra === 0) return taken;
  const places = Int32Array.from(rows, (_, at) => at);
  const chosen = shuffle(places, seed).subarray(0, extra).sort();
  taken.set(
    chosen.map((at) => rows[at]),
    passes * rows.length,
  );
  return taken;
}

/**
 * A seeded share of the rows whose sizes add up to no more than `budget`, in their order. A row that is listed again is
 * taken again only once all the others are in, and raising the budget only adds rows.
 *
 * @example
 * applyBudget([10, 11, 12], () => 400, 1000, 0); // two of the three
 */
export function applyBudget(
  rows: ArrayLike<number>,
  sizeOf: (row: number) => number,
  budget: number,
  seed: Seed,
): Int32Array {
  check.number("budget", budget, 0);
  const seen = new Map<number, number>();
  const passes = Int32Array.from(rows, (row) => seen.set(row, (seen.get(row) ?? 0) + 1).get(row) as number);
  const places = Array.from(rows, (_, at) => at);
  const order = shuffle(places, seed).sort((first, second) => passes[first] - passes[second]);
  let [count, left] = [0, budget];
  // To go on with whatever still fits would favour short rows.
  for (; count < order.length && sizeOf(rows[order[count]]) <= left; count++) left -= sizeOf(rows[order[count]]);
  return Int32Array.from(order.slice(0, count))
    .sort()
    .map((at) => rows[at]);
}

/**
 * For each row, the row of its group that has the highest score; of several, the first.
 *
 * @example
 * findBest(["a", "a", "b"], [0, 1, 0]); // 1, 1, 2
 */
export function findBest(groups: ArrayLike<number | string>, scores: ArrayLike<number>): Int32Array {
  if (scores.length !== groups.length) check.fail("scores", scores, "one score for each row");
  const best = new Map<number | string, number>();
  for (let row = 0; row < groups.length; row++) {
    if (Number.isNaN(scores[row])) check.fail("scores", scores[row], "numbers");
    const rival = best.get(groups[row]);
    if (rival === undefined || scores[row] > scores[rival]) best.set(groups[row], row);
  }
  return Int32Array.from(groups, (group) => best.get(group) as number);
}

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

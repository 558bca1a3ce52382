import { lengthProbability } from "./lengths.js";

const SMALL_BOUNDS: readonly (readonly [number, number])[] = [1, 2, 3, 4].flatMap((min) =>
  [1, 2, 3, 4, Infinity].filter((max) => max >= min).map((max) => [min, max] as const),
);
const LONGEST_FIXED = 12;

/** The counts of a run. */
export interface Bounds {
  readonly min: number;
  readonly max: number;
  /** `lengthProbability`, by length. */
  readonly chances: readonly number[];
}

/** The bounds worth trying where the texts' longest runs are from `low` to `high` long: small ones, and those lengths. */
export function boundsFor(low: number, high: number): Bounds[] {
  const pairs = SMALL_BOUNDS.filter(([min, max]) => (max === Infinity ? min < high && min <= low : max <= high));
  if (high > 4) {
    for (let length = 5; length <= low; length++) {
      if (length <= LONGEST_FIXED || length >= low - 2) pairs.push([length, length]);
    }
    if (low < high) pairs.push([low, high], [high, high]);
    if (low < high && low > 1 && high > 5) pairs.push([low - 1, high - 1]);
    if (low > 1) pairs.push([1, high]);
    if (low > 4 && low < high) pairs.push([low, Infinity]);
  }
  return pairs.map(([min, max]) => {
    const chances: number[] = [];
    for (let length = 0; length <= Math.min(max, high); length++) {
      chances.push(length < min ? 0 : lengthProbability(length, min, max));
    }
    return { min, max, chances };
  });
}

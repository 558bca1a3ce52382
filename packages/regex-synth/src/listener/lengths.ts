import { TEACHING } from "./settings.js";
import { tail } from "./styles.js";

/** That a teacher who knows the bounds writes a run of this length. Teachers favour the bounds themselves. */
export function lengthProbability(length: number, min: number, max: number): number {
  if (min === max) return 1;
  if (max === Infinity)
    return length === min ? TEACHING.showsLeast : (1 - TEACHING.showsLeast) * tail(length - min, TEACHING.usualExcess);
  if (max === min + 1) return 0.5;
  return length === min || length === max ? TEACHING.showsBound / 2 : (1 - TEACHING.showsBound) / (max - min - 1);
}

/** That a teacher goes round a group again, after `count` times. */
export function againProbability(count: number, min: number, max: number): number {
  if (count < min) return 1;
  if (count >= max) return 0;
  return max === Infinity ? 1 - TEACHING.skipsGroup : Math.max(1 - TEACHING.skipsGroup, 1 - 1 / (max - count + 1));
}

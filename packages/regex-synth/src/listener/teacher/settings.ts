import { tail } from "../probability.js";

// The teacher model's settings: round numbers that were set by judgement. What was fitted is in `../weights.ts`.

/** How an average person types an example. Each is a probability. */
export const TYPING = {
  repeatsKey: 0.25,
  takesNextKey: 0.12,
  copiesEarlierExample: 0.4,
  staysInKind: 0.7,
  /** Picks `a`, `A`, `0` or `1` when any would do. */
  picksFirst: 0.3,
};
export type Typing = Readonly<typeof TYPING>;

/** How a teacher chooses lengths. */
const TEACHING = {
  /** That an open repeat is written at its least, and the median of how far past that it goes otherwise. */
  showsLeast: 0.3,
  usualExcess: 5,
  /** That a bounded repeat is written at one of its bounds. */
  showsBound: 0.7,
  skipsGroup: 0.35,
} as const;

/** How well each kind of slip explains a negative example, where a length that is off by one is 1. */
export const SLIPS = {
  missingCharacter: 0.7,
  otherLength: 0.35,
  strayCharacter: 0.3,
  strayCharacters: 0.18,
  none: 0.06,
} as const;

/** How much evidence counts. */
export const EVIDENCE = {
  characters: 0.8,
  /** People's examples are not independent, so each further one lowers the weight of all. */
  dependence: 0.06,
} as const;

/** The budget of one search. It counts work and not time, so results are the same on every machine. */
export const BUDGET = {
  formatBeam: 3,
  exerciseBeam: 5,
  mirrorBeam: 4,
  beamResults: 30,
  shapesScored: 700,
  shapesKept: 70,
  beamWork: 3e6,
  parserWork: 1e6,
} as const;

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

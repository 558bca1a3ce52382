import type { Atom } from "../shapes/atom.js";
import type { Frontier, Tally } from "./frontier.js";
import { lengthProbability } from "./lengths.js";
import type { Lesson } from "./lesson.js";

const SMALL_BOUNDS: readonly (readonly [number, number])[] = [1, 2, 3, 4].flatMap((min) =>
  [1, 2, 3, 4, Infinity].filter((max) => max >= min).map((max) => [min, max] as const),
);
const LONGEST_FIXED = 12;

/** How well the start of a pattern fits the positives. */
export interface Fit {
  /** The logarithms of the likelihood of what it has read, and of the whole texts. */
  partial: number;
  whole: number;
  /** How many characters it has read, on average over the parses. */
  progress: number;
}

/** How far one atom reads from a frontier, by length. From this, any bounds are scored without building a frontier. */
export class Reach {
  /** For each positive, its longest run. */
  readonly longest: Int32Array;
  /** The characters read, summed over all calls. */
  work = 0;
  private readonly stride: number;
  private readonly table: Float64Array;
  private readonly fit: Fit = { partial: 0, whole: 0, progress: 0 };

  constructor(private readonly lesson: Lesson) {
    this.longest = new Int32Array(lesson.positives.length);
    this.stride = 3 * (Math.max(...lesson.positives.map((text) => text.length)) + 1);
    this.table = new Float64Array(this.stride * lesson.positives.length);
  }

  measure(frontier: Frontier, atom: Atom): void {
    const { table, longest, stride } = this;
    const { owners, starts, ends } = this.lesson;
    const { opening, following } = this.lesson.gains(atom);
    longest.fill(0);
    frontier.forEach((likelihood, at) => {
      const text = owners[at];
      let gain = likelihood * opening[at];
      for (let length = 1; gain > 0; gain *= following[at + length++]) {
        const cell = text * stride + 3 * length;
        if (length > longest[text]) {
          longest[text] = length;
          table[cell] = table[cell + 1] = table[cell + 2] = 0;
        }
        table[cell] += gain;
        table[cell + 1] += gain * (at + length - starts[text]);
        if (at + length === ends[text]) table[cell + 2] += gain;
        this.work++;
      }
    });
  }

  /** The bounds worth trying: small ones, and those that the runs' own lengths suggest. */
  bounds(): (readonly [min: number, max: number])[] {
    let low = Infinity;
    let high = 0;
    for (const length of this.longest) {
      if (length > 0) low = Math.min(low, length);
      high = Math.max(high, length);
    }
    const bounds = SMALL_BOUNDS.filter(([min, max]) => (max === Infinity ? min < high && min <= low : max <= high));
    if (high <= 4) return bounds;
    for (let length = 5; length <= low; length++) {
      if (length <= LONGEST_FIXED || length >= low - 2) bounds.push([length, length]);
    }
    if (low < high) bounds.push([low, high], [high, high]);
    if (low < high && low > 1 && high > 5) bounds.push([low - 1, high - 1]);
    if (low > 1) bounds.push([1, high]);
    if (low > 4 && low < high) bounds.push([low, Infinity]);
    return bounds;
  }

  /** The fit with these bounds, where `others` got past the run by another way. Nothing if a positive is lost. */
  fitWith(min: number, max: number, factor: number, others: Tally): Readonly<Fit> | undefined {
    const { table, longest, stride, fit } = this;
    let partial = 1;
    let whole = 1;
    let progress = 0;
    for (let text = 0; text < longest.length; text++) {
      let mass = others.mass[text];
      let moment = others.moment[text];
      let finished = others.finished[text];
      for (let length = Math.min(max, longest[text]); length >= min; length--) {
        const chance = factor * lengthProbability(length, min, max);
        const cell = text * stride + 3 * length;
        mass += chance * table[cell];
        moment += chance * table[cell + 1];
        finished += chance * table[cell + 2];
        this.work++;
      }
      if (mass === 0) return undefined;
      partial *= mass;
      whole *= finished;
      progress += moment / mass;
    }
    fit.partial = Math.log(partial);
    fit.whole = whole > 0 ? Math.log(whole) : -Infinity;
    fit.progress = progress;
    return fit;
  }
}

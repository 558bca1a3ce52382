import type { Atom } from "../../shapes/atom.js";
import type { Corpus } from "./corpus.js";
import type { Frontier, Tally } from "./frontier.js";
import { lengthProbability } from "./settings.js";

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

/** How well the start of a pattern fits the positives. */
export interface Fit {
  /** The logarithms of the likelihood of what it has read, and of the whole texts. */
  partial: number;
  whole: number;
  /** How many characters it has read, on average over the parses. */
  progress: number;
}

/** How far one atom reads from a frontier, by length. From this, any bounds are scored without building a frontier. */
export class RunTable {
  /** The characters read, summed over all calls. */
  work = 0;
  /** For each positive, its longest run. */
  private readonly longest: Int32Array;
  private readonly stride: number;
  private readonly table: Float64Array;
  /** The table summed over the lengths of the bounds in use: a tally, with a positive's three numbers side by side. */
  private readonly sums: Float64Array;
  private readonly knownBounds = new Map<number, Bounds[]>();
  private readonly fit: Fit = { partial: 0, whole: 0, progress: 0 };

  constructor(private readonly corpus: Corpus) {
    this.longest = new Int32Array(corpus.positives.length);
    this.stride = 3 * (Math.max(...corpus.positives.map((text) => text.length)) + 1);
    this.table = new Float64Array(this.stride * corpus.positives.length);
    this.sums = new Float64Array(3 * corpus.positives.length);
  }

  measure({ places, likelihoods }: Frontier, atom: Atom): void {
    const { table, longest, stride } = this;
    const { owners, starts, ends } = this.corpus;
    const { opening, following } = this.corpus.gains(atom);
    longest.fill(0);
    for (let index = 0; index < places.length; index++) {
      const at = places[index];
      const text = owners[at];
      let gain = likelihoods[index] * opening[at];
      if (gain === 0) continue;
      const read = at - starts[text];
      const left = ends[text] - at;
      const known = longest[text];
      let length = 1;
      for (let cell = text * stride + 3; gain > 0; gain *= following[at + length++], cell += 3) {
        if (length > known) table[cell] = table[cell + 1] = table[cell + 2] = 0;
        table[cell] += gain;
        table[cell + 1] += gain * (read + length);
        if (length === left) table[cell + 2] += gain;
      }
      longest[text] = Math.max(known, length - 1);
      this.work += length - 1;
    }
  }

  /** Whether the atom reads on in every positive that `others` lost. */
  rescues({ mass }: Tally): boolean {
    for (let text = 0; text < mass.length; text++) if (mass[text] === 0 && this.longest[text] === 0) return false;
    return true;
  }

  /** The bounds worth trying. */
  bounds(): readonly Bounds[] {
    const { longest } = this;
    let low = 0;
    let high = 0;
    for (let text = 0; text < longest.length; text++) {
      if (longest[text] > 0 && (low === 0 || longest[text] < low)) low = longest[text];
      high = Math.max(high, longest[text]);
    }
    const key = low * this.stride + high;
    const bounds = this.knownBounds.get(key) ?? boundsFor(low, high);
    this.knownBounds.set(key, bounds);
    return bounds;
  }

  /** A fit that no bounds can better in any of its three figures. */
  ceilingWith(factor: number, others: Tally): Readonly<Fit> {
    const { table, longest, stride, fit } = this;
    let partial = 1;
    let whole = 1;
    let progress = 0;
    for (let text = 0; text < longest.length; text++) {
      let mass = 0;
      let finished = 0;
      let farthest = others.mass[text] > 0 ? others.moment[text] / others.mass[text] : 0;
      for (let cell = text * stride + 3 * longest[text]; cell > text * stride; cell -= 3) {
        mass = Math.max(mass, table[cell]);
        finished = Math.max(finished, table[cell + 2]);
        farthest = Math.max(farthest, table[cell + 1] / table[cell]);
      }
      partial *= others.mass[text] + factor * mass;
      whole *= others.finished[text] + factor * finished;
      progress += farthest;
    }
    fit.partial = Math.log(partial);
    fit.whole = whole > 0 ? Math.log(whole) : -Infinity;
    fit.progress = progress;
    return fit;
  }

  /** Sets the bounds that `fitWith` uses. */
  useBounds({ min, chances }: Bounds): void {
    const { table, longest, stride, sums } = this;
    for (let text = 0; text < longest.length; text++) {
      let mass = 0;
      let moment = 0;
      let finished = 0;
      for (let length = Math.min(chances.length - 1, longest[text]); length >= min; length--) {
        const cell = text * stride + 3 * length;
        mass += chances[length] * table[cell];
        moment += chances[length] * table[cell + 1];
        finished += chances[length] * table[cell + 2];
        this.work++;
      }
      sums[3 * text] = mass;
      sums[3 * text + 1] = moment;
      sums[3 * text + 2] = finished;
    }
  }

  /** The fit where `others` got past the run by another way. Nothing if a positive is lost. */
  fitWith(factor: number, others: Tally): Readonly<Fit> | undefined {
    const { sums, fit } = this;
    let partial = 1;
    let whole = 1;
    let progress = 0;
    for (let text = 0; text < others.mass.length; text++) {
      const mass = others.mass[text] + factor * sums[3 * text];
      if (mass === 0) return undefined;
      partial *= mass;
      whole *= others.finished[text] + factor * sums[3 * text + 2];
      progress += (others.moment[text] + factor * sums[3 * text + 1]) / mass;
    }
    fit.partial = Math.log(partial);
    fit.whole = whole > 0 ? Math.log(whole) : -Infinity;
    fit.progress = progress;
    return fit;
  }
}

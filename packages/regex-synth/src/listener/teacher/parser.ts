import type { Group, Run, Shape } from "../../shapes/shape.js";
import { BOUNDARY, type Corpus, type Emissions } from "./corpus.js";
import { againProbability, lengthProbability, SLIPS } from "./settings.js";

/** Every step has every field, which keeps the parser's inner loop fast. */
export interface Step {
  /** The run to read before going to `next[0]`. Without one, the step picks one of `next` by its `chances`. */
  readonly run: Run | undefined;
  readonly gains: Emissions | undefined;
  readonly next: number[];
  readonly chances: readonly number[];
  /** Whether a teacher is expected to show each way out of this step. */
  readonly taught: boolean;
}

/** The step at which a text must end. */
export const FINISH = 0;
/** A group's counts are written out up to this; the listener takes larger ones as open. */
const MAX_COUNT = 64;

/** A shape as a graph of steps, which starts at `first`. */
export function stepsOf(shape: Shape, corpus: Corpus): { steps: Step[]; first: number } {
  const steps: Step[] = [];

  function fork(next: number[], chances: readonly number[], taught: boolean): number {
    return steps.push({ run: undefined, gains: undefined, next, chances, taught }) - 1;
  }

  function linkGroup({ body, min, max }: Group, next: number): number {
    let first = next;
    if (max > MAX_COUNT) {
      const again = againProbability(min, min, Infinity);
      first = fork([next], [1 - again, again], true);
      steps[first].next.push(link(body, first));
    } else {
      for (let count = max - 1; count >= min; count--) {
        const again = againProbability(count, min, max);
        first = fork([next, link(body, first)], [1 - again, again], count === min || count === max - 1);
      }
    }
    for (let count = Math.min(min, MAX_COUNT); count > 0; count--) first = link(body, first);
    return first;
  }

  function link(items: Shape, last: number): number {
    let next = last;
    for (let at = items.length - 1; at >= 0; at--) {
      const item = items[at];
      if (item.kind === "run") {
        next = steps.push({ run: item, gains: corpus.gains(item.atom), next: [next], chances: [], taught: false }) - 1;
      } else if (item.kind === "group") next = linkGroup(item, next);
      else {
        const options = item.options.map((option) => link(option, next));
        next = fork(
          options,
          options.map(() => 1 / options.length),
          true,
        );
      }
    }
    return next;
  }

  fork([], [], false);
  return { steps, first: link(shape, FINISH) };
}

/** Told of each way that a step is used: a run's places, or a fork's way out as `to`, and the share of the parses. */
export type Visitor = (step: number, from: number, to: number, share: number) => void;

/** Reads a corpus's texts with one shape after another, in every way that they can be read. */
export class Parser {
  steps: Step[] = [];
  /** The number of cells filled so far: the listener's measure of work. */
  work = 0;
  private first = FINISH;
  private readonly places: number;
  /** A cell is a step at a place. It is filled if its stamp is the current one, so nothing is ever cleared. */
  private stamps = new Int32Array(0);
  private values = new Float64Array(0);
  private flows = new Float64Array(0);
  private stamp = 0;
  private readonly filled: number[] = [];

  constructor(private readonly corpus: Corpus) {
    this.places = corpus.characters.length;
  }

  load(shape: Shape): void {
    ({ steps: this.steps, first: this.first } = stepsOf(shape, this.corpus));
    const cells = this.steps.length * this.places;
    if (cells > this.stamps.length) {
      this.stamps = new Int32Array(2 * cells);
      this.values = new Float64Array(2 * cells);
      this.flows = new Float64Array(2 * cells);
    }
    this.stamp += 2;
    this.work += this.steps.length;
  }

  /** The likelihood of a positive text, summed over its parses; 0 if the shape does not match it. */
  likelihood(text: number, visit?: Visitor): number {
    const { filled, places, flows } = this;
    filled.length = 0;
    const total = this.rest(this.first, this.corpus.starts[text]);
    if (!visit || total === 0 || filled.length === 0) return total;
    // A cell is filled after all that it leads to, so the reverse order hands each its whole flow before it is read.
    flows[filled[filled.length - 1]] = 1 / total;
    for (let index = filled.length - 1; index >= 0; index--) {
      const cell = filled[index];
      const at = cell % places;
      this.spread((cell - at) / places, at, flows[cell], visit);
    }
    return total;
  }

  /** The likelihood of the rest of a text, from a step at a place. */
  private rest(step: number, at: number): number {
    if (step === FINISH) return this.corpus.characters[at] === BOUNDARY ? 1 : 0;
    const cell = step * this.places + at;
    if (this.stamps[cell] === this.stamp) return this.values[cell];
    this.stamps[cell] = this.stamp;
    this.values[cell] = 0;
    const { run, gains, next, chances } = this.steps[step];
    let sum = 0;
    if (run && gains) {
      let gain = gains.opening[at];
      for (let length = 1; gain > 0 && length <= run.max; gain *= gains.following[at + length++]) {
        this.work++;
        if (length < run.min) continue;
        const rest = this.rest(next[0], at + length);
        if (rest > 0) sum += gain * rest * lengthProbability(length, run.min, run.max);
      }
    } else for (let way = 0; way < next.length; way++) sum += chances[way] * this.rest(next[way], at);
    this.values[cell] = sum;
    this.flows[cell] = 0;
    if (sum > 0) this.filled.push(cell);
    return sum;
  }

  private spread(step: number, at: number, flow: number, visit: Visitor): void {
    const { run, gains, next, chances } = this.steps[step];
    if (run && gains) {
      let gain = gains.opening[at];
      for (let length = 1; gain > 0 && length <= run.max; gain *= gains.following[at + length++]) {
        const rest = length < run.min ? 0 : this.rest(next[0], at + length);
        if (rest === 0) continue;
        const onward = flow * gain * lengthProbability(length, run.min, run.max);
        this.flows[next[0] * this.places + at + length] += onward;
        visit(step, at, at + length, onward * rest);
      }
      return;
    }
    for (let way = 0; way < next.length; way++) {
      const rest = this.rest(next[way], at);
      if (rest === 0) continue;
      this.flows[next[way] * this.places + at] += flow * chances[way];
      visit(step, at, way, flow * chances[way] * rest);
    }
  }

  /** How well one slip from the shape explains a negative text, from 0 to 1; `Infinity` if the shape matches it. */
  nearness(text: number): number {
    const at = this.corpus.starts[text];
    return this.rest(this.first, at) > 0 ? Infinity : this.slip(this.first, at);
  }

  /** Like `rest`, for the best reading with one faulty run. Its cells are those of step 0's mirror image. */
  private slip(step: number, at: number): number {
    const { characters } = this.corpus;
    if (step === FINISH)
      return characters[at] !== BOUNDARY && characters[at + 1] === BOUNDARY ? SLIPS.strayCharacter : 0;
    const cell = this.stamps.length / 2 + step * this.places + at;
    if (this.stamps[cell] === this.stamp) return this.values[cell];
    this.stamps[cell] = this.stamp;
    this.values[cell] = 0;
    const { run, gains, next } = this.steps[step];
    let best = 0;
    if (run && gains) {
      const { min, max } = run;
      if (this.rest(next[0], at) > 0) best = min === 1 ? SLIPS.missingCharacter : SLIPS.otherLength;
      let strays = 0;
      for (let length = 1; characters[at + length - 1] !== BOUNDARY; length++) {
        this.work++;
        if (gains.opening[at + length - 1] === 0) strays++;
        if (strays > 0 && (length > max || strays > 4)) break;
        const fits = length >= min && length <= max;
        if (fits && strays === 0) best = Math.max(best, this.slip(next[0], at + length));
        else if ((fits || strays === 0) && this.rest(next[0], at + length) > 0) {
          const byOne = length === min - 1 || length === max + 1;
          best = Math.max(
            best,
            strays > 0 ? (strays === 1 ? SLIPS.strayCharacter : SLIPS.strayCharacters) : byOne ? 1 : SLIPS.otherLength,
          );
        }
      }
    } else for (const way of next) best = Math.max(best, this.slip(way, at));
    this.values[cell] = best;
    return best;
  }
}

import type { Shape } from "../shapes/shape.js";
import { lengthProbability } from "./lengths.js";
import type { Lesson } from "./lesson.js";
import { SLIPS } from "./settings.js";
import { FINISH, type Step, stepsOf } from "./steps.js";
import { BOUNDARY } from "./typist.js";

/** Told of each way that a step is used: a run's places, or a fork's way out as `to`, and the share of the parses. */
export type Visitor = (step: number, from: number, to: number, share: number) => void;

/** Reads a lesson's texts with one shape after another, in every way that they can be read. */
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

  constructor(private readonly lesson: Lesson) {
    this.places = lesson.characters.length;
  }

  load(shape: Shape): void {
    ({ steps: this.steps, first: this.first } = stepsOf(shape, this.lesson));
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
  likelihood(text: number, visit: Visitor): number {
    const { filled, places, flows } = this;
    filled.length = 0;
    const total = this.rest(this.first, this.lesson.starts[text]);
    if (total === 0 || filled.length === 0) return total;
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
    if (step === FINISH) return this.lesson.characters[at] === BOUNDARY ? 1 : 0;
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
    const at = this.lesson.starts[text];
    return this.rest(this.first, at) > 0 ? Infinity : this.slip(this.first, at);
  }

  /** Like `rest`, for the best reading with one faulty run. Its cells are those of step 0's mirror image. */
  private slip(step: number, at: number): number {
    const { characters } = this.lesson;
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

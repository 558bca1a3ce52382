import type { Group, Run, Shape } from "../shapes/shape.js";
import { againProbability } from "./lengths.js";
import type { Lesson } from "./lesson.js";
import type { Keystrokes } from "./typist.js";

/** Every step has every field, which keeps the parser's inner loop fast. */
export interface Step {
  /** The run to read before going to `next[0]`. Without one, the step picks one of `next` by its `chances`. */
  readonly run: Run | undefined;
  readonly gains: Keystrokes | undefined;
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
export function stepsOf(shape: Shape, lesson: Lesson): { steps: Step[]; first: number } {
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
        next = steps.push({ run: item, gains: lesson.gains(item.atom), next: [next], chances: [], taught: false }) - 1;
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

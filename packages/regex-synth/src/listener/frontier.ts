import type { Group, Item, Run, Shape } from "../shapes/shape.js";
import { againProbability, lengthProbability } from "./lengths.js";
import type { Lesson } from "./lesson.js";

/** The places that the start of a pattern can reach in the positives, with the likelihood of the text before each. */
export type Frontier = ReadonlyMap<number, number>;

export function startOf({ starts, positives }: Lesson): Frontier {
  return new Map(starts.slice(0, positives.length).map((at) => [at, 1]));
}

function addTo(sum: Map<number, number>, frontier: Frontier, factor: number): void {
  if (factor > 0) for (const [at, likelihood] of frontier) sum.set(at, (sum.get(at) ?? 0) + factor * likelihood);
}

function afterRun(lesson: Lesson, frontier: Frontier, { atom, min, max }: Run): Frontier {
  const { opening, following } = lesson.gains(atom);
  const reached = new Map<number, number>();
  for (const [at, likelihood] of frontier) {
    let gain = likelihood * opening[at];
    for (let length = 1; gain > 0 && length <= max; gain *= following[at + length++]) {
      if (length < min) continue;
      reached.set(at + length, (reached.get(at + length) ?? 0) + gain * lengthProbability(length, min, max));
    }
  }
  return reached;
}

function afterGroup(lesson: Lesson, frontier: Frontier, { body, min, max }: Group): Frontier {
  const reached = new Map<number, number>();
  let inside = frontier;
  let chance = 1;
  for (let count = 0; inside.size > 0; count++) {
    const again = againProbability(count, min, max);
    addTo(reached, inside, chance * (1 - again));
    chance *= again;
    if (chance === 0) break;
    inside = afterShape(lesson, inside, body);
  }
  return reached;
}

/** The frontier after one more item. The body of a loop must not match the empty text. */
export function afterItem(lesson: Lesson, frontier: Frontier, item: Item): Frontier {
  if (item.kind === "run") return afterRun(lesson, frontier, item);
  if (item.kind === "group") return afterGroup(lesson, frontier, item);
  const reached = new Map<number, number>();
  for (const option of item.options) addTo(reached, afterShape(lesson, frontier, option), 1 / item.options.length);
  return reached;
}

export function afterShape(lesson: Lesson, frontier: Frontier, shape: Shape): Frontier {
  return shape.reduce((reached, item) => afterItem(lesson, reached, item), frontier);
}

/** For each positive: its likelihood so far, that times the characters read, and the part of it that has read all. */
export interface Tally {
  readonly mass: number[];
  readonly moment: number[];
  readonly finished: number[];
}

export function tallyOf(lesson: Lesson, frontier: Frontier, factor = 1): Tally {
  const [mass, moment, finished] = [0, 0, 0].map(() => lesson.positives.map(() => 0));
  for (const [at, likelihood] of frontier) {
    const text = lesson.owners[at];
    mass[text] += factor * likelihood;
    moment[text] += factor * likelihood * (at - lesson.starts[text]);
    if (at === lesson.ends[text]) finished[text] += factor * likelihood;
  }
  return { mass, moment, finished };
}

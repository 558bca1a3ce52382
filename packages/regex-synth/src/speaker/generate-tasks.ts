import { checkCount } from "../check-count.js";
import type { Example } from "../example.js";
import { type Atom, atomOf, CLASSES, charactersOf, literalOf } from "../shapes/atom.js";
import { printShape } from "../shapes/print-shape.js";
import { choice, group, type Item, optional, type Run, run, type Shape } from "../shapes/shape.js";
import { Random } from "./random.js";
import { teach } from "./teach.js";

/** A pattern, and the examples that a speaker chose for it. */
export interface Task {
  readonly target: string;
  readonly examples: readonly Example[];
}

/** Options of `generateTasks`. */
export interface GenerateOptions {
  readonly count: number;
  /** Default: 0. */
  readonly seed?: number;
  /** Each task has from one example up to this many. Default: 10. */
  readonly maxExamples?: number;
}

const SEPARATORS = [..."-.,:_/;"].map((symbol) => literalOf(symbol.charCodeAt(0)));

function sampleAtom(random: Random): Atom {
  const { digit, lower, upper, letter, alphanumeric } = CLASSES;
  const { min, max } = random.pick([digit, lower, upper]).set.ranges[0];
  const kind = random.next();
  if (kind < 0.6) return random.pick([digit, digit, lower, upper, letter, alphanumeric]);
  return atomOf(charactersOf(Array.from({ length: kind < 0.9 ? 1 : 2 }, () => random.between(min, max))));
}

function sampleRun(random: Random): Run {
  const min = random.pick([1, 1, 1, 2, 2, 3, 4]);
  return run(sampleAtom(random), min, random.pick([min, min, min + 1, min + 2, Infinity]));
}

function sampleShape(random: Random): Shape {
  const separator = run(random.pick(SEPARATORS));
  const fields = Array.from({ length: random.between(2, 4) }, () => sampleRun(random));
  const kind = random.next();
  if (kind < 0.1) return [fields[0], group([separator, fields[0]], 0, Infinity)];
  if (kind < 0.35) return fields.flatMap((field, at) => (at === 0 ? [field] : [separator, field]));
  const vary = (field: Run): Item =>
    random.pick([field, field, field, field, optional([field]), choice([[field], [sampleRun(random)]])]);
  const fixed = random.between(0, fields.length - 1);
  return fields.map((field, at) => (at === fixed ? field : vary(field)));
}

/** Random patterns with teaching examples, for training a listener. The same seed gives the same tasks. */
export function* generateTasks({ count, seed = 0, maxExamples = 10 }: GenerateOptions): Generator<Task> {
  checkCount("count", count, 0);
  checkCount("maxExamples", maxExamples, 1, 100);
  const random = new Random(checkCount("seed", seed, 0));
  for (let made = 0; made < count; made++) {
    const target = printShape(sampleShape(random));
    yield {
      target,
      examples: teach(target, { count: random.between(1, maxExamples), seed: random.between(0, 2 ** 31) }),
    };
  }
}

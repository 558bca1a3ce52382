// Training data: random patterns, each with a random number of examples.
import { check } from "../check.js";
import type { Example } from "../example.js";
import { compileMatcher } from "../matching/consistent.js";
import { GRAMMARS } from "./grammars.js";
import { Random } from "./random.js";
import { literalExamples } from "./sample-text.js";
import { teach, teachableShape } from "./teach.js";

/** A pattern, and the examples that a speaker chose for it. */
export interface Task {
  readonly target: string;
  readonly examples: readonly Example[];
}

/** Options of `sampleTask`. */
export interface TaskOptions {
  /** Default: 0. */
  readonly seed?: number;
  /** Each task has from one example up to this many. Default: 10. */
  readonly maxExamples?: number;
  /** `"literal"` examples are any that are true, and `"pragmatic"` ones are chosen to teach. Default: `"pragmatic"`. */
  readonly examples?: "literal" | "pragmatic";
  /** Choose pragmatic examples against the listener's guesses too, which is far slower. Default: false. */
  readonly askListener?: boolean;
}

/** Options of `generateTasks`. */
export interface GenerateOptions extends TaskOptions {
  readonly count: number;
  /** PraX's own patterns, or a mix that also has formats with separators. Default: `"mixed"`. */
  readonly grammar?: "mixed" | "prax";
}

const TASK_NAMES = { seed: true, maxExamples: true, examples: true, askListener: true } as const;

/** Random patterns with their examples, for training a listener or a speaker. The same seed gives the same tasks. */
export function* generateTasks(options: GenerateOptions): Generator<Task> {
  const { count, grammar, ...each } = check.known(options, { ...TASK_NAMES, count: true, grammar: true });
  let index = 0;
  for (const pattern of samplePatterns({ count, grammar, seed: each.seed }))
    yield sampleTask(pattern, { ...each, index: index++ });
}

/** The patterns of `generateTasks`, without their examples. Some come more than once. */
export function* samplePatterns(options: Pick<GenerateOptions, "count" | "seed" | "grammar">): Generator<string> {
  check.known(options, { count: true, seed: true, grammar: true });
  const count = check.count("count", options.count, 0);
  const sample = GRAMMARS[check.choice("grammar", options.grammar ?? "mixed", ["mixed", "prax"])];
  const random = new Random(check.count("seed", options.seed ?? 0, 0));
  for (let made = 0; made < count; made++) yield sample(random);
}

/** One task for a pattern of your own. Under one seed, each `index` gives other examples. */
export function sampleTask(target: string, options: TaskOptions & { readonly index?: number } = {}): Task {
  check.known(options, { ...TASK_NAMES, index: true });
  const kind = check.choice("examples", options.examples ?? "pragmatic", ["literal", "pragmatic"]);
  const firstSeed = new Random(check.count("seed", options.seed ?? 0, 0) + 1).between(0, 2 ** 32);
  const random = new Random(firstSeed + check.count("index", options.index ?? 0, 0));
  const count = random.between(1, check.count("maxExamples", options.maxExamples ?? 10, 1, 100));
  const examples =
    kind === "literal"
      ? literalExamples(teachableShape(target), compileMatcher(target), count, random)
      : teach(target, { count, seed: random.between(0, 2 ** 31), askListener: options.askListener ?? false });
  return { target, examples };
}

// Fits the listener's weights on the tuning share of the tasks, and writes them to its `weights.ts`. Each of the three
// stages maximizes the probability of the right patterns, and picks its penalty by five-fold cross-validation.
// The first stage, the teacher's, changes what the search finds, so it runs only with `--full`. Run the others again after it.
import { writeFileSync } from "node:fs";
import { REPOSITORY } from "@x/testing";
import { rankLanguages } from "../packages/regex-synth/src/listener/languages.js";
import {
  type Findings,
  find,
  guessesOf,
  realShareOf,
  trustSignsOf,
} from "../packages/regex-synth/src/listener/listen.js";
import { pickSample } from "../packages/regex-synth/src/listener/pick-varied.js";
import { logistic } from "../packages/regex-synth/src/listener/probability.js";
import { sortExamples } from "../packages/regex-synth/src/listener/sort-examples.js";
import { verify } from "../packages/regex-synth/src/listener/synthesize.js";
import { NO_FEATURES } from "../packages/regex-synth/src/listener/teacher/features.js";
import { WEIGHTS } from "../packages/regex-synth/src/listener/weights.js";
import { printShape } from "../packages/regex-synth/src/shapes/print-shape.js";
import { readFlags } from "./harness.js";
import { madeUpTasks } from "./regex/made-up-formats.js";
import { type AnyTask, bucketOf, judgeOf, readTasks, TASK_SETS } from "./regex/tasks.js";

const PENALTIES = [0.5, 3, 15];
const STEPS = 80;
/** Added to each task's probability, so that a hopeless task does not drag the weights. */
const FLOOR = 0.002;
/** The small sets count for more, so that the two large ones, annotated and made up, do not drown them. */
const TASK_WEIGHTS: Readonly<Record<string, number>> = {
  study: 2,
  "stack-overflow": 2.5,
  forest: 2,
  "made up": 0.5,
  everyday: 3,
  programmer: 3,
};
/** Where the teacher model's weights start, and are pulled back to: the theory, with costs set by judgement. */
const THEORY = {
  prior: 1,
  likelihood: 1,
  typists: 1,
  unshownKind: -0.5,
  unshownBranch: -2.5,
  nearness: 0.8,
  unshownMost: -1.2,
};
const STARTS = {
  format: { ...THEORY, boundsInLoops: -2, unbackedBounds: -0.5, unshownLeast: -0.3, unshownOpenEnd: -0.3 },
  exercise: { ...THEORY, unshownLeast: -1.2, unshownOpenEnd: -0.7 },
};

/** A task's probability of being right under some weights. It adds the gradient of that probability to `slope`. */
interface Term {
  readonly fold: number;
  readonly weight: number;
  readonly chance: (weights: Float64Array, slope: Float64Array) => number;
}

function dot(values: ArrayLike<number>, weights: Float64Array, offset = 0): number {
  let sum = 0;
  for (let at = 0; at < values.length; at++) sum += values[at] * weights[offset + at];
  return sum;
}

/** Gradient ascent, by Adam. */
function maximize(terms: readonly Term[], start: readonly number[], penalty: number, rate: number): Float64Array {
  const weights = Float64Array.from(start);
  const [mean, square, slope] = [0, 0, 0].map(() => new Float64Array(start.length));
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, at) => penalty * (start[at] - weight));
    for (const { weight, chance } of terms) {
      const scale = weight / (chance(weights, slope.fill(0)) + FLOOR);
      for (let at = 0; at < slope.length; at++) gradient[at] += scale * slope[at];
    }
    gradient.forEach((value, at) => {
      mean[at] = 0.8 * mean[at] + 0.2 * value;
      square[at] = 0.95 * square[at] + 0.05 * value ** 2;
      weights[at] += (rate * (1 - step / STEPS) * mean[at]) / (Math.sqrt(square[at]) + 1e-8);
    });
  }
  return weights;
}

function fit(stage: string, terms: readonly Term[], start: readonly number[], rate: number): number[] {
  const scores = PENALTIES.map((penalty) => {
    let total = 0;
    for (let fold = 0; fold < 5; fold++) {
      const weights = maximize(
        terms.filter((term) => term.fold !== fold),
        start,
        penalty,
        rate,
      );
      for (const { weight, chance } of terms.filter((term) => term.fold === fold))
        total += weight * Math.log(chance(weights, new Float64Array(start.length)) + FLOOR);
    }
    return total;
  });
  console.log(`${stage}: cross-validated log likelihood ${scores.map(Math.round)} at penalties ${PENALTIES}`);
  const best = PENALTIES[scores.indexOf(Math.max(...scores))];
  return [...maximize(terms, start, best, rate)].map((weight) => Math.round(100 * weight) / 100);
}

/** Right with the chance `ifSo` where the signs say yes, and `ifNot` where they say no. */
function mixture(signs: readonly number[], ifSo: number, ifNot: number): Term["chance"] {
  return (weights, slope) => {
    const share = logistic(dot(signs, weights));
    for (const [at, sign] of signs.entries()) slope[at] += (ifSo - ifNot) * share * (1 - share) * sign;
    return share * ifSo + (1 - share) * ifNot;
  };
}

/** A softmax over the teacher's shapes, each under both styles. */
function ranking({ taught }: Findings, isRight: (pattern: string) => boolean): Term["chance"] {
  const rows = taught.flatMap(({ shape, priors, features }) =>
    priors.map((prior, style) => ({
      style,
      values: Float64Array.of(1, Math.max(prior, -300), ...Object.values(features)),
      right: Number(isRight(printShape(shape))),
    })),
  );
  return (weights, slope) => {
    const scores = rows.map(({ values, style }) => dot(values, weights, style * values.length));
    const most = Math.max(...scores);
    const shares = scores.map((score) => Math.exp(score - most));
    const total = shares.reduce((sum, share) => sum + share);
    const chance = rows.reduce((sum, { right }, at) => sum + (right * shares[at]) / total, 0);
    rows.forEach(({ values, style, right }, row) => {
      const pull = (shares[row] / total) * (right - chance);
      if (Math.abs(pull) < 1e-6) return;
      for (let at = 0; at < values.length; at++) slope[style * values.length + at] += pull * values[at];
    });
    return chance;
  };
}

function assign(target: Record<string, number>, names: readonly string[], values: readonly number[]): void {
  for (const name of Object.keys(target)) delete target[name];
  for (const [at, name] of names.entries()) target[name] = values[at];
}

const sets: [string, AnyTask[]][] = TASK_SETS.map((name) => [name, readTasks(name, "tuning")]);
const tasks = [...sets, ["made up", madeUpTasks(1)] as const].flatMap(([name, all]) =>
  all.map((task) => {
    const examples = sortExamples(task.examples);
    const sample = pickSample(examples);
    const [verdicts, judge] = [new Map<string, boolean>(), judgeOf(task)];
    const isRight = (pattern: string): boolean =>
      verdicts.set(pattern, verdicts.get(pattern) ?? judge(pattern)).get(pattern) === true;
    const term = { fold: Math.floor(bucketOf(task) / 5) % 5, weight: TASK_WEIGHTS[name] ?? 1 };
    return { name, task, examples, sample, isRight, term, findings: find(sample, () => true) };
  }),
);

const names = ["bias", "prior", ...Object.keys(NO_FEATURES)];
const teacher =
  readFlags().full &&
  fit(
    "Teacher",
    tasks
      .filter(
        ({ task, findings, isRight }) =>
          !("accept" in task) && findings.taught.some(({ shape }) => isRight(printShape(shape))),
      )
      .map(({ term, findings, isRight }) => ({ ...term, chance: ranking(findings, isRight) })),
    Object.values(STARTS).flatMap((start: Record<string, number>) => names.map((name) => start[name] ?? 0)),
    0.04,
  );

const gateTerms = tasks.map(({ term, findings, isRight }) => {
  const [ifSo, ifNot] = [1, 0].map((realShare) =>
    guessesOf(findings, realShare).reduce(
      (sum, { pattern, logScore }) => sum + (logScore > -12 && isRight(pattern) ? Math.exp(logScore) : 0),
      0,
    ),
  );
  return { ...term, chance: mixture(Object.values(findings.signs), ifSo, ifNot) };
});
const signs = Object.keys(tasks[0].findings.signs);
assign(
  WEIGHTS.realValues,
  signs,
  fit(
    "Real values",
    gateTerms,
    signs.map(() => 0),
    0.2,
  ),
);

const results = tasks.map((task) => {
  const ranked = rankLanguages(verify(guessesOf(task.findings, realShareOf(task.findings)), task.examples).fitting);
  return { ...task, ranked, trust: trustSignsOf(task.findings, task.sample, ranked[0]) };
});
const trustTerms = results.map(({ term, ranked: [best], trust, isRight }) => {
  const [ifSo, ifNot] = isRight(best.pattern) ? [best.score, 0] : [1 - best.score, 1];
  return { ...term, chance: mixture(Object.values(trust), ifSo, ifNot) };
});
const trustSigns = Object.keys(results[0].trust);
assign(
  WEIGHTS.trust,
  trustSigns,
  fit(
    "Trust",
    trustTerms,
    trustSigns.map((name) => (name === "isList" ? -2 : 0)),
    0.2,
  ),
);
if (teacher) {
  assign(WEIGHTS.format, names, teacher);
  assign(WEIGHTS.exercise, names, teacher.slice(names.length));
}

const HEADER = `// Written by \`npm run bench -- regex-fit\`, from the tuning share of the benchmark's tasks. \`format\` and \`exercise\` weigh
// \`teacher/features.ts\` under each style; \`realValues\` and \`trust\` weigh the signs in \`listen.ts\`.`;
const source = JSON.stringify(WEIGHTS, undefined, 2)
  .replace(/"/g, "")
  .replace(/([\d}])\n/g, "$1,\n");
writeFileSync(
  `${REPOSITORY}/packages/regex-synth/src/listener/weights.ts`,
  `${HEADER}\nexport const WEIGHTS = ${source};\n`,
);
for (const name of new Set(results.map((result) => result.name))) {
  const ranks = results
    .filter((result) => result.name === name)
    .map(({ ranked, isRight }) => ranked.slice(0, 10).findIndex(({ pattern }) => isRight(pattern)));
  console.log(
    `${name}, tuning share: ${ranks.filter((rank) => rank === 0).length} first and ${ranks.filter((rank) => rank >= 0).length} in the first ten, of ${ranks.length}`,
  );
}

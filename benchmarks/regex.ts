import { comparePatterns, consistent, type Example, nextQuestion, synthesize, type Task, teach } from "@x/regex-synth";
import { readLines } from "./data.js";
import { median, printTable } from "./harness.js";

const MAX_QUESTIONS = 15;

/** Whether the two match the same printable ASCII texts. */
function isSame(first: string, second: string): boolean {
  const [left, right] = [first, second].map((pattern) => `(?a)(?=[ -~]*\\Z)(?:${pattern})`);
  return comparePatterns(left, right).equivalent;
}

/** The questions that a user who knows the target answers before it comes first; nothing if it never does. */
function countQuestions({ target, examples: given }: Task): number | undefined {
  const examples: Example[] = [...given];
  for (let asked = 0; asked <= MAX_QUESTIONS; asked++) {
    const candidates = synthesize(examples);
    if (isSame(target, candidates[0].pattern)) return asked;
    const text = nextQuestion(candidates);
    if (text === undefined) break;
    examples.push([text, consistent(`(?a)${target}`, [[text, "+"]]).outcome === "consistent" ? "+" : "-"]);
  }
  return undefined;
}

const share = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;
const milliseconds: number[] = [];
printTable(
  ["study", "forest", "stack-overflow", "annotated"].map((name) => {
    const tasks = readLines<Task>(`regex/${name}.jsonl`);
    const ranks = tasks.map(({ target, examples }) => {
      const started = performance.now();
      const candidates = synthesize(examples);
      milliseconds.push(performance.now() - started);
      return candidates.findIndex(({ pattern }) => isSame(target, pattern));
    });
    const [first, firstTen] = [ranks.filter((rank) => rank === 0), ranks.filter((rank) => rank >= 0)];
    return {
      Tasks: name,
      Count: tasks.length,
      First: share(first.length, tasks.length),
      "In the first ten": share(firstTen.length, tasks.length),
    };
  }),
);
milliseconds.sort((first, second) => first - second);
console.log(
  `Median ${Math.round(median(milliseconds))} ms, p95 ${Math.round(milliseconds[Math.floor(0.95 * milliseconds.length)])} ms`,
);

const study: Task[] = readLines<Task>("regex/study.jsonl");
const counts: number[] = study.flatMap((task) => countQuestions(task) ?? []);
const asked: number[] = counts.filter((count) => count > 0);
console.log(
  `With questions, the study's target comes first in ${share(counts.length, study.length)}; where any were needed, a median of ${median(asked)}`,
);
const conveyed: Task[] = study.filter(({ target }) =>
  isSame(target, synthesize(teach(target, { count: 10 }))[0].pattern),
);
console.log(`From up to ten of the speaker's examples, it comes first in ${share(conveyed.length, study.length)}`);

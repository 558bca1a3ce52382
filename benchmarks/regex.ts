// The listener on the held-out share of each set: its accuracy, how true its scores are, and extraction.
// With `--full`, also the tuning share, and a simulated user who answers its questions.
import { consistent, type Example, nextQuestion, synthesize, type Task } from "@x/regex-synth";
import { cpuSeconds, median, printTable, readFlags } from "./harness.js";
import { extractionF1, SETTINGS } from "./regex/extraction.js";
import { type FormatTask, judgeOf, readTasks, TASK_SETS } from "./regex/tasks.js";

const MAX_QUESTIONS = 15;
const SCORE_BANDS = [0, 0.2, 0.4, 0.6, 0.8, 1];

function percent<Item>(items: readonly Item[], measure: (item: Item) => number | boolean): string {
  return `${Math.round((100 * items.reduce((sum, item) => sum + Number(measure(item)), 0)) / items.length)}%`;
}

/** The questions that a user who knows the target answers before it comes first; nothing if it never does. */
function countQuestions(task: Task): number | undefined {
  const examples: Example[] = [...task.examples];
  const isRight = judgeOf(task);
  for (let asked = 0; asked <= MAX_QUESTIONS; asked++) {
    const candidates = synthesize(examples);
    if (isRight(candidates[0].pattern)) return asked;
    const text = nextQuestion(candidates);
    if (text === undefined) break;
    examples.push([text, consistent(`(?a)${task.target}`, [[text, "+"]]).outcome === "consistent" ? "+" : "-"]);
  }
  return undefined;
}

for (const share of readFlags().full ? (["held out", "tuning"] as const) : (["held out"] as const)) {
  console.log(`The share that is ${share === "tuning" ? "for tuning" : share}:\n`);
  const results = TASK_SETS.flatMap((name) =>
    readTasks(name, share).map((task) => {
      let candidates: ReturnType<typeof synthesize> = [];
      const seconds = cpuSeconds(() => {
        candidates = synthesize(task.examples);
      });
      const isRight = judgeOf(task);
      return {
        name,
        seconds,
        score: candidates[0].score,
        rank: candidates.findIndex(({ pattern }) => isRight(pattern)),
      };
    }),
  );
  printTable(
    TASK_SETS.map((name) => {
      const own = results.filter((result) => result.name === name);
      return {
        Tasks: name,
        Count: own.length,
        First: percent(own, ({ rank }) => rank === 0),
        "In the first ten": percent(own, ({ rank }) => rank >= 0),
        "Median CPU time": `${Math.round(1000 * median(own.map(({ seconds }) => seconds)))} ms`,
      };
    }),
  );
  printTable(
    SCORE_BANDS.slice(1).map((most, at) => {
      const band = results.filter(({ score }) => score > SCORE_BANDS[at] && score <= most);
      return {
        "First pattern's score": `${100 * SCORE_BANDS[at]} to ${100 * most}%`,
        Count: band.length,
        "Mean score": percent(band, ({ score }) => score),
        Right: percent(band, ({ rank }) => rank === 0),
      };
    }),
  );
  const formats = readTasks("everyday", share) as FormatTask[];
  printTable(
    SETTINGS.map((setting) => ({
      "Extraction from": setting,
      Count: formats.length,
      "F1 of 0.9 or more": percent(formats, (task) => extractionF1(task, formats, setting) >= 0.9),
    })),
  );
}

if (readFlags().full) {
  const counts = (readTasks("study", "held out") as Task[]).map(countQuestions);
  const asked = counts.flatMap((count) => count || []);
  console.log(
    `With questions, the study's held-out target comes first in ${percent(counts, (count) => count !== undefined)}; where any were needed, a median of ${median(asked)}`,
  );
}

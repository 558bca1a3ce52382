// The listener on the held-out share of each set: its accuracy, how true its scores are, extraction, and a simulated
// user who answers its questions. With `--logs`, also extraction from real logs. With `--full`, also the tuning share.
import { synthesize, type Task } from "@x/regex-synth";
import { cpuSeconds, median, printTable, readFlags } from "./harness.js";
import { extractionF1, SETTINGS } from "./regex/extraction.js";
import { extractFields } from "./regex/log-fields.js";
import { answerQuestions } from "./regex/questions.js";
import { type FormatTask, isNewFormat, judgeOf, readTasks, TASK_SETS } from "./regex/tasks.js";

const SCORE_BANDS = [0, 0.2, 0.4, 0.6, 0.8, 1];

function percent<Item>(items: readonly Item[], measure: (item: Item) => number | boolean): string {
  return `${Math.round((100 * items.reduce((sum, item) => sum + Number(measure(item)), 0)) / items.length)}%`;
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
        isNew: name === "everyday" && isNewFormat(task as FormatTask),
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
  const unseen = results.filter(({ isNew }) => isNew);
  if (unseen.length > 0) {
    const right = percent(unseen, ({ rank }) => rank === 0);
    console.log(
      `Of ${unseen.length} everyday tasks on formats that were not tuned on, ${right} come out right first.\n`,
    );
  }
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
  const { logs } = readFlags();
  if (logs !== undefined) {
    const fields = [...extractFields(logs, share)];
    const exact = percent(fields, ({ wrong }) => wrong.length === 0);
    console.log(`In real logs, ${exact} of ${fields.length} extractors are exact on every line.\n`);
  }
  printTable(
    TASK_SETS.filter((name) => name !== "everyday").map((name) => {
      const rounds = (readTasks(name, share) as Task[]).map(answerQuestions);
      const counts = rounds.map(({ questions }) => questions);
      return {
        "Questions on": name,
        Count: rounds.length,
        "End on a right pattern": percent(rounds, ({ isRight }) => isRight),
        "Mean last score": percent(rounds, ({ score }) => score),
        "Median questions": median(counts),
        Most: Math.max(...counts),
      };
    }),
  );
}

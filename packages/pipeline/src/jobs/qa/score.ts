import { describePlace, notice, option, phrase } from "@x/contracts";
import { type PlacedRow, type Row, readRows } from "@x/dataset-io";
import type { Predictions, SquadScores } from "@x/qa-features";
import { NUMBER, SWITCH, TEXT } from "../../options/kinds.js";
import { optional, required } from "../../options/option.js";
import { INPUT_OPTIONS, type InputOptions, inputsThatAre } from "../../options/rows.js";
import { dataError, PipelineError, problemOf, rowError } from "../../pipeline-error.js";
import { defineJob } from "../../run/define-job.js";
import type { RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { visitRows } from "../../run/run-rows.js";
import { formatCount } from "../../text.js";
import { EXAMPLE_OPTIONS, openExampleReader, repeatedId } from "./examples.js";

/** Scores answers as the official SQuAD 2.0 script and `tokenprep qa score` do. */
export const scoreAnswers = defineJob({
  name: "qa score",
  help: "Score answers as the official SQuAD 2.0 script does",
  examples: ["tokenprep qa score dev-v2.0.json --predictions answers.jsonl"],
  options: {
    predictions: required(TEXT, "a JSON object of answers by id, or rows with id and answer", { path: "read" }),
    naProbFile: optional(TEXT, "a JSON object of no-answer scores by id, for the best thresholds", { path: "read" }),
    threshold: optional(NUMBER, "count a no-answer score over this as no answer", {
      otherwise: "1 with a file of such scores",
    }),
    allowMissing: optional(SWITCH, "score a question without a prediction as wrong"),
    ...EXAMPLE_OPTIONS,
    ...INPUT_OPTIONS,
    inputs: inputsThatAre("the gold answers: SQuAD JSON, or rows with id and answers"),
  },
  purpose: "other",

  async run(options, run): Promise<Report & { readonly scores: SquadScores }> {
    const { readGold, scorePredictions } = await import("@x/qa-features");
    const { naProbFile, threshold, allowMissing } = options;
    const predictions = await readPredictionFile(options.predictions, options);
    const noAnswerScores = naProbFile === undefined ? undefined : await readScoreFile(naProbFile, options);
    const gold: ReturnType<typeof readGold>[] = [];
    const placeById = new Map<string, string>();
    const reader = await openExampleReader(options);
    function visit(row: Row, context: RowContext): void {
      const question = readGold(reader.read(row, context));
      const earlier = placeById.get(String(question.id));
      if (earlier !== undefined) throw new PipelineError("duplicate-id", repeatedId(question.id, earlier));
      placeById.set(String(question.id), describePlace(context.place));
      gold.push(question);
    }
    const report = await visitRows({ input: reader.input, visit }, options, run);

    const scores = scorePredictions(gold, predictions, { noAnswerScores, threshold, allowMissing });
    const ids = Array.isArray(predictions) ? predictions.map(({ id }) => String(id)) : Object.keys(predictions);
    const unused = ids.filter((id) => !placeById.has(id)).length;
    const missing = gold.length - (ids.length - unused);
    if (unused > 0)
      run.notify(notice("unused-predictions", phrase`predictions for no gold question, left out: ${unused}`));
    if (missing > 0)
      run.notify(notice("missing-predictions", phrase`questions without a prediction, scored as wrong: ${missing}`));
    return { ...report, notices: [...run.notices, ...report.notices.filter(({ rows }) => rows)], scores };
  },

  printOptions: { json: optional(SWITCH, "print one JSON object with the official script's keys") },
  print: ({ scores }, { json }) => (json ? JSON.stringify(scores) : describe(scores).join("\n")),
});

async function readAll(path: string, { encoding }: InputOptions): Promise<PlacedRow[]> {
  const rows: PlacedRow[] = [];
  for await (const row of readRows(path, { encoding, columns: ["id", "guid"], jsonColumns: ["spans"] })) rows.push(row);
  return rows;
}

/** An object of values by id is read as one row with a column for each id. */
function isById(rows: readonly PlacedRow[]): boolean {
  return rows.length === 1 && !("id" in rows[0].value) && !("guid" in rows[0].value);
}

async function readPredictionFile(path: string, options: InputOptions): Promise<Predictions> {
  const { readPrediction } = await import("@x/qa-features");
  const rows = await readAll(path, options);
  if (isById(rows)) return rows[0].value as Record<string, string>;
  return rows.map(({ value, ...place }) => {
    try {
      return readPrediction(value);
    } catch (error) {
      const problem = problemOf(error);
      throw problem ? rowError(problem, place) : error;
    }
  });
}

async function readScoreFile(path: string, options: InputOptions): Promise<Record<string, number>> {
  const rows = await readAll(path, options);
  if (isById(rows)) return rows[0].value as Record<string, number>;
  throw dataError(phrase`${path}: ${option("naProbFile")} must hold one JSON object, with a number for each id`);
}

function describe(scores: SquadScores): string[] {
  const line = (name: string, ...cells: string[]): string =>
    name.padEnd(16) + cells.map((cell) => cell.padStart(11)).join("");
  const lines = [line("", "exact", "F1", "questions")];
  const groups = [
    ["all", ""],
    ["with an answer", "HasAns_"],
    ["without", "NoAns_"],
  ] as const;
  for (const [name, prefix] of groups) {
    const [exact, f1, total] = [scores[`${prefix}exact`], scores[`${prefix}f1`], scores[`${prefix}total`]];
    if (exact === undefined || f1 === undefined || total === undefined) continue;
    lines.push(line(name, exact.toFixed(2), f1.toFixed(2), formatCount(total)));
  }
  for (const metric of ["exact", "f1"] as const) {
    const best = scores[`best_${metric}`];
    if (best === undefined) continue;
    lines.push(
      `best ${metric === "f1" ? "F1" : metric}: ${best.toFixed(2)} at threshold ${scores[`best_${metric}_thresh`]}`,
    );
  }
  return lines;
}

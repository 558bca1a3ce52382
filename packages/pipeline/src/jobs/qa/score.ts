import { describePlace, notice, option, phrase } from "@x/contracts";
import { type PlacedRow, type Row, readRows } from "@x/dataset-io";
import type { Predictions, SquadScores } from "@x/qa-features";
import { INPUT_OPTIONS, type InputOptions } from "../../inputs/inputs.js";
import { protectInputs } from "../../outputs/outputs.js";
import { dataError, PipelineError, problemOf, rowError } from "../../pipeline-error.js";
import type { RowContext } from "../../run/job.js";
import { BOOLEAN, number, type OptionRules, required, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { withRun } from "../../run/run.js";
import { visitRows } from "../../run/run-job.js";
import { EXAMPLE_OPTIONS, type ExampleOptions, openExampleReader, repeatedId } from "./examples.js";

/** Options of `scoreAnswers`. Its `inputs` are the gold answers. */
export interface ScoreAnswersOptions extends InputOptions, ExampleOptions {
  /** A file with a JSON object of answers by id, or rows with `id` and `answer`. */
  readonly predictions: string;
  /** A file with a JSON object of no-answer scores by id, for the best thresholds. */
  readonly naProbFile?: string;
  /** Count a no-answer score over this as no answer. Default: 1 with `naProbFile`. */
  readonly threshold?: number;
  /** Score a question without a prediction as wrong. */
  readonly allowMissing?: boolean;
}

const OPTIONS: OptionRules<ScoreAnswersOptions> = {
  ...INPUT_OPTIONS,
  ...EXAMPLE_OPTIONS,
  predictions: required(TEXT),
  naProbFile: TEXT,
  threshold: number(),
  allowMissing: BOOLEAN,
};

/** Scores answers as the official SQuAD 2.0 script and `tokenprep qa score` do. */
export function scoreAnswers(options: ScoreAnswersOptions): Promise<Report & { readonly scores: SquadScores }> {
  return withRun(OPTIONS, options, async (run) => {
    const { readGold, scorePredictions } = await import("@x/qa-features");
    const { naProbFile, threshold, allowMissing, rejects, summary } = options;
    protectInputs([options.predictions, naProbFile ?? []].flat(), { rejects, summary });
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
  });
}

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

import { formatPlace, type PlacedRow, readRows } from "@x/dataset-io";
import type { Predictions, SquadScores } from "@x/qa-features";
import type { Command } from "commander";
import {
  addReadFlags,
  type CliCommand,
  consumeRows,
  dataError,
  formatCount,
  printWarning,
  protectInputs,
  type RowFlags,
} from "../../frame/index.js";
import { anyNumber, exampleInput } from "./example-flags.js";

interface ScoreFlags extends RowFlags {
  readonly predictions: string;
  readonly naProbFile?: string;
  readonly threshold?: number;
  readonly allowMissing?: boolean;
  readonly json?: boolean;
}

/** `tokenprep qa score`. */
export const qaScore: CliCommand<ScoreFlags> = {
  name: "qa score",
  summary: "Score answers as the official SQuAD 2.0 script does",
  examples: ["tokenprep qa score dev-v2.0.json --predictions answers.jsonl"],

  addFlags(command: Command): void {
    command
      .argument("<gold...>", "SQuAD JSON, or rows with id and answers")
      .requiredOption("--predictions <file>", "a JSON object of answers by id, or rows with id and answer")
      .option("--na-prob-file <file>", "a JSON object of no-answer scores by id, for the best thresholds")
      .option(
        "--threshold <x>",
        "count a no-answer score over this as no answer (default: 1 with --na-prob-file)",
        anyNumber,
      )
      .option("--allow-missing", "score a question without a prediction as wrong")
      .option("--json", "print one JSON object with the official script's keys");
    addReadFlags(command);
  },

  async run(inputs: string[], flags: ScoreFlags): Promise<void> {
    const { readGold, scorePredictions } = await import("@x/qa-features");
    const { naProbFile, threshold, allowMissing } = flags;
    const otherInputs = naProbFile === undefined ? [flags.predictions] : [flags.predictions, naProbFile];
    protectInputs(otherInputs, { "--rejects": flags.rejects, "--summary": flags.summary });
    const predictions = await readPredictionFile(flags.predictions, flags);
    const noAnswerScores = naProbFile === undefined ? undefined : await readScoreFile(naProbFile, flags);
    const gold: ReturnType<typeof readGold>[] = [];
    await consumeRows(inputs, flags, {
      input: await exampleInput(),
      take: (row): void => void gold.push(readGold(row)),
    });

    const scores = scorePredictions(gold, predictions, { noAnswerScores, threshold, allowMissing });
    const goldIds = new Set(gold.map(({ id }) => String(id)));
    const ids = Array.isArray(predictions) ? predictions.map(({ id }) => String(id)) : Object.keys(predictions);
    const unused = ids.filter((id) => !goldIds.has(id)).length;
    const missing = gold.length - (ids.length - unused);
    if (unused > 0) printWarning(`${formatCount(unused, "prediction")} for no gold question, left out`);
    if (missing > 0) printWarning(`${formatCount(missing, "question")} without a prediction, scored as wrong`);
    process.stdout.write(`${flags.json ? JSON.stringify(scores) : describe(scores).join("\n")}\n`);
  },
};

async function readAll(path: string, { encoding }: RowFlags): Promise<PlacedRow[]> {
  const rows: PlacedRow[] = [];
  for await (const row of readRows(path, { encoding, columns: ["id", "guid"], jsonColumns: ["spans"] })) rows.push(row);
  return rows;
}

/** An object of values by id is read as one row with a column for each id. */
function isById(rows: readonly PlacedRow[]): boolean {
  return rows.length === 1 && !("id" in rows[0].value) && !("guid" in rows[0].value);
}

async function readPredictionFile(path: string, flags: RowFlags): Promise<Predictions> {
  const { readPrediction } = await import("@x/qa-features");
  const rows = await readAll(path, flags);
  if (isById(rows)) return rows[0].value as Record<string, string>;
  return rows.map((row) => {
    try {
      return readPrediction(row.value);
    } catch (error) {
      throw dataError(`${formatPlace(row)}: ${(error as Error).message}`);
    }
  });
}

async function readScoreFile(path: string, flags: RowFlags): Promise<Record<string, number>> {
  const rows = await readAll(path, flags);
  if (isById(rows)) return rows[0].value as Record<string, number>;
  throw dataError(`${path}: --na-prob-file must hold one JSON object, with a number for each id`);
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

import { type ScoreAnswersOptions, scoreAnswers } from "@x/pipeline";
import type { SquadScores } from "@x/qa-features";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { anyNumber } from "../../flags/parsers.js";
import { addReadFlags } from "../../flags/rows.js";
import { runReading } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addColumnFlag } from "./flags.js";

interface ScoreFlags extends FlagsOf<ScoreAnswersOptions> {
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
    addColumnFlag(command);
    addReadFlags(command);
  },

  async run(inputs: string[], { json, ...flags }: ScoreFlags): Promise<void> {
    const { scores } = await runReading(scoreAnswers, { ...flags, inputs });
    process.stdout.write(`${json ? JSON.stringify(scores) : describe(scores).join("\n")}\n`);
  },
};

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

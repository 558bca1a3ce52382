import { type RankCandidatesOptions, rankRegexCandidates } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom } from "../../flags/parsers.js";
import { addRowFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { formatCount } from "../../text/terminal.js";
import { addTaskLayoutFlags, describeAccuracy } from "./tasks.js";

/** `tokenprep regex rank`. */
export const regexRank: CliCommand<FlagsOf<RankCandidatesOptions>> = {
  name: "regex rank",
  summary: "Filter a model's patterns or examples, and rank them pragmatically",
  details: "Each row has examples or a context, and candidates. It may have their scores, as logs of probabilities.",
  examples: ["tokenprep regex rank beams.jsonl", "tokenprep regex rank spoken.jsonl --role speaker --top 1"],

  addFlags(command: Command): void {
    const role = new Option("--role <model>", "a listener's candidates are patterns, and a speaker's are examples");
    command
      .addOption(role.choices(["listener", "speaker"]).default("listener"))
      .option("--top <k>", "the most candidates to keep", integerFrom(1), 5);
    addTaskLayoutFlags(command);
    addRowFlags(command);
  },

  async run(inputs: string[], flags: FlagsOf<RankCandidatesOptions>): Promise<void> {
    await runWriting(rankRegexCandidates, { ...flags, inputs }, (count) => [
      `${formatCount(count("kept"))} of ${formatCount(count("candidates"), "candidate")} kept`,
      ...describeAccuracy(count),
    ]);
  },
};

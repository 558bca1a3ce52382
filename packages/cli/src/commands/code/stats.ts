import { type MeasureCodeOptions, measureCode } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { addReadFlags } from "../../flags/rows.js";
import { runReading } from "../../run.js";
import { formatCount, formatShare, terminalSafe } from "../../text/terminal.js";
import { addCodeFlags, addSourceInputFlags } from "./flags.js";

interface StatsFlags extends FlagsOf<MeasureCodeOptions> {
  readonly json?: boolean;
}

/** `tokenprep code stats`. */
export const codeStats: CliCommand<StatsFlags> = {
  name: "code stats",
  summary: "Count tokens by language, and the saving over plain GPT-2",
  examples: ["tokenprep code stats src/"],

  addFlags(command: Command): void {
    command
      .argument("<inputs...>", "source files and folders, or dataset files")
      .option("--json", "print one JSON object");
    addCodeFlags(command);
    addSourceInputFlags(command);
    addReadFlags(command);
  },

  async run(inputs: string[], { json, ...flags }: StatsFlags): Promise<void> {
    const { languages, total } = await runReading(measureCode, { ...flags, inputs });
    const table = [...languages, total].map(({ language, rows, tokens, gpt2_tokens: plain }) => [
      terminalSafe(language),
      ...[rows, tokens, plain].map((count) => formatCount(count)),
      formatShare(plain - tokens, plain),
    ]);
    const lines = [["language", "rows", "tokens", "GPT-2", "saving"], ...table].map(
      ([name, ...cells]) => name.padEnd(14) + cells.map((cell) => cell.padStart(13)).join(""),
    );
    process.stdout.write(`${json ? JSON.stringify({ languages, total }) : lines.join("\n")}\n`);
  },
};

import { type ChatStatistics, type MeasureChatOptions, measureChat } from "@x/pipeline";
import { type Command, Option } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags, addImageRootFlag } from "../flags/conversations.js";
import { addLabelFlags } from "../flags/labels.js";
import { integerFrom } from "../flags/parsers.js";
import { addInputFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runReading } from "../run.js";
import { formatCount, formatShare } from "../text/terminal.js";

interface StatsFlags extends FlagsOf<MeasureChatOptions> {
  readonly json?: boolean;
}

/** `tokenprep stats`. */
export const stats: CliCommand<StatsFlags> = {
  name: "stats",
  summary: "Measure raw conversations, and what each --max-length would cost",
  examples: [
    "tokenprep stats train.json --tokenizer Qwen/Qwen3-8B",
    "tokenprep stats train.json --tokenizer Qwen/Qwen3-8B --max-length 3000,6000 --overflow drop",
  ],

  addFlags(command: Command): void {
    const addLimits = (text: string, earlier: number[] = []): number[] => [
      ...earlier,
      ...text.split(",").map(integerFrom(1)),
    ];
    command.option("--json", "print one JSON object");
    addTokenizerFlags(command);
    addTemplateFlags(command);
    addFormatFlags(command);
    addImageRootFlag(command);
    addLabelFlags(
      command,
      new Option("--max-length <n,…>", "the limits to try (default: powers of two)").argParser(addLimits),
    );
    addInputFlags(command);
  },

  async run(inputs: string[], { json, ...flags }: StatsFlags): Promise<void> {
    const { rows, statistics } = await runReading(measureChat, { ...flags, inputs });
    const text = json ? JSON.stringify({ rows: rows.written, ...statistics }) : describe(rows.written, statistics);
    process.stdout.write(`${text}\n`);
  },
};

function describe(rows: number, { tokens, trainedTokens, lengths, limits }: ChatStatistics): string {
  const table = limits.map((limit) => [
    ...[limit.maxLength, limit.cutRows, limit.droppedRows].map((count) => formatCount(count)),
    formatShare(tokens - limit.tokens, tokens),
    formatShare(trainedTokens - limit.trainedTokens, trainedTokens),
  ]);
  const header = ["max length", "rows cut", "rows dropped", "tokens lost", "trained lost"];
  const sizes = Object.entries(lengths).map(([name, length]) => `${name} ${formatCount(Math.round(length))}`);
  return [
    `${formatCount(rows, "row")}, ${formatCount(tokens, "token")}, ${formatShare(trainedTokens, tokens)} trained`,
    `lengths: ${sizes.join(", ")}`,
    "",
    ...[header, ...table].map(
      ([first, ...cells]) => first.padStart(10) + cells.map((cell) => cell.padStart(14)).join(""),
    ),
  ].join("\n");
}

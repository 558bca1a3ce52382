import { type ExtractSpansOptions, extractSpans, type LearnExtractorOptions, learnExtractor } from "@x/pipeline";
import type { Dialect } from "@x/regex-synth";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { repeated } from "../../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { usageError } from "../../text/errors.js";
import { formatCount, printNote, terminalSafe } from "../../text/terminal.js";
import { dialectFlag, LIST_WARNING } from "./flags.js";

interface ExtractFlags extends Omit<FlagsOf<ExtractSpansOptions>, "pattern">, LearnExtractorOptions {
  readonly dialect?: Dialect;
}

/** `tokenprep regex extract`. */
export const regexExtract: CliCommand<ExtractFlags> = {
  name: "regex extract",
  summary: "Learn a pattern from marked spans, and find more of them",
  details:
    "Mark every span in a few texts. With no inputs, the pattern is printed. With inputs, their matches are written.",
  examples: [
    "tokenprep regex extract --mark 'from {{10.0.0.7}} to 10.0.0.9' --mark 'sent from {{172.16.4.20}}'",
    "tokenprep regex extract app.log --lines --marked marked.jsonl -o found.jsonl",
  ],

  addFlags(command: Command): void {
    command
      .argument("[inputs...]", "files or folders of rows to search, or - for standard input")
      .option("--mark <text>", "a text with {{ and }} around each span; give it many times", repeated)
      .option("--marked <file>", "rows of such texts, or of texts with spans: [[start, end]]")
      .option("--column <name>", "the column of the text", "text")
      .option("--lines", "the inputs are plain text, such as logs, and each line is a row")
      .addOption(dialectFlag());
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(inputs: string[], { mark, marked, dialect, ...flags }: ExtractFlags): Promise<void> {
    if (inputs.length === 0 && flags.output !== undefined) throw usageError("--output needs inputs to search");
    const { pattern, isList } = await learnExtractor({ mark, marked, column: flags.column });
    const { printPattern } = await import("@x/regex-synth");
    const printed = dialect ? printPattern(pattern, { dialect }) : pattern;
    if (isList) printNote(`The pattern is ${LIST_WARNING}. Check that every span is marked.`);
    if (inputs.length === 0) {
      process.stdout.write(`${terminalSafe(printed)}\n`);
      return;
    }
    printNote(`Pattern: ${printed}`);
    await runWriting(extractSpans, { ...flags, inputs, pattern }, (count) => [
      `${formatCount(count("matches"), "span")} found`,
    ]);
  },
};

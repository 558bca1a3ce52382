import { createInterface } from "node:readline";
import { type SynthesizeTasksOptions, synthesizeTasks } from "@x/pipeline";
import type { Candidate, Example } from "@x/regex-synth";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../../command.js";
import { integerFrom } from "../../flags/parsers.js";
import { addOutputFlag, addReadFlags } from "../../flags/rows.js";
import { runWriting } from "../../run.js";
import { usageError } from "../../text/errors.js";
import { formatShare, printNote, terminalSafe } from "../../text/terminal.js";
import {
  addExampleFlags,
  addPrintFlags,
  type ExampleFlags,
  examplesOf,
  explanationOf,
  LIST_WARNING,
  type PrintFlags,
} from "./flags.js";
import { addTaskLayoutFlags, describeAccuracy } from "./tasks.js";

interface SynthFlags extends FlagsOf<SynthesizeTasksOptions>, ExampleFlags, PrintFlags {
  readonly tasks?: string;
  readonly interactive?: boolean;
}

/** `tokenprep regex synth`. */
export const regexSynth: CliCommand<SynthFlags> = {
  name: "regex synth",
  summary: "Find the patterns that some examples most likely mean",
  details:
    "Patterns are printed best first, each with the chance that it is the one meant. They are unanchored, for a full match.",
  examples: [
    "tokenprep regex synth --match 2024-05 --match 1999-12 --reject 24-05",
    "tokenprep regex synth --tasks tasks.jsonl --top 10",
  ],

  addFlags(command: Command): void {
    addExampleFlags(command);
    command
      .option("--top <k>", "the most patterns to give", integerFrom(1, 100), 5)
      .option("--time-budget <ms>", "give the best patterns so far after this long", integerFrom(0))
      .option("--interactive", "ask about the texts that best tell the candidates apart")
      .option("--tasks <file>", 'rows of examples: [[text, "+" or "-"]] or a context, and perhaps id and target');
    addPrintFlags(command);
    addTaskLayoutFlags(command);
    addReadFlags(command);
    addOutputFlag(command);
  },

  async run(_: string[], { match, reject, tasks, interactive, ...flags }: SynthFlags): Promise<void> {
    if (flags.anchored && !flags.dialect) throw usageError("--anchored needs --dialect");
    const examples = examplesOf({ match, reject });
    if (tasks !== undefined) {
      if (examples.length > 0 || interactive)
        throw usageError("--tasks does not go with --match, --reject or --interactive");
      await runWriting(synthesizeTasks, { ...flags, inputs: [tasks] }, describeAccuracy);
      return;
    }
    if (examples.length === 0) throw usageError("give examples with --match and --reject, or a file of --tasks");
    if (flags.output !== undefined) throw usageError("--output needs --tasks");
    const { printPattern, synthesize } = await import("@x/regex-synth");
    const { top, dialect, anchored, explain, timeBudget } = flags;
    const candidates = interactive ? await askUntilSure(examples, flags) : synthesize(examples, { top, timeBudget });
    for (const { pattern, score, isList } of candidates.slice(0, top)) {
      const printed = terminalSafe(dialect ? printPattern(pattern, { dialect, anchored }) : pattern);
      process.stdout.write(`${formatShare(score, 1).padStart(6)}  ${printed}${isList ? `  (${LIST_WARNING})` : ""}\n`);
      for (const line of explain ? await explanationOf(pattern) : []) process.stdout.write(`          ${line}\n`);
    }
  },
};

async function askUntilSure(examples: Example[], { timeBudget }: SynthFlags): Promise<Candidate[]> {
  const { nextQuestion, synthesize } = await import("@x/regex-synth");
  const input = createInterface({ input: process.stdin });
  const lines = input[Symbol.asyncIterator]();
  async function ask(text: string): Promise<string> {
    process.stderr.write(`Should ${terminalSafe(JSON.stringify(text))} match? [y]es, [n]o, or Enter to finish: `);
    const answer = String((await lines.next()).value ?? "")
      .trim()
      .toLowerCase();
    return /^(y|yes|n|no|q|)$/.test(answer) ? answer.slice(0, 1) : ask(text);
  }
  for (;;) {
    const candidates = synthesize(examples, { timeBudget });
    const question = nextQuestion(candidates);
    if (question !== undefined) printNote(`Best so far: ${candidates[0].pattern}`);
    const answer = question === undefined ? "" : await ask(question);
    if (question === undefined || !["y", "n"].includes(answer)) {
      input.close();
      return candidates;
    }
    examples.push([question, answer === "y" ? "+" : "-"]);
  }
}

import type { Command } from "commander";
import { addOutputFlag, type CliCommand, integerFrom, type OutputFlags, produceRows } from "../../frame/index.js";
import { addExampleFlags, type ExampleFlags, examplesOf } from "./example-flags.js";

interface ExamplesFlags extends ExampleFlags, OutputFlags {
  readonly count: number;
  readonly seed: number;
}

/** `tokenprep regex examples`. */
export const regexExamples: CliCommand<ExamplesFlags> = {
  name: "regex examples",
  summary: "Give the examples that best convey a pattern",
  details: "--match and --reject are examples that were given already.",
  examples: ["tokenprep regex examples '[A-Z]{2,3}-[0-9]+' --count 6"],

  addFlags(command: Command): void {
    command
      .argument("<pattern>", "the pattern, for a full match")
      .option("-n, --count <n>", "the most examples to give", integerFrom(1, 100), 6)
      .option("--seed <n>", "another seed gives other examples", integerFrom(0), 0);
    addExampleFlags(command);
    addOutputFlag(command);
  },

  async run([pattern]: string[], flags: ExamplesFlags): Promise<void> {
    const { teach } = await import("@x/regex-synth");
    const examples = teach(pattern, { ...flags, given: examplesOf(flags) });
    await produceRows(
      examples.map(([text, label]) => ({ text, label })),
      flags,
      { types: { text: "string", label: "string" } },
    );
  },
};

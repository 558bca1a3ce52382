import type { Command } from "commander";
import type { CliCommand } from "../../command.js";
import { dataError, usageError } from "../../text/errors.js";
import { terminalSafe } from "../../text/terminal.js";
import {
  addExampleFlags,
  addPrintFlags,
  type ExampleFlags,
  examplesOf,
  explanationOf,
  type PrintFlags,
} from "./flags.js";

interface CheckFlags extends ExampleFlags, PrintFlags {
  readonly sameAs?: string;
}

/** `tokenprep regex check`. */
export const regexCheck: CliCommand<CheckFlags> = {
  name: "regex check",
  summary: "Check a pattern against examples, or against another pattern",
  details: "The syntax is that of Python's regex module. The exit status is 1 unless every check holds.",
  examples: ["tokenprep regex check '[0-9]{4}' --match 2024 --reject 24", "tokenprep regex check 'a+' --same-as 'aa*'"],

  addFlags(command: Command): void {
    command
      .argument("<pattern>", "the pattern, for a full match")
      .option("--same-as <pattern>", "a pattern that must match the same texts");
    addExampleFlags(command);
    addPrintFlags(command);
  },

  async run([pattern]: string[], flags: CheckFlags): Promise<void> {
    const { comparePatterns, consistent, printPattern } = await import("@x/regex-synth");
    const examples = examplesOf(flags);
    const { dialect, anchored, explain } = flags;
    if (anchored && !dialect) throw usageError("--anchored needs --dialect");
    if (examples.length === 0 && flags.sameAs === undefined && !dialect && !explain)
      throw usageError("give --match, --reject, --same-as, --explain or --dialect");
    function report(holds: boolean, verdict: string): void {
      process.stdout.write(`${terminalSafe(verdict)}\n`);
      if (!holds) process.exitCode = 1;
    }
    const found = consistent(pattern, examples);
    if (found.outcome === "undecided") throw dataError(`undecided: ${found.reason}`);
    if (dialect) report(true, printPattern(pattern, { dialect, anchored }));
    for (const line of explain ? await explanationOf(pattern) : []) process.stdout.write(`${line}\n`);
    if (found.outcome === "inconsistent") {
      const [text, label] = examples[found.example];
      report(false, `inconsistent: it ${label === "+" ? "does not match" : "matches"} ${JSON.stringify(text)}`);
    } else if (examples.length > 0) {
      report(true, "consistent");
    }
    if (flags.sameAs === undefined) return;
    const comparison = comparePatterns(pattern, flags.sameAs);
    if (comparison.equivalent) report(true, "equivalent");
    else report(false, `different: only the ${comparison.matchedBy} matches ${JSON.stringify(comparison.text)}`);
  },
};

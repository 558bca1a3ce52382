import type { Example } from "@x/regex-synth";
import type { Command } from "commander";
import { repeated } from "../../flags/parsers.js";

/** The values of `addExampleFlags`. */
export interface ExampleFlags {
  readonly match?: readonly string[];
  readonly reject?: readonly string[];
}

export function addExampleFlags(command: Command): void {
  command
    .option("--match <text>", "a text that the pattern must match whole; give it many times", repeated)
    .option("--reject <text>", "a text that it must not match", repeated);
}

export function examplesOf({ match = [], reject = [] }: ExampleFlags): Example[] {
  return [...match.map((text): Example => [text, "+"]), ...reject.map((text): Example => [text, "-"])];
}

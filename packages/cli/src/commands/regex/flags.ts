import type { Dialect, Example } from "@x/regex-synth";
import { type Command, Option } from "commander";
import { repeated } from "../../flags/parsers.js";

import { terminalSafe } from "../../text/terminal.js";

export const LIST_WARNING = "only a list of the examples";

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

/** The values of `addPrintFlags`. */
export interface PrintFlags {
  readonly dialect?: Dialect;
  readonly anchored?: boolean;
  readonly explain?: boolean;
}

export function dialectFlag(): Option {
  return new Option("--dialect <engine>", "spell the pattern for this engine").choices(["javascript", "python", "re2"]);
}

export function addPrintFlags(command: Command): void {
  command
    .addOption(dialectFlag())
    .option("--anchored", "with --dialect, match only a whole text")
    .option("--explain", "add a reading in plain English, and texts at the pattern's edges");
}

/** The lines of `--explain`. */
export async function explanationOf(pattern: string): Promise<string[]> {
  const { explainPattern } = await import("@x/regex-synth");
  const { reading, matches, rejects } = explainPattern(pattern);
  const list = (verb: string, texts: readonly string[]): string[] =>
    texts.length === 0 ? [] : [`${verb} ${texts.map((text) => JSON.stringify(text)).join(", ")}`];
  return [reading, ...list("takes", matches), ...list("refuses", rejects)].map((line) => terminalSafe(line));
}

import type { Shard } from "@x/dataset-io";
import { type Command, InvalidArgumentError, Option } from "commander";

const MAX_WORKERS = 1024;

/** The value of `addOutputFlag`. */
export interface OutputFlags {
  readonly output?: string;
}

/** The values of `addRowFlags`. */
export interface RowFlags extends OutputFlags {
  readonly onError?: "stop" | "skip";
  readonly rejects?: string;
  readonly encoding?: string;
  readonly workers?: number;
  readonly shard?: Shard;
  readonly summary?: string;
}

/** The inputs, `-o`, and the flags for reading rows. */
export function addRowFlags(command: Command): void {
  addInputFlags(command);
  addOutputFlag(command);
}

/** The inputs and the flags for reading rows, for a command that writes none. */
export function addInputFlags(command: Command): void {
  command.argument(
    "<inputs...>",
    "JSON Lines, JSON, CSV, TSV, Parquet or Arrow files, folders, or - for standard input",
  );
  addReadFlags(command);
}

/** The flags for reading rows, for a command that declares its inputs itself. */
export function addReadFlags(command: Command): void {
  addShared(command, [
    new Option("--on-error <action>", "what a bad row does to the run").choices(["stop", "skip"]).default("stop"),
    new Option("--rejects <file>", "keep the rows that --on-error skip passes over, each with its reason"),
    new Option("--encoding <name>", "the encoding of JSON and CSV files, such as windows-1252 (default: utf-8)"),
    new Option("--workers <n>", "the threads to use (default: all cores on a large input)").argParser(
      integerFrom(1, MAX_WORKERS),
    ),
    new Option("--shard <i/n>", "read only part i of n, counted from 0").argParser(parseShard),
    new Option("--summary <file>", "also write the closing summary as JSON"),
  ]);
}

export function addOutputFlag(command: Command): void {
  addShared(command, [
    new Option("-o, --output <file>", "a .jsonl, .jsonl.gz, .json, .parquet or .arrow file (default: standard output)"),
  ]);
}

function addShared(command: Command, options: readonly Option[]): void {
  for (const option of options) command.addOption(option.helpGroup("Files and rows:"));
}

/** The parser of a flag that takes a whole number. */
export function integerFrom(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text: string): number => {
    const value = /^-?\d+$/.test(text.trim()) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

/** The parser of a flag that may be given many times. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The parser of a flag that may be given many times, each as `NAME=VALUE`. */
export function assignments(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Give it as NAME=VALUE.");
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

function parseShard(text: string): Shard {
  const [, index, count] = (/^\s*(\d{1,9})\s*\/\s*(\d{1,9})\s*$/.exec(text) ?? []).map(Number);
  if (index < count) return { index, count };
  throw new InvalidArgumentError("Give I/N with I from 0 to N - 1, such as 0/8.");
}

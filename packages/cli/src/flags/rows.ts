import type { Shard } from "@x/dataset-io";
import { type Command, InvalidArgumentError, Option } from "commander";
import { integerFrom } from "./parsers.js";

export const MAX_WORKERS = 1024;

/** The inputs, `-o`, and the flags for reading rows. */
export function addRowFlags(command: Command): void {
  addInputFlags(command);
  addOutputFlag(command);
}

/** The inputs and the flags for reading rows, for a command that writes none. */
export function addInputFlags(command: Command): void {
  command.argument(
    "<inputs...>",
    "JSON Lines, JSON, CSV, TSV, Parquet or Arrow files, folders, hf://datasets/OWNER/NAME, or - for standard input",
  );
  addReadFlags(command);
}

/** The flags for reading rows, for a command that declares its inputs itself. */
export function addReadFlags(command: Command): void {
  addShared(command, [
    new Option("--on-error <action>", "what a bad row does to the run").choices(["stop", "skip"]).default("stop"),
    new Option("--rejects <file>", "keep the rows that are skipped or dropped, each with its reason"),
    new Option("--split <names>", "the splits of a folder or hub dataset to read, such as test, or all"),
    new Option("--config <name>", "the config of a hub dataset"),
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
    new Option(
      "-o, --output <file>",
      "a .jsonl, .jsonl.gz, .json, .parquet, .arrow or Megatron .bin file, or FOLDER/ for load_from_disk (default: standard output)",
    ),
  ]);
}

function addShared(command: Command, options: readonly Option[]): void {
  for (const option of options) command.addOption(option.helpGroup("Files and rows:"));
}

export function parseShard(text: string): Shard {
  const [, index, count] = (/^\s*(\d{1,9})\s*\/\s*(\d{1,9})\s*$/.exec(text) ?? []).map(Number);
  if (index < count) return { index, count };
  throw new InvalidArgumentError("Give I/N with I from 0 to N - 1, such as 0/8.");
}

// Where rows go, and the check that nothing is overwritten by mistake.
import { type BigIntStats, fstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import type { Writable } from "node:stream";
import { option, type Phrase, phrase } from "@x/contracts";
import {
  type OutputFormat,
  openWriter,
  outputFormatOf,
  type Row,
  type RowWriter,
  type WriteOptions,
} from "@x/dataset-io";
import { optionError } from "../pipeline-error.js";
import { isRecord, isText, type OptionRules, valueThat } from "../run/option-rules.js";

/**
 * A file, whose extension gives its format; `-` or a stream, for JSON Lines; or a function that gets each row in turn.
 */
export type Output = string | Writable | ((row: Row) => unknown);

/** The option of every job that writes rows. */
export interface OutputOptions {
  /** Without it, the job only reports. */
  readonly output?: Output;
}

export const OUTPUT_OPTIONS: OptionRules<OutputOptions> = {
  output: valueThat(
    (value) => isText(value) || typeof value === "function" || (isRecord(value) && "write" in value),
    "a file, a stream or a function",
  ),
};

/** The format in which threads encode rows; none if the rows are wanted as values, or not at all. */
export function formatOf(output: Output | undefined): OutputFormat | undefined {
  if (output === undefined || typeof output === "function") return undefined;
  return isText(output) && output !== "-" ? outputFormatOf(output) : "jsonl";
}

/** Whether all rows of the format have the same columns, each of one type. */
export function isTable(format: OutputFormat | undefined): boolean {
  return format === "parquet" || format === "arrow" || format === "save_to_disk";
}

/** An output that is open. */
export type OpenOutput = Pick<RowWriter, "write" | "commit"> & Partial<Pick<RowWriter, "writeEncoded">>;

/** What an output needs of the run that it belongs to. */
export interface OutputOwner {
  /** Throws if the run is to stop. Call it after each wait, and before each write. */
  checkSignal(): void;
  /** Registers a synchronous step that runs however the run ends, and at once on the signal. */
  defer(cleanUp: () => void): void;
}

/** Opens an output. Unless it is committed, the run's end removes it. */
export async function openOutput(
  output: Output | undefined,
  options: WriteOptions,
  run: OutputOwner,
): Promise<OpenOutput> {
  if (output === undefined || typeof output === "function") {
    return {
      async write(rows: readonly Row[]): Promise<void> {
        if (output) for (const row of rows) await output(row);
      },
      commit: async (): Promise<void> => {},
    };
  }
  const writer = await openWriter(output === "-" ? process.stdout : output, options);
  run.defer(writer.abort);
  run.checkSignal();
  return writer;
}

const STANDARD_INPUT = 0;
const STANDARD_OUTPUT = 1;
/** After a plain stat of a pipe, Node's module loader stops following links, and later imports fail under pnpm. */
const AS_BIGINT = { bigint: true } as const;

/**
 * Refuses an output that would overwrite an input or another output, under any of its names; one that lies in an input
 * folder, where the next run would read it; and a folder that would be replaced with either in it. `outputs` has each
 * option's value; `-` is a standard stream.
 */
export function protectInputs(inputs: readonly string[], outputs: Readonly<Record<string, Output | undefined>>): void {
  const owners = new Map(inputs.map((path) => [identity(path, STANDARD_INPUT), phrase`the input ${path}`]));
  const folders = inputs.filter((path) => statusOf(path)?.isDirectory());
  const paths = Object.entries(outputs).filter((entry): entry is [string, string] => isText(entry[1]));
  for (const [optionName, path] of paths) {
    const name: Phrase = path === "-" ? phrase`standard output` : phrase`${option(optionName, path)}`;
    const id = identity(path, STANDARD_OUTPUT);
    const owner = id === undefined ? undefined : owners.get(id);
    if (owner) throw optionError(phrase`${name} is the same file as ${owner}. Choose another name`);
    owners.set(id, name);

    const held = statusOf(path)?.isDirectory() && inputs.find((input) => isWithin(input, path));
    if (held) throw optionError(phrase`${name} holds the input ${held}. Name another folder`);
    const folder = folders.find((input) => isWithin(path, input));
    if (folder) throw optionError(phrase`${name} is inside the input folder ${folder}. Write it somewhere else`);
    const outer = paths.find(([, other]) => isWithin(path, other) && !isWithin(other, path));
    if (outer) {
      throw optionError(
        phrase`${name} is inside ${option(...outer)}, which is replaced whole. Write it somewhere else`,
      );
    }
  }
}

/** Whether a path is the folder itself, or anything in it. */
function isWithin(path: string, folder: string): boolean {
  return [path, folder].every(isOnDisk) && join(realPath(path), sep).startsWith(join(realPath(folder), sep));
}

/** Not a stream, a pipe or a device, which may have no real path. */
function isOnDisk(path: string): boolean {
  const status = statusOf(path);
  return path !== "-" && (!status || status.isFile() || status.isDirectory());
}

/** Terminals, pipes and devices have none, since writing to them destroys nothing. */
function identity(path: string, stream: number): string | undefined {
  const status = path === "-" ? fstatSync(stream, AS_BIGINT) : statusOf(path);
  if (!status) return realPath(path);
  return status.isFile() ? `${status.dev}:${status.ino}` : undefined;
}

/** Whoever opens the path reports why it cannot be had. */
function statusOf(path: string): BigIntStats | undefined {
  try {
    return statSync(path, AS_BIGINT);
  } catch {
    return undefined;
  }
}

/** The full path, with links followed. It need not exist yet. */
export function realPath(path: string): string {
  const whole = resolve(path);
  if (statusOf(whole)) return realpathSync(whole);
  return dirname(whole) === whole ? whole : join(realPath(dirname(whole)), basename(whole));
}

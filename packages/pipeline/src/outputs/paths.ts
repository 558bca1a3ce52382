// Refuses, before any work, an output that would destroy something or that cannot be written.
import { accessSync, type BigIntStats, constants, fstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { option, type Phrase, phrase } from "@x/contracts";
import { optionError, PipelineError } from "../pipeline-error.js";

const STANDARD_INPUT = 0;
const STANDARD_OUTPUT = 1;
/** After a plain stat of a pipe, Node's module loader stops following links, and later imports fail under pnpm. */
const AS_BIGINT = { bigint: true } as const;

/** The files that a tokenizer is read from. Other files may be written to its folder. */
const MODEL_FILE =
  /^(tokenizer|vocab|merges|tekken|config|added_tokens|special_tokens_map|chat_template|\w+_config)\.(json|txt)$|\.(jinja|model|tiktoken)$/;
/** The option that adds a model's files to a folder, and leaves the rest of it alone. */
const SAVES_MODEL = "saveTokenizer";

/**
 * Refuses an output that is an input or another output, under any of its names; a folder that would be replaced with
 * either in it; and a place that cannot be written. `reads` has every path that the run reads, where `FOLDER/**` forbids
 * any output in that folder. `writes` has each option's value. `-` is a standard stream.
 */
export function protectInputs(reads: readonly string[], writes: Readonly<Record<string, unknown>>): void {
  const searched = reads.filter((path) => path.endsWith("/**")).map((path) => path.slice(0, -3));
  const inputs = reads.filter((path) => path === "-" || statusOf(path));
  const owners = new Map(inputs.map((path) => [identity(path, STANDARD_INPUT), phrase`the input ${path}`]));
  const models = inputs.flatMap((path) => {
    if (statusOf(path)?.isDirectory()) return path;
    return basename(path).startsWith("tokenizer") && MODEL_FILE.test(basename(path)) ? dirname(path) : [];
  });
  const outputs = Object.entries(writes).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  // Megatron's index is written beside its ids.
  if (/\.bin$/i.test(String(writes.output))) outputs.push(["output", `${String(writes.output).slice(0, -4)}.idx`]);

  for (const [optionName, path] of outputs) {
    const name: Phrase = path === "-" ? phrase`standard output` : phrase`${option(optionName, path)}`;
    const status = statusOf(path);
    const id = identity(path, STANDARD_OUTPUT);
    const owner = id === undefined ? undefined : owners.get(id);
    if (owner)
      throw optionError(
        phrase`${name} is the same ${status?.isDirectory() ? "folder" : "file"} as ${owner}. Choose another name`,
      );
    owners.set(id, name);
    if (!isOnDisk(path)) continue;

    const isModelFile = (file: string, folder: string): boolean =>
      MODEL_FILE.test(basename(file)) && realPath(dirname(file)) === realPath(folder);
    const model = status && models.find((folder) => isModelFile(path, folder));
    if (model) throw optionError(phrase`${name} is a file of the model in ${model}. Choose another name`);
    const replaces = (other: string, by: string, folder: string): boolean =>
      by === SAVES_MODEL ? isModelFile(other, folder) : isWithin(other, folder);
    const held = status?.isDirectory() && inputs.find((input) => replaces(input, optionName, path));
    if (held) throw optionError(phrase`${name} holds the input ${held}. Name another folder`);
    const folder = searched.find((input) => isWithin(path, input));
    if (folder) throw optionError(phrase`${name} is inside the input folder ${folder}. Write it somewhere else`);
    const outer = outputs.find(([by, other]) => replaces(path, by, other) && !isWithin(other, path));
    if (outer) {
      throw optionError(phrase`${name} is inside ${option(...outer)}, which is replaced. Write it somewhere else`);
    }
    if (status && optionName !== "output" && status.isDirectory() !== (optionName === SAVES_MODEL)) {
      throw optionError(phrase`${name} is ${status.isDirectory() ? "a folder. Name a file" : "a file. Name a folder"}`);
    }
    checkWritable(path, name);
  }
}

/** Missing folders are made, so the nearest one that exists decides. */
function checkWritable(path: string, name: Phrase): void {
  let folder = realPath(path);
  if (statusOf(folder)?.isFile()) folder = dirname(folder);
  while (!statusOf(folder) && folder !== dirname(folder)) folder = dirname(folder);
  const failure = (reason: string): Error =>
    new PipelineError("write-failed", phrase`cannot write ${name}: ${folder} ${reason}`);
  if (!statusOf(folder)?.isDirectory()) throw failure("is not a folder");
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    throw failure("is read-only");
  }
}

/** Whether a path is the folder itself, or anything in it. */
function isWithin(path: string, folder: string): boolean {
  return [path, folder].every(isOnDisk) && join(realPath(path), sep).startsWith(join(realPath(folder), sep));
}

/** Not a stream, a pipe or a device, which may have no real path. */
export function isOnDisk(path: string): boolean {
  const status = statusOf(path);
  return path !== "-" && (!status || status.isFile() || status.isDirectory());
}

/** Terminals, pipes and devices have none, since writing to them destroys nothing. */
function identity(path: string, stream: number): string | undefined {
  const status = path === "-" ? fstatSync(stream, AS_BIGINT) : statusOf(path);
  if (!status) return realPath(path);
  return status.isFile() || status.isDirectory() ? `${status.dev}:${status.ino}` : undefined;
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

/** The file that carries rows to Python. It is gone once they are read, so paths in it start at the working folder. */
export const SCRATCH_TABLE = "tokenprep-scratch-table.arrow";

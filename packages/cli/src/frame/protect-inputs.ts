import { type BigIntStats, fstatSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { usageError } from "./errors.js";

const STANDARD_INPUT = 0;
const STANDARD_OUTPUT = 1;
/** After a plain stat of a pipe, Node's module loader stops following links, and later imports fail under pnpm. */
const AS_BIGINT = { bigint: true } as const;

/**
 * Refuses an output that would overwrite an input or another output, under any of its names, or that lies in an input
 * folder, where the next run would read it. `outputs` has each flag's path; `-` is a standard stream.
 */
export function protectInputs(inputs: readonly string[], outputs: Readonly<Record<string, string | undefined>>): void {
  const owners = new Map(inputs.map((path) => [identity(path, STANDARD_INPUT), `the input ${path}`]));
  const folders = inputs.filter((path) => statusOf(path)?.isDirectory());
  for (const [flag, path] of Object.entries(outputs)) {
    const id = path === undefined ? undefined : identity(path, STANDARD_OUTPUT);
    if (path === undefined || id === undefined) continue;
    const name = path === "-" ? "standard output" : `${flag} ${path}`;
    if (owners.has(id)) throw usageError(`${name} is the same file as ${owners.get(id)}. Choose another name`);
    owners.set(id, name);
    const folder = path !== "-" && folders.find((input) => realPath(path).startsWith(join(realPath(input), sep)));
    if (folder) throw usageError(`${name} is inside the input folder ${folder}. Write it somewhere else`);
  }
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

function realPath(path: string): string {
  const whole = resolve(path);
  if (statusOf(whole)) return realpathSync(whole);
  return dirname(whole) === whole ? whole : join(realPath(dirname(whole)), basename(whole));
}

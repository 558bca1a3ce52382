// A dataset or a source tree may be thousands of small files. Each call that goes through Node's thread pool takes longer
// than reading such a file, so they are read on this thread.
import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

export const SMALL_FILE_BYTES: number = 256 * 1024;

/** Lets signals and timers in between two calls that block. */
export const takeTurn: () => Promise<void> = setImmediate;

export async function readSmallFile(path: string): Promise<Buffer> {
  await takeTurn();
  return readFileSync(path);
}

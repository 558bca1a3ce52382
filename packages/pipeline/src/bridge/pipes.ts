// Standard input and output, as calls that block. Touching `process.stdin` or `process.stdout` would stop them blocking.
import { readSync, writeFileSync } from "node:fs";
import { toLine } from "./messages.js";

const CHUNK_BYTES = 1 << 16;

/** Python sends ASCII, and waits for each line's answer, so a line ends where a chunk does. */
export function* readLines(): Generator<string, void> {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let line = "";
  for (let length = readSync(0, chunk); length > 0; length = readSync(0, chunk)) {
    line += chunk.toString("latin1", 0, length);
    if (chunk[length - 1] !== 0x0a) continue;
    yield line;
    line = "";
  }
}

export function send(message: object): void {
  const line = Buffer.from(toLine(message));
  try {
    writeFileSync(1, line);
  } catch (error) {
    // Python has gone, and the end of the input is about to say so.
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
  }
}

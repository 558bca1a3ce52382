import type { ByteStream } from "./byte-stream.js";
import { LineSplitter, ValueSplitter } from "./json-splitters.js";
import type { RawRow, ReadStep } from "./raw-row.js";

/** Reads JSON Lines, a JSON array, or indented objects. The content says which, whatever the file's name. */
export async function* readJson(stream: ByteStream, path: string, maxRowBytes: number): AsyncGenerator<ReadStep> {
  const splitter = new (hasRowsOnLines(stream.head) ? LineSplitter : ValueSplitter)(path, maxRowBytes);
  for await (const chunk of stream.chunks) {
    const rows: RawRow[] = [];
    try {
      splitter.push(chunk, rows);
    } finally {
      // The rows before a fault come first, so that the first error in the file is the one reported.
      if (rows.length > 0) yield { rows, progress: stream.progress() };
    }
  }
  const rows: RawRow[] = [];
  splitter.end(rows);
  if (rows.length > 0) yield { rows, progress: 1 };
}

function hasRowsOnLines(head: Buffer): boolean {
  const [first, second] = head
    .toString("latin1")
    .trim()
    .split(/[\t\r ]*\n[\t\n\r ]*/, 2);
  if (first.startsWith("[")) return false;
  if (!first.startsWith("{") || second === undefined) return true;
  // An object that goes on in the next line goes on with a key, or with the first element of a list.
  return !first.endsWith("[") && (second.startsWith("{") || (first.endsWith("}") && !second.startsWith("}")));
}

import { isUtf8 } from "node:buffer";
import { DatasetError } from "../dataset-error.js";
import type { ByteStream } from "./byte-stream.js";
import { CSV_SYNTAX, findLayout, isBlankRecord } from "./csv-layout.js";
import { rowTooLarge } from "./limits.js";
import { NOT_UTF8 } from "./parse-row.js";
import type { RawContent, RawRow, ReadStep } from "./raw-row.js";

/** Reads CSV or TSV. Every cell stays text. */
export async function* readCsv(
  stream: ByteStream,
  path: string,
  wanted: readonly string[],
  maxRowBytes: number,
): AsyncGenerator<ReadStep> {
  const { parse } = await import("csv-parse");
  const { delimiter, preamble, skipsSpaces = false } = await findLayout(stream.head, path, wanted);
  const rows: RawRow[] = [];
  let header: string[] | undefined;
  let row = -1 - preamble;
  let nextLine = 1;

  // Cells come as Latin-1, which keeps each byte, so that one row in another encoding is one bad row.
  function take(record: string[]): null {
    const line = nextLine;
    nextLine += record.reduce((lines, cell) => lines + cell.split("\n").length - 1, 1);
    const bytes = record.map((cell) => Buffer.from(cell, "latin1"));
    const cells = bytes.map(String);
    if (isBlankRecord(cells)) return null;
    const fault = bytes.every((cell) => isUtf8(cell)) ? undefined : NOT_UTF8;
    if (header)
      rows.push({
        row,
        line,
        content: fault ? { text: record.join(delimiter), fault } : contentOf(cells, header, delimiter),
      });
    else if (fault) throw new DatasetError("invalid-encoding", `${path}:${line}: ${fault}`);
    else if (row === -1) header = readHeader(cells, `${path}:${line}`);
    row++;
    return null;
  }

  const parser = parse({
    ...CSV_SYNTAX,
    delimiter,
    ltrim: skipsSpaces,
    encoding: "latin1",
    max_record_size: maxRowBytes,
    on_record: take,
  });
  // Each fault also reaches the callback of the write that met it.
  parser.on("error", () => {});
  async function* feed(chunk?: Buffer): AsyncGenerator<ReadStep> {
    const error = await new Promise<unknown>((resolve) =>
      chunk ? parser.write(chunk, resolve) : parser.end(resolve as () => void),
    );
    if (rows.length > 0) yield { rows: rows.splice(0), progress: stream.progress() };
    if (error) throw describeFault(error, `${path}:${nextLine}`, maxRowBytes);
  }
  for await (const chunk of stream.chunks) yield* feed(chunk);
  yield* feed();
}

function readHeader(cells: readonly string[], place: string): string[] {
  const names = cells.map((cell) => cell.trim());
  const sorted = names.filter(Boolean).sort();
  const repeated = sorted.find((name, at) => name === sorted[at + 1]);
  if (repeated === undefined) return names;
  throw new DatasetError(
    "invalid-file",
    `${place}: the header has the column ${JSON.stringify(repeated)} twice. Rename one`,
  );
}

function contentOf(cells: readonly string[], header: readonly string[], delimiter: string): RawContent {
  const named = header.findLastIndex(Boolean) + 1;
  if (cells.length < named || !isBlankRecord(cells.slice(header.length))) {
    const remedy = cells.length < named ? "" : `. Put a cell that holds ${JSON.stringify(delimiter)} in double quotes`;
    return {
      text: cells.join(delimiter),
      fault: `the row has ${cells.length} cells, but the header has ${named}${remedy}`,
    };
  }
  const entries = header.flatMap((name, at) => (name || cells[at] ? [[name || `column_${at + 1}`, cells[at]]] : []));
  return { value: Object.fromEntries(entries) };
}

function describeFault(error: unknown, place: string, maxRowBytes: number): unknown {
  const { code } = error as { code?: string };
  if (code === "CSV_MAX_RECORD_SIZE") return rowTooLarge(place, maxRowBytes);
  if (code !== "CSV_QUOTE_NOT_CLOSED") return error;
  return new DatasetError("invalid-file", `${place}: a double quote in this row is never closed`, { cause: error });
}

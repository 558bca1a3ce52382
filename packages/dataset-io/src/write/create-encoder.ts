import type { Row } from "../row.js";
import type { ColumnTypes } from "./column-types.js";
import { encodeJsonLines, type Stringify } from "./encode-json.js";
import type { OutputFormat } from "./output-format.js";
import { encodeCells } from "./spool-table.js";

/** How rows are encoded. */
export interface EncodeOptions {
  /** The types of the columns that rows may have. Without them, Parquet and Arrow infer types from all the rows. */
  readonly types?: ColumnTypes;
  /** Default: `JSON.stringify`. Its text must be one line. */
  readonly stringify?: Stringify;
}

/** Rows in their output format, as plain data that can go to another thread. Only `RowWriter` reads the fields. */
export interface EncodedRows {
  readonly count: number;
  /** JSON Lines, or else the rows themselves for a table of declared types. */
  readonly content: Uint8Array | readonly Row[];
}

/** Makes the function that encodes rows for `RowWriter.writeEncoded`, so that other threads can do that work. */
export async function createEncoder(
  format: OutputFormat,
  { types, stringify = JSON.stringify }: EncodeOptions = {},
): Promise<(rows: readonly Row[]) => EncodedRows> {
  if (format === "parquet" || format === "arrow") {
    return (rows) => ({ count: rows.length, content: types ? rows : encodeCells(rows, stringify) });
  }
  const lines = (rows: readonly Row[]): Uint8Array => encodeJsonLines(rows, types ?? {}, stringify);
  if (format !== "jsonl.gz") return (rows) => ({ count: rows.length, content: lines(rows) });
  // Gzip members may follow one another, so each batch is packed by the thread that made it.
  const { gzipSync } = await import("node:zlib");
  return (rows) => ({ count: rows.length, content: gzipSync(lines(rows), { level: 3 }) });
}

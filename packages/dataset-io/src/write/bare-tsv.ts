// Writes tab-separated cells with no header, for trainers that name the columns themselves.
import type { Row } from "../row.js";
import type { Codec, EncodeOptions } from "./codec.js";
import { stringifyValue } from "./json-text.js";
import { openSink } from "./sinks.js";

/** The cells are in the order of `types`, or else of each row's own keys. */
export function bareTsvCodec({ types }: EncodeOptions): Codec<Uint8Array> {
  function lineOf(row: Row): string {
    const cells = Object.keys(types ?? row).map((name) => cellOf(row[name] ?? ""));
    return `${cells.join("\t")}\n`;
  }
  return { encode: (rows) => Buffer.from(rows.map(lineOf).join("")), open: openSink };
}

/** Quoted as pandas reads it. */
function cellOf(value: unknown): string {
  const text = typeof value === "string" ? value : stringifyValue(value);
  return /["\t\r\n]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

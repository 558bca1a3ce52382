// Writes JSON Lines, packed or not, and a JSON array with a row on each line.
import type { Writable } from "node:stream";
import { gzipSync } from "node:zlib";
import type { Row } from "../row.js";
import type { Codec, EncodeOptions, Output } from "./codec.js";
import { isFloatList, typedJson } from "./json-text.js";
import { openSink } from "./sinks.js";

const [MINUS, COMMA, ZERO, OPEN_LIST, CLOSE_LIST] = Buffer.from("-,0[]");
const MAX_INT_BYTES = "-2147483648,".length;

export function jsonCodec(format: "json" | "jsonl" | "jsonl.gz", options: EncodeOptions): Codec<Uint8Array> {
  const lines = (rows: readonly Row[]): Uint8Array => encodeLines(rows, options);
  if (format === "json") return { encode: lines, open: openArray };
  // Gzip members may follow one another, so each batch is packed by the thread that made it.
  const packed = (rows: readonly Row[]): Uint8Array => gzipSync(lines(rows), { level: 3 });
  return { encode: format === "jsonl" ? lines : packed, open: openSink };
}

function openArray(target: string | Writable): Output<Uint8Array> {
  const sink = openSink(target);
  let isEmpty = true;
  return {
    write(lines: Uint8Array): void | Promise<void> {
      if (lines.length === 0) return;
      const items = new TextDecoder().decode(lines).trimEnd().replaceAll("\n", ",\n");
      const text = (isEmpty ? "[\n" : ",\n") + items;
      isEmpty = false;
      return sink.write(Buffer.from(text));
    },
    async commit(): Promise<void> {
      await sink.write(Buffer.from(isEmpty ? "[]\n" : "\n]\n"));
      await sink.commit();
    },
    abort: sink.abort,
  };
}

function encodeLines(rows: readonly Row[], { types = {} }: EncodeOptions): Uint8Array {
  const out = new ByteBuilder();
  for (const row of rows) {
    let lead = "{";
    for (const name of Object.keys(row)) {
      const value = row[name];
      if (value === undefined) continue;
      const type = Object.hasOwn(types, name) ? types[name] : undefined;
      out.text(`${lead}${JSON.stringify(name)}:`);
      lead = ",";
      if (isIntArray(value) && type !== "pairs" && !isFloatList(type)) out.ints(value);
      else out.text(typedJson(value, type));
    }
    out.text(lead === "{" ? "{}\n" : "}\n");
  }
  return out.finish();
}

function isIntArray(value: unknown): value is Int32Array | Int8Array | Uint8Array {
  return value instanceof Int32Array || value instanceof Int8Array || value instanceof Uint8Array;
}

class ByteBuilder {
  #bytes = Buffer.allocUnsafeSlow(64 * 1024);
  #length = 0;

  text(text: string): void {
    this.#reserve(text.length * 3);
    this.#length += this.#bytes.write(text, this.#length);
  }

  /** Most of a tokenized file is these lists, and writing the digits is several times as fast as `join`. */
  ints(values: Int32Array | Int8Array | Uint8Array): void {
    this.#reserve(values.length * MAX_INT_BYTES + 2);
    const bytes = this.#bytes;
    let at = this.#length;
    bytes[at++] = OPEN_LIST;
    for (let index = 0; index < values.length; index++) {
      if (values[index] < 0) bytes[at++] = MINUS;
      let rest = Math.abs(values[index]) >>> 0;
      at++;
      for (let bound = 10; rest >= bound; bound *= 10) at++;
      for (let digit = at - 1; ; digit--) {
        const tens = (rest / 10) >>> 0;
        bytes[digit] = ZERO + rest - tens * 10;
        if (tens === 0) break;
        rest = tens;
      }
      bytes[at++] = COMMA;
    }
    if (values.length > 0) at--;
    bytes[at++] = CLOSE_LIST;
    this.#length = at;
  }

  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.#length);
  }

  #reserve(count: number): void {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.#bytes.length * 4, this.#length + count));
    this.#bytes.copy(larger, 0, 0, this.#length);
    this.#bytes = larger;
  }
}

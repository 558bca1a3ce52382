// Writes JSON Lines, packed or not, and a JSON array with a row on each line.
import type { Writable } from "node:stream";
import { gzipSync } from "node:zlib";
import type { Row } from "../row.js";
import type { Codec, EncodeOptions, Output } from "./codec.js";
import { type ColumnType, flatPairs } from "./column-types.js";
import { isFloatList, typedJson } from "./json-text.js";
import { openWorkspace } from "./kernel.js";
import { openSink } from "./sinks.js";

/** The most that a number takes, with its share of a pair's brackets. */
const MAX_INT_BYTES = "-2147483648,]".length;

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
  const out = new LineWriter();
  const keys = new Map<string, string>();
  for (const row of rows) {
    let lead = "{";
    for (const name of Object.keys(row)) {
      const value = row[name];
      if (value === undefined) continue;
      const type = Object.hasOwn(types, name) ? types[name] : undefined;
      if (!keys.has(name)) keys.set(name, `${JSON.stringify(name)}:`);
      out.text(lead + keys.get(name));
      lead = ",";
      const integers = integersOf(value, type);
      if (integers) out.integers(integers, type === "pairs");
      else out.text(typedJson(value, type));
    }
    out.text(lead === "{" ? "{}\n" : "}\n");
  }
  return out.finish();
}

function integersOf(value: unknown, type: ColumnType | undefined): ArrayLike<number> | undefined {
  if (type === "pairs") return flatPairs(value);
  const areIntegers = value instanceof Int32Array || value instanceof Int8Array || value instanceof Uint8Array;
  return areIntegers && !isFloatList(type) ? value : undefined;
}

/** Most of a tokenized file is lists of integers. The kernel spells those, and the text between them is put in around. */
class LineWriter {
  readonly #lists: { before: string; values: ArrayLike<number>; arePairs: boolean }[] = [];
  #text = "";

  text(text: string): void {
    this.#text += text;
  }

  integers(values: ArrayLike<number>, arePairs: boolean): void {
    this.#lists.push({ before: this.#text, values, arePairs });
    this.#text = "";
  }

  finish(): Uint8Array {
    if (this.#lists.length === 0) return Buffer.from(this.#text);
    let [most, longest] = [Buffer.byteLength(this.#text), 0];
    for (const { before, values } of this.#lists) {
      most += Buffer.byteLength(before) + MAX_INT_BYTES * values.length + "[]".length;
      longest = Math.max(longest, values.length);
    }
    const space = openWorkspace();
    const [list, start] = [space.reserve(4 * longest), space.reserve(most)];
    const [numbers, memory] = [space.integers(list, longest), space.bytes()];
    let end = start;
    for (const { before, values, arePairs } of this.#lists) {
      end += memory.write(before, end);
      numbers.set(values);
      end = (arePairs ? space.kernel.spellPairs : space.kernel.spellList)(list, values.length, end);
    }
    end += memory.write(this.#text, end);
    return Buffer.from(memory.subarray(start, end));
  }
}

// Writes JSON Lines, packed or not, and a JSON array with a row on each line.
import type { Writable } from "node:stream";
import { gzipSync } from "node:zlib";
import { joinBytes } from "../read/bytes/byte-stream.js";
import type { Row } from "../row.js";
import type { Codec, EncodeOptions, Output } from "./codec.js";
import { type ColumnType, flatPairs } from "./column-types.js";
import { isFloatList, keyJson, typedJson } from "./json-text.js";
import { openWorkspace, type Workspace } from "./kernel.js";
import { openSink } from "./sinks.js";

/** The most that a number takes, with its share of a pair's brackets. */
const MAX_INT_BYTES = "-2147483648,]".length;
/** A batch of large rows is spelt in pieces of about this size, since a string and the kernel's memory both have limits. */
const PIECE_BYTES = 2 ** 25;
/** It keeps the kernel's addresses under 2 GB, from where they would reach JavaScript as negative numbers. */
const MAX_INTEGERS = 100_000_000;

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
  for (const row of rows) {
    let lead = "{";
    for (const name of Object.keys(row)) {
      const value = row[name];
      if (value === undefined) continue;
      const type = Object.hasOwn(types, name) ? types[name] : undefined;
      out.text(lead + keyJson(name));
      lead = ",";
      out.value(value, type);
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

/** A list of integers, and the text since the last one. */
interface IntegerList {
  readonly before: string;
  readonly values: ArrayLike<number>;
  readonly arePairs: boolean;
}

/** Most of a tokenized file is lists of integers. The kernel spells those, and the text between them is put in around. */
class LineWriter {
  readonly #pieces: Uint8Array[] = [];
  readonly #lists: IntegerList[] = [];
  #space: Workspace | undefined;
  #text = "";
  #pieceSize = 0;

  text(text: string): void {
    if (this.#pieceSize + text.length > PIECE_BYTES) this.#endPiece();
    this.#text += text;
    this.#pieceSize += text.length;
  }

  value(value: unknown, type: ColumnType | undefined): void {
    const values = integersOf(value, type);
    if (values) this.#space ??= openWorkspace();
    if (values && values.length <= MAX_INTEGERS && this.#space) {
      this.#lists.push({ before: this.#text, values, arePairs: type === "pairs" });
      this.#text = "";
      this.#pieceSize += MAX_INT_BYTES * values.length;
    } else this.text(typedJson(value, type));
  }

  finish(): Uint8Array {
    this.#endPiece();
    return joinBytes(this.#pieces);
  }

  #endPiece(): void {
    const lists = this.#lists.splice(0);
    this.#pieces.push(this.#space ? spellLists(this.#space, lists, this.#text) : Buffer.from(this.#text));
    [this.#space, this.#text, this.#pieceSize] = [undefined, "", 0];
  }
}

function spellLists(space: Workspace, lists: readonly IntegerList[], after: string): Uint8Array {
  let [most, longest] = [Buffer.byteLength(after), 0];
  for (const { before, values } of lists) {
    most += Buffer.byteLength(before) + MAX_INT_BYTES * values.length + "[]".length;
    longest = Math.max(longest, values.length);
  }
  const [list, start] = [space.reserve(4 * longest), space.reserve(most)];
  const [numbers, memory] = [space.integers(list, longest), space.bytes()];
  let end = start;
  for (const { before, values, arePairs } of lists) {
    end += memory.write(before, end);
    numbers.set(values);
    end = (arePairs ? space.kernel.spellPairs : space.kernel.spellList)(list, values.length, end);
  }
  end += memory.write(after, end);
  // The next workspace takes this memory, so the bytes are copied.
  return Buffer.from(memory.subarray(start, end));
}

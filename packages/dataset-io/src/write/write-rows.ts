// Writing has two halves, like reading. Any thread encodes a batch of rows, which is nearly all the work, and the thread
// that has the output puts the batches in order. Each format has a `Codec` with both halves.

import type { Writable } from "node:stream";
import type { OptionNames } from "@x/contracts";
import { check, DatasetError } from "../dataset-error.js";
import type { Row } from "../row.js";
import { bareTsvCodec } from "./bare-tsv.js";
import type { Codec, EncodeOptions, Output } from "./codec.js";
import { jsonCodec } from "./json-lines.js";
import { megatronCodec } from "./megatron.js";
import { FORMATS, type OutputFormat, outputFormatOf } from "./output-format.js";
import { savedDatasetSink } from "./saved-dataset.js";
import { type OpenSink, openSink, type Sink } from "./sinks.js";
import { loadArrowFormat } from "./table/arrow-format.js";
import { inferredTableCodec } from "./table/inferred-table.js";
import { loadParquetFormat } from "./table/parquet-format.js";
import { tableCodec } from "./table/typed-table.js";

const BATCH_ROWS = 512;

/** Options of `openWriter` and `writeRows`. */
export interface WriteOptions extends EncodeOptions {
  /** Default: by the file's extension, and JSON Lines for a stream. */
  readonly format?: OutputFormat;
}

/** Rows in their output format, as plain data that can go to another thread. Only `RowWriter` reads the content. */
export interface EncodedRows {
  readonly count: number;
  readonly content: unknown;
}

/** Writes one output. Await each call before the next. */
export interface RowWriter {
  readonly format: OutputFormat;
  /** A row is any object, such as an encoder's sample. Its own keys are the columns. */
  write(rows: readonly object[]): Promise<void>;
  /** Takes rows from `createEncoder`, made with this writer's format and options. */
  writeEncoded(rows: EncodedRows): Promise<void>;
  /** Finishes the output. A file appears, or replaces an earlier one, only now. */
  commit(): Promise<void>;
  /** Removes the unfinished file, synchronously. Nothing is written after it, and after `commit` it does nothing. */
  abort(): void;
}

/**
 * Writes rows to a file, which appears only when it is whole, or to a stream. It returns their number.
 *
 * @example
 * await writeRows("ids.parquet", [{ input_ids: Int32Array.of(1, 2) }], { types: { input_ids: { list: "int32" } } });
 */
export async function writeRows(
  target: string | Writable,
  rows: Iterable<object> | AsyncIterable<object>,
  options: WriteOptions = {},
): Promise<number> {
  const writer = await openWriter(target, options);
  try {
    const batch: object[] = [];
    let count = 0;
    for await (const row of rows) {
      count++;
      if (batch.push(row) === BATCH_ROWS) await writer.write(batch.splice(0));
    }
    await writer.write(batch);
    await writer.commit();
    return count;
  } finally {
    writer.abort();
  }
}

const ENCODE_OPTIONS: OptionNames<EncodeOptions> = {
  types: true,
  infersOthers: true,
  samples: true,
  columns: true,
  vocabularySize: true,
};

const WRITE_OPTIONS: OptionNames<WriteOptions> = { ...ENCODE_OPTIONS, format: true };

/** Opens a file, or takes a stream, which it leaves open. */
export async function openWriter(target: string | Writable, options: WriteOptions = {}): Promise<RowWriter> {
  check.known(options, WRITE_OPTIONS);
  const format = options.format ?? (typeof target === "string" ? outputFormatOf(target) : "jsonl");
  const codec = await loadCodec(format, options, () => folder as Sink);
  const folder: Sink | undefined = format === "save_to_disk" ? await savedDatasetSink(target) : undefined;
  const output = codec.open(target);
  let isClosed = false;
  function opened(): Output<unknown> {
    if (isClosed) throw new DatasetError("write-failed", "the writer is closed: it was committed or aborted");
    return output;
  }
  return {
    format,
    write: async (rows: readonly object[]): Promise<void> => opened().write(codec.encode(asRows(rows))),
    writeEncoded: async ({ content }: EncodedRows): Promise<void> => opened().write(content),
    async commit(): Promise<void> {
      await opened().commit();
      isClosed = true;
    },
    abort(): void {
      isClosed = true;
      output.abort();
    },
  };
}

/** Makes the function that encodes rows for `RowWriter.writeEncoded`, so that other threads can do that work. */
export async function createEncoder(
  format: OutputFormat,
  options: EncodeOptions = {},
): Promise<(rows: readonly object[]) => EncodedRows> {
  check.known(options, ENCODE_OPTIONS);
  const codec = await loadCodec(format, options);
  return (rows) => ({ count: rows.length, content: codec.encode(asRows(rows)) });
}

async function loadCodec(
  format: OutputFormat,
  options: EncodeOptions,
  openFolder: OpenSink = openSink,
): Promise<Codec> {
  check.choice("format", format, FORMATS);
  if (format === "bare_tsv") return bareTsvCodec(options);
  if (format === "bin") return megatronCodec(options);
  if (format === "json" || format === "jsonl" || format === "jsonl.gz") return jsonCodec(format, options);
  const table = await (format === "parquet" ? loadParquetFormat() : loadArrowFormat());
  const open = format === "save_to_disk" ? openFolder : openSink;
  const { types } = options;
  if (types && !options.infersOthers) return tableCodec(table, open, { ...options, types });
  return inferredTableCodec(table, open, options);
}

function asRows(rows: readonly object[]): Row[] {
  return rows.map((row) => (row instanceof Map ? Object.fromEntries(row) : row));
}

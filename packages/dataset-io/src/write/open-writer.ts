import type { Writable } from "node:stream";
import { DatasetError } from "../dataset-error.js";
import type { Row } from "../row.js";
import { createEncoder, type EncodedRows, type EncodeOptions } from "./create-encoder.js";
import { type OutputFormat, outputFormatOf } from "./output-format.js";
import { fileSink, streamSink } from "./sinks.js";

/** Options of `openWriter` and `writeRows`. */
export interface WriteOptions extends EncodeOptions {
  /** Default: by the file's extension, and JSON Lines for a stream. */
  readonly format?: OutputFormat;
}

/** Writes one output. Await each call before the next. */
export interface RowWriter {
  readonly format: OutputFormat;
  write(rows: readonly Row[]): Promise<void>;
  /** Takes rows from `createEncoder`, made with this writer's format and options. */
  writeEncoded(rows: EncodedRows): Promise<void>;
  /** Finishes the output. A file appears, or replaces an earlier one, only now. */
  commit(): Promise<void>;
  /** Removes the unfinished file, synchronously. After `commit` it does nothing. */
  abort(): void;
}

/** Opens a file, or takes a stream, which it leaves open. */
export async function openWriter(target: string | Writable, options: WriteOptions = {}): Promise<RowWriter> {
  const format = options.format ?? (typeof target === "string" ? outputFormatOf(target) : "jsonl");
  if (!format.startsWith("jsonl")) throw new DatasetError("unsupported-format", `cannot write ${format}`);
  const encode = await createEncoder(format, options);
  const sink = typeof target === "string" ? fileSink(target) : streamSink(target);
  const writeEncoded = async (rows: EncodedRows): Promise<void> => sink.write(rows.bytes);
  return {
    format,
    write: async (rows: readonly Row[]): Promise<void> => writeEncoded(encode(rows)),
    writeEncoded,
    commit: async (): Promise<void> => sink.commit(),
    abort: sink.abort,
  };
}

import type { Writable } from "node:stream";
import type { Row } from "../row.js";
import { createEncoder, type EncodedRows, type EncodeOptions } from "./create-encoder.js";
import { type OutputFormat, outputFormatOf } from "./output-format.js";
import { fileSink, type Sink, streamSink } from "./sinks.js";
import { spoolTable } from "./spool-table.js";
import { createTableWriter } from "./write-table.js";

const BATCH_ROWS = 512;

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
  const encode = await createEncoder(format, options);
  const sink = typeof target === "string" ? fileSink(target) : streamSink(target);
  const body = createBody(format, options, sink);
  return {
    format,
    write: async (rows: readonly Row[]): Promise<void> => body.write(encode(rows).content),
    writeEncoded: async (rows: EncodedRows): Promise<void> => body.write(rows.content),
    async commit(): Promise<void> {
      await body.end();
      sink.commit();
    },
    abort(): void {
      body.abort?.();
      sink.abort();
    },
  };
}

/**
 * Writes rows to a file, which appears only when it is whole, or to a stream. It returns their number.
 *
 * @example
 * await writeRows("ids.parquet", [{ input_ids: Int32Array.of(1, 2) }], { types: { input_ids: { list: "int32" } } });
 */
export async function writeRows(
  target: string | Writable,
  rows: Iterable<Row> | AsyncIterable<Row>,
  options: WriteOptions = {},
): Promise<number> {
  const writer = await openWriter(target, options);
  try {
    const batch: Row[] = [];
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

/** What comes between encoded rows and the sink. Each gets the kind of content that `createEncoder` makes for it. */
interface Body {
  write(content: EncodedRows["content"]): void | Promise<void>;
  end(): void | Promise<void>;
  abort?(): void;
}

function createBody(format: OutputFormat, { types, stringify = JSON.stringify }: EncodeOptions, sink: Sink): Body {
  if (format === "parquet" || format === "arrow") {
    return types ? createTableWriter(format, types, stringify, sink) : spoolTable(format, sink);
  }
  if (format !== "json") return { write: (lines: Uint8Array) => sink.write(lines), end: (): void => {} };
  let lead = "[\n";
  return {
    write(lines: Uint8Array): void | Promise<void> {
      if (lines.length === 0) return;
      const text = lead + new TextDecoder().decode(lines).trimEnd().replaceAll("\n", ",\n");
      lead = ",\n";
      return sink.write(Buffer.from(text));
    },
    end: () => sink.write(Buffer.from(lead === "[\n" ? "[]\n" : "\n]\n")),
  };
}

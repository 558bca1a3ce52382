import { open } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { AsyncBuffer, SchemaTree } from "hyparquet";
import { DatasetError } from "../dataset-error.js";
import { type ByteStream, startsWith } from "./byte-stream.js";
import type { RawRow, ReadStep } from "./raw-row.js";
import { type FileShare, rowRange } from "./shards.js";
import { rowToJson, type Shape } from "./table-json.js";

const ROWS_PER_STEP = 256;

function shapeOf({ element, children }: SchemaTree): Shape {
  const kind = element.logical_type?.type ?? element.converted_type;
  if (kind === "LIST") {
    const [repeated] = children;
    return { item: shapeOf(repeated.children.length === 1 ? repeated.children[0] : repeated) };
  }
  if (children.length === 0)
    return { isFloat: element.type === "FLOAT" || element.type === "DOUBLE", isJson: kind === "JSON" };
  return kind === "MAP" || kind === "VARIANT"
    ? {}
    : { fields: children.map((child) => [child.element.name, shapeOf(child)]) };
}

/** Parquet's index is at its end, so what cannot be read out of order, such as a pipe, is read whole. */
async function openForSeeking(
  { file }: FileShare,
  stream: ByteStream,
): Promise<AsyncBuffer & { close(): Promise<void> }> {
  const handle = file.bytes === undefined ? undefined : await open(file.path);
  async function slice(start: number, end = file.bytes ?? 0): Promise<ArrayBuffer> {
    const bytes = new Uint8Array(end - start);
    await handle?.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  }
  const close = async (): Promise<void> => handle?.close();
  if (file.bytes !== undefined && startsWith(Buffer.from(await slice(0, 4)), "PAR1"))
    return { byteLength: file.bytes, slice, close };
  const whole = new Uint8Array(await buffer(stream.chunks)).buffer;
  return { byteLength: whole.byteLength, slice: (start, end) => whole.slice(start, end), close };
}

/** Decodes one row group at a time, and only those that the shard touches. */
export async function* readParquet(share: FileShare, stream: ByteStream): AsyncGenerator<ReadStep> {
  const { parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const file = await openForSeeking(share, stream);
  try {
    const metadata = await parquetMetadataAsync(file).catch((cause: unknown) => {
      throw new DatasetError(
        "invalid-file",
        `${share.file.path}: the Parquet file has no valid index. Is it cut off?`,
        { cause },
      );
    });
    const shape = shapeOf(parquetSchema(metadata));
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const text = (bytes: Uint8Array | undefined): string | undefined => bytes && decoder.decode(bytes);
    const options = {
      file,
      metadata,
      compressors,
      utf8: false,
      parsers: { stringFromBytes: text, jsonFromBytes: text },
    };
    const { start, end } = rowRange(share, Number(metadata.num_rows));
    let groupEnd = 0;
    for (const group of metadata.row_groups) {
      const rowStart = Math.max(start, groupEnd);
      groupEnd += Number(group.num_rows);
      const rowEnd = Math.min(end, groupEnd);
      const values = rowStart < rowEnd ? await parquetReadObjects({ ...options, rowStart, rowEnd }) : [];
      for (let at = 0; at < values.length; at += ROWS_PER_STEP) {
        const rows = values
          .slice(at, at + ROWS_PER_STEP)
          .map((value, index): RawRow => ({ row: rowStart + at + index, content: { json: rowToJson(value, shape) } }));
        yield { rows, progress: (rowStart + at + rows.length - start) / (end - start) };
      }
    }
  } finally {
    await file.close();
  }
}

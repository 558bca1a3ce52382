// The entry for browsers and edge runtimes: the same readers, on a `Blob`.
import { type OptionNames, pickOptions } from "@x/contracts";
import { check, errorAt } from "./dataset-error.js";
import { BATCH_ROWS, inBatches } from "./read/batches.js";
import type { Chunks, Source } from "./read/bytes/byte-stream.js";
import { gunzip } from "./read/bytes/gunzip.js";
import { type BadRowOptions, PARSE_OPTIONS, type ParseOptions, parseBatches } from "./read/parse-row.js";
import type { RawBatch } from "./read/raw-row.js";
import { FILE_OPTIONS, type FileOptions, readSource } from "./read/read-source.js";
import { WHOLE_FILE } from "./read/share.js";
import type { PlacedRow } from "./row.js";

export { DatasetError, type DatasetErrorCode } from "./dataset-error.js";
export { measureBytes as pictureSize, type PictureSize } from "./pictures/measure-picture.js";
export { createRowParser } from "./read/parse-row.js";
export type { RawBatch } from "./read/raw-row.js";
export type { PlacedRow, Row } from "./row.js";

const CHUNK_BYTES = 256 * 1024;
/** Few enough to be the arguments of one call, and a multiple of 3, so that the pieces of base64 can be joined. */
const BASE64_PIECE_BYTES = 3 * 4096;

/** Options of `readBlobBatches`. */
export interface BlobBatchOptions extends FileOptions {
  /** The file's name, for places and for its extension. Default: that of a `File`, or else `input`. */
  readonly name?: string;
}

/** Options of `readBlob`. */
export interface BlobOptions extends BlobBatchOptions, ParseOptions, BadRowOptions {}

const BATCH_OPTIONS: OptionNames<BlobBatchOptions> = { ...FILE_OPTIONS, name: true };
const BLOB_OPTIONS: OptionNames<BlobOptions> = { ...BATCH_OPTIONS, ...PARSE_OPTIONS, onBadRow: true };

/**
 * Streams the rows of a `Blob` or a `File`, in any format that `readRows` reads.
 *
 * @example
 * for await (const { row, value } of readBlob(input.files[0])) console.log(row, value.text);
 */
export function readBlob(blob: Blob, options: BlobOptions = {}): AsyncGenerator<PlacedRow> {
  check.known(options, BLOB_OPTIONS);
  return parseBatches(readBlobBatches(blob, pickOptions<BlobBatchOptions>(options, BATCH_OPTIONS)), options);
}

/** The same rows before they are parsed, in the batches that `readBatches` gives. See `createRowParser`. */
export async function* readBlobBatches(blob: Blob, options: BlobBatchOptions = {}): AsyncGenerator<RawBatch> {
  check.known(options, BATCH_OPTIONS);
  const file = options.name ?? ("name" in blob ? String(blob.name) : "input");
  function changed(cause?: unknown): never {
    throw errorAt({ file }, "read-failed", "the file has changed or moved since it was chosen. Choose it again", cause);
  }
  const slice = (start: number, end?: number): Promise<ArrayBuffer> =>
    blob.slice(start, end).arrayBuffer().catch(changed);
  // Firefox goes on reading a file that has changed, and cuts slices at its old size. Only a stream shows the new one.
  async function* chunks(): Chunks {
    const reader = blob.stream().getReader();
    let size = 0;
    try {
      for (;;) {
        const { done, value } = await reader.read().catch(changed);
        if (done) break;
        size += value.length;
        for (let at = 0; at < value.length; at += CHUNK_BYTES) yield value.subarray(at, at + CHUNK_BYTES);
      }
    } finally {
      reader.cancel().catch(() => {});
    }
    if (size !== blob.size) changed();
  }
  const source: Source = {
    name: file,
    chunks: chunks(),
    progress: () => 0,
    seekable: { byteLength: blob.size, slice },
    gunzip,
    toBase64,
  };
  for await (const { rows } of inBatches(readSource(source, WHOLE_FILE, options), BATCH_ROWS)) yield { file, rows };
}

function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BASE64_PIECE_BYTES) {
    text += btoa(String.fromCharCode(...bytes.subarray(at, at + BASE64_PIECE_BYTES)));
  }
  return text;
}

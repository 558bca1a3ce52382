// The entry for browsers and edge runtimes: the same readers, on a `Blob`.
import { type OptionNames, optionChecks } from "@x/contracts";
import { DatasetError } from "./dataset-error.js";
import type { Chunks, Source } from "./read/bytes/byte-stream.js";
import { gunzip } from "./read/bytes/gunzip.js";
import { type BadRowOptions, PARSE_OPTIONS, type ParseOptions, parseBatches } from "./read/parse-row.js";
import type { RawBatch } from "./read/raw-row.js";
import { FILE_OPTIONS, type FileOptions, readSource } from "./read/read-source.js";
import { WHOLE_FILE } from "./read/share.js";
import type { PlacedRow } from "./row.js";

export { DatasetError, type DatasetErrorCode } from "./dataset-error.js";
export { measureBytes as pictureSize, type PictureSize } from "./pictures/measure-picture.js";
export type { PlacedRow, Row } from "./row.js";

const CHUNK_BYTES = 256 * 1024;
/** Few enough to be the arguments of one call, and a multiple of 3, so that the pieces of base64 can be joined. */
const BASE64_PIECE_BYTES = 3 * 4096;

/** Options of `readBlob`. */
export interface BlobOptions extends FileOptions, ParseOptions, BadRowOptions {
  /** The file's name, for places and for its extension. Default: that of a `File`, or else `input`. */
  readonly name?: string;
}

const BLOB_OPTIONS: OptionNames<BlobOptions> = { ...FILE_OPTIONS, ...PARSE_OPTIONS, name: true, onBadRow: true };

/**
 * Streams the rows of a `Blob` or a `File`, in any format that `readRows` reads.
 *
 * @example
 * for await (const { row, value } of readBlob(input.files[0])) console.log(row, value.text);
 */
export function readBlob(blob: Blob, options: BlobOptions = {}): AsyncGenerator<PlacedRow> {
  optionChecks(DatasetError).known(options, BLOB_OPTIONS);
  const slice = (start: number, end?: number): Promise<ArrayBuffer> => blob.slice(start, end).arrayBuffer();
  async function* chunks(): Chunks {
    for (let at = 0; at < blob.size; at += CHUNK_BYTES) yield new Uint8Array(await slice(at, at + CHUNK_BYTES));
  }
  const source: Source = {
    name: options.name ?? ("name" in blob ? String(blob.name) : "input"),
    chunks: chunks(),
    progress: () => 0,
    seekable: { byteLength: blob.size, slice },
    gunzip,
    toBase64,
  };
  async function* batches(): AsyncGenerator<RawBatch> {
    for await (const { rows } of readSource(source, WHOLE_FILE, options)) yield { file: source.name, rows };
  }
  return parseBatches(batches(), options);
}

function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BASE64_PIECE_BYTES) {
    text += btoa(String.fromCharCode(...bytes.subarray(at, at + BASE64_PIECE_BYTES)));
  }
  return text;
}

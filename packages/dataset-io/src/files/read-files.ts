// Reading in Node: files and standard input become sources for the readers, and their rows come out in batches.

import { createReadStream, type ReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import {
  isProblem,
  type JsonValue,
  type OptionNames,
  option,
  phrase,
  pickOptions,
  stringifyExactJson,
} from "@x/contracts";
import { check, errorAt, unreadable } from "../dataset-error.js";
import { BATCH_ROWS, inBatches } from "../read/batches.js";
import {
  asUtf8,
  type Chunks,
  joinBytes,
  NOT_UTF8,
  type Source,
  strictText,
  withHead,
} from "../read/bytes/byte-stream.js";
import { decompress } from "../read/bytes/decompress.js";
import { type BadRowOptions, PARSE_OPTIONS, type ParseOptions, parseBatches } from "../read/parse-row.js";
import { DEFAULT_MAX_ROW_BYTES, faultyRow, type RawBatch, type RawContent, type ReadStep } from "../read/raw-row.js";
import { FILE_OPTIONS, type FileOptions, readSource } from "../read/read-source.js";
import { holdsRow } from "../read/share.js";
import type { PlacedRow } from "../row.js";
import { type FindOptions, findInputs, type InputFile } from "./find-inputs.js";
import { type FileShare, type Shard, shareFiles } from "./shards.js";
import { readSmallFile, SMALL_FILE_BYTES } from "./small-files.js";

const CHUNK_BYTES = 256 * 1024;
const [LINE_FEED, RETURN] = [10, 13];
const LINE_END = /\r\n?|\n/;

/** Options of `readBatches`. */
export interface BatchOptions extends FileOptions {
  readonly shard?: Shard;
  /** The most rows in a batch. Default: 512. */
  readonly batchRows?: number;
}

/** Options of `readRows`. */
export interface ReadOptions extends Omit<BatchOptions, "batchRows">, ParseOptions, BadRowOptions, FindOptions {}

const BATCH_OPTIONS: OptionNames<BatchOptions> = { ...FILE_OPTIONS, shard: true, batchRows: true };
const READ_OPTIONS: OptionNames<ReadOptions> = {
  ...FILE_OPTIONS,
  ...PARSE_OPTIONS,
  shard: true,
  onBadRow: true,
  split: true,
  forTraining: true,
  onNotice: true,
};

/**
 * Streams the rows of files, folders or standard input (`-`). A bad row throws, with its place, unless there is an
 * `onBadRow`.
 *
 * @example
 * for await (const { row, value } of readRows("train.parquet")) console.log(row, value.text);
 */
export async function* readRows(
  paths: string | readonly string[],
  options: ReadOptions = {},
): AsyncGenerator<PlacedRow> {
  check.known(options, READ_OPTIONS);
  const files = await findInputs(typeof paths === "string" ? [paths] : paths, options);
  yield* parseBatches(readBatches(files, pickOptions<BatchOptions>(options, BATCH_OPTIONS)), options);
}

/**
 * Streams rows without parsing them, in batches that can be sent to other threads. See `createRowParser`. Where a batch
 * ends depends on the rows alone, not on how their bytes arrived, so that an output's row groups are the same each time.
 */
export async function* readBatches(files: readonly InputFile[], options: BatchOptions = {}): AsyncGenerator<RawBatch> {
  check.known(options, BATCH_OPTIONS);
  const batchRows = check.number("batchRows", options.batchRows ?? BATCH_ROWS, 1, Number.POSITIVE_INFINITY);
  const shares = shareFiles(files, options.shard);
  const weights = shares.map(({ file, from, to }) => (file.bytes ?? Number.NaN) * (to - from));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let done = 0;
  for (const [index, share] of shares.entries()) {
    for await (const { rows, progress } of inBatches(readShare(share, options), batchRows)) {
      yield {
        file: share.file.path,
        rows,
        progress: total > 0 ? (done + weights[index] * progress) / total : undefined,
      };
    }
    done += weights[index];
  }
}

/** A row as its file has it, for keeping one that was rejected. Bytes that are not UTF-8 come as base64. */
export function describeRaw(content: RawContent): { text: string } | { base64: string } {
  if ("phrase" in content) return { text: content.text };
  if ("value" in content) return { text: stringifyExactJson(content.value as JsonValue) };
  if (typeof content.json === "string") return { text: content.json };
  const text = strictText(content.json);
  return text === undefined ? { base64: toBase64(content.json) } : { text: text.trimEnd() };
}

async function* readShare(share: FileShare, options: FileOptions): AsyncGenerator<ReadStep> {
  if (!share.file.asText) yield* withSource(share.file, (source) => readSource(source, share, options));
  else if (holdsRow(share, 0)) {
    yield { rows: [{ row: 0, line: 1, content: await wholeText(share.file, options) }], progress: 1 };
  }
}

async function* withSource<Item>(
  { path, bytes }: InputFile,
  read: (source: Source) => AsyncIterable<Item>,
): AsyncGenerator<Item> {
  let stream: ReadStream | typeof process.stdin | undefined;
  async function* chunks(): Chunks {
    if (bytes !== undefined && bytes <= SMALL_FILE_BYTES) return yield readSmallFile(path);
    stream = path === "-" ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
    yield* stream;
  }
  const source: Source = {
    name: path,
    chunks: chunks(),
    progress: () => (bytes ? Math.min(1, (stream?.bytesRead ?? bytes) / bytes) : 0),
    seekable:
      bytes === undefined
        ? undefined
        : { byteLength: bytes, slice: (start, end = bytes) => readRange(path, start, end) },
    gunzip,
    toBase64,
  };
  try {
    yield* read(source);
  } catch (error) {
    throw isProblem(error) ? error : unreadable(path, error);
  } finally {
    stream?.destroy();
  }
}

/** Streams a file's bytes, unpacked. With an `encoding` they come as UTF-8, without a byte order mark. */
export function readBytes(file: InputFile, encoding?: string): AsyncGenerator<Uint8Array> {
  return withSource(file, async function* (source): Chunks {
    const stream = await decompress(await withHead(source.chunks), source);
    const isUtf16 = /^(255,254|254,255)$/.test(stream.head.subarray(0, 2).join());
    yield* (encoding !== undefined || isUtf16 ? await asUtf8(stream, file.path, encoding) : stream).chunks;
  });
}

/** Streams the lines of a text file, some at a time, without their endings. */
export async function* readLines(file: InputFile, encoding?: string): AsyncGenerator<string[]> {
  let rest: Uint8Array[] = [];
  let [count, restBytes] = [0, 0];
  function decode(bytes: Uint8Array): string[] {
    const text = count === 0 ? strictText(bytes)?.replace(/^\ufeff/, "") : strictText(bytes);
    if (text === undefined) {
      const lines = Buffer.from(bytes).toString("latin1").split(LINE_END);
      const bad = lines.findIndex((line) => strictText(Buffer.from(line, "latin1")) === undefined);
      throw errorAt({ file: file.path, line: count + bad + 1 }, "invalid-encoding", NOT_UTF8);
    }
    const lines = text.split(text.includes("\r") ? LINE_END : "\n");
    if (lines.at(-1) === "") lines.pop();
    count += lines.length;
    return lines;
  }
  for await (const chunk of readBytes(file, encoding)) {
    // A return at the chunk's very end may be half of a line ending.
    const end = 1 + Math.max(chunk.lastIndexOf(LINE_FEED), chunk.subarray(0, -1).lastIndexOf(RETURN));
    if (end > 0) {
      yield decode(joinBytes([...rest, chunk.subarray(0, end)]));
      [rest, restBytes] = [[], 0];
    }
    rest.push(chunk.subarray(end));
    restBytes += chunk.length - end;
    if (restBytes > DEFAULT_MAX_ROW_BYTES) {
      throw errorAt({ file: file.path, line: count + 1 }, "limit-exceeded", "the line is over the limit of 64 MiB");
    }
  }
  yield decode(joinBytes(rest));
}

/** UTF-8 is left as it is, even its byte order mark, so that the file can be restored exactly. */
async function wholeText(file: InputFile, options: FileOptions): Promise<RawContent> {
  const { encoding, maxRowBytes = DEFAULT_MAX_ROW_BYTES } = options;
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of readBytes(file, encoding)) {
      size += chunk.length;
      if (size > maxRowBytes) return faultyRow("", phrase`the file is over the limit of ${maxRowBytes / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    if (!isProblem(error, "invalid-encoding")) throw error;
    return faultyRow(
      "",
      phrase`the file is not in the encoding that is read. Name its ${option("encoding")}, such as utf-16le`,
    );
  }
  const content = Buffer.concat(chunks);
  const text = strictText(content);
  return text === undefined ? faultyRow(String(content), NOT_UTF8) : { value: { text } };
}

async function readRange(path: string, start: number, end: number): Promise<ArrayBuffer> {
  const handle = await open(path);
  try {
    const bytes = new Uint8Array(end - start);
    await handle.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  } finally {
    await handle.close();
  }
}

function gunzip(chunks: Chunks): Chunks {
  // Errors reach the reader through the last stream, so the callback has nothing to do.
  return pipeline(Readable.from(chunks), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
}

function toBase64(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
}

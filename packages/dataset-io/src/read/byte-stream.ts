import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import { DatasetError } from "../dataset-error.js";
import type { InputFile } from "./find-inputs.js";

const CHUNK_BYTES = 256 * 1024;
const HEAD_BYTES = 64 * 1024;

/** A file's bytes, with the first of them at hand for telling its format. */
export interface ByteStream {
  readonly head: Buffer;
  /** All the bytes, the head included. */
  readonly chunks: AsyncIterable<Buffer>;
  /** The share of the file on disk that has been read. */
  readonly progress: () => number;
  readonly close: () => void;
}

/** Opens a file or standard input, and unpacks it if it is gzip. */
export async function openBytes({ path, bytes }: InputFile): Promise<ByteStream> {
  const file = path === "-" ? undefined : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const source = file ?? process.stdin;
  const handle = {
    progress: (): number => (file && bytes ? Math.min(1, file.bytesRead / bytes) : 0),
    close: (): void => void source.destroy(),
  };
  const stored = await withHead(source);
  if (!startsWith(stored.head, "\x1f\x8b")) return { ...stored, ...handle };
  const { createGunzip } = await import("node:zlib");
  // Errors reach the reader through the last stream, so the callback has nothing to do.
  const unpacked = pipeline(Readable.from(stored.chunks), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  return { ...(await withHead(unpacked)), ...handle };
}

/** The same stream as UTF-8 without a byte order mark. */
export async function asUtf8(stream: ByteStream, path: string, encoding = "utf-8"): Promise<ByteStream> {
  const decoder = decoderFor(encoding);
  if (decoder.encoding !== "utf-8") return { ...stream, ...(await withHead(transcode(stream.chunks, decoder))) };

  const utf16 = startsWith(stream.head, "\xff\xfe") ? "utf-16le" : startsWith(stream.head, "\xfe\xff") && "utf-16be";
  if (utf16) throw new DatasetError("invalid-encoding", `${path}: the file is UTF-16. Pass --encoding ${utf16}`);
  if (stream.head.subarray(0, 64).includes(0)) {
    throw new DatasetError(
      "invalid-encoding",
      `${path}: the file is not UTF-8 text. If it is UTF-16, pass --encoding utf-16le`,
    );
  }
  if (!startsWith(stream.head, "\xef\xbb\xbf")) return stream;
  return { ...stream, head: stream.head.subarray(3), chunks: withoutFirst(3, stream.chunks) };
}

export function startsWith(bytes: Buffer, signature: string): boolean {
  return bytes.toString("latin1", 0, signature.length) === signature;
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new DatasetError(
      "invalid-option",
      `"${encoding}" is not an encoding. Use a name such as utf-8, utf-16le, windows-1252, shift_jis or gb18030`,
    );
  }
}

async function* transcode(chunks: AsyncIterable<Buffer>, decoder: TextDecoder): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

async function* withoutFirst(count: number, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let skip = count;
  for await (const chunk of chunks) {
    yield chunk.subarray(skip);
    skip = 0;
  }
}

async function withHead(source: AsyncIterable<Buffer>): Promise<Pick<ByteStream, "head" | "chunks">> {
  const iterator = source[Symbol.asyncIterator]();
  const parts: Buffer[] = [];
  for (let size = 0; size < HEAD_BYTES; ) {
    const { done, value } = await iterator.next();
    if (done) break;
    parts.push(value);
    size += value.length;
  }
  const head = Buffer.concat(parts);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield head;
    yield* { [Symbol.asyncIterator]: (): AsyncIterator<Buffer> => iterator };
  }
  return { head, chunks: chunks() };
}

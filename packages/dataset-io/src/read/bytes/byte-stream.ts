// The readers see a file as a stream of bytes, and use no Node API, so that they run in a browser too. What differs
// between the two is behind `Source`.
import { option, type Phrase, phrase } from "@x/contracts";
import { check, errorAt } from "../../dataset-error.js";

export type Chunks = AsyncIterable<Uint8Array>;

/** A file, a pipe or a `Blob`, and the jobs that its host does best. */
export interface Source {
  readonly name: string;
  readonly chunks: Chunks;
  /** The share of the stored bytes that `chunks` has given. */
  progress(): number;
  /** Missing for a pipe. */
  readonly seekable?: { readonly byteLength: number; slice(start: number, end?: number): Promise<ArrayBuffer> };
  gunzip(chunks: Chunks): Chunks;
  toBase64(bytes: Uint8Array): string;
}

/** Bytes, with the first of them at hand for telling their format. */
export interface ByteStream {
  readonly head: Uint8Array;
  /** All the bytes, the head included. */
  readonly chunks: Chunks;
}

export const HEAD_BYTES: number = 64 * 1024;

export const NOT_UTF8: Phrase = phrase`the text is not UTF-8. Name the file's encoding, such as ${option("encoding", "windows-1252")}`;

const strictDecoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const lenientDecoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** Nothing if the bytes are not UTF-8. */
export function strictText(bytes: Uint8Array): string | undefined {
  try {
    return strictDecoder.decode(bytes);
  } catch {
    return undefined;
  }
}

/** For telling a format, and for showing a bad row. */
export function lenientText(bytes: Uint8Array): string {
  return lenientDecoder.decode(bytes);
}

export function startsWith(bytes: Uint8Array, signature: string, at = 0): boolean {
  for (let index = 0; index < signature.length; index++) {
    if (bytes[at + index] !== signature.charCodeAt(index)) return false;
  }
  return true;
}

export function joinBytes(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** Takes bytes by count, whatever the sizes of the chunks that they come in. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Uint8Array>;
  #rest: Uint8Array = new Uint8Array();

  constructor(chunks: Chunks) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** Fewer bytes only at the end. */
  async takeUpTo(count: number): Promise<Uint8Array> {
    const parts: Uint8Array[] = [];
    for (let missing = count; missing > 0 && !(await this.isAtEnd()); ) {
      const part = this.#rest.subarray(0, missing);
      this.#rest = this.#rest.subarray(part.length);
      parts.push(part);
      missing -= part.length;
    }
    return joinBytes(parts);
  }

  async take(count: number): Promise<Uint8Array> {
    const bytes = await this.takeUpTo(count);
    if (bytes.length !== count) throw new Error("the data ends too early");
    return bytes;
  }

  async isAtEnd(): Promise<boolean> {
    while (this.#rest.length === 0) {
      const { done, value } = await this.#chunks.next();
      if (done) return true;
      this.#rest = value;
    }
    return false;
  }

  /** All that is left, after bytes that were taken and are put back. */
  async *rest(putBack: Uint8Array): Chunks {
    yield putBack;
    while (!(await this.isAtEnd())) yield this.takeUpTo(this.#rest.length);
  }
}

/** An index at a file's end cannot be reached in a pipe, which is therefore read whole. */
export async function seekableOf({ chunks }: ByteStream, source: Source): Promise<NonNullable<Source["seekable"]>> {
  if (source.seekable) return source.seekable;
  const whole = await new ByteReader(chunks).takeUpTo(Number.POSITIVE_INFINITY);
  return { byteLength: whole.length, slice: async (start, end) => new Uint8Array(whole.subarray(start, end)).buffer };
}

export async function withHead(chunks: Chunks, size: number = HEAD_BYTES): Promise<ByteStream> {
  const reader = new ByteReader(chunks);
  const head = await reader.takeUpTo(size);
  return { head, chunks: reader.rest(head) };
}

/** The same text as UTF-8, without a byte order mark. */
export async function asUtf8(stream: ByteStream, file: string, encoding = "utf-8"): Promise<ByteStream> {
  const decoder = decoderFor(encoding);
  if (decoder.encoding !== "utf-8") return withHead(transcode(stream.chunks, decoder));

  const { head } = stream;
  const utf16 = startsWith(head, "\xff\xfe") ? "utf-16le" : startsWith(head, "\xfe\xff") && "utf-16be";
  if (utf16) throw errorAt({ file }, "invalid-encoding", phrase`the file is UTF-16. Pass ${option("encoding", utf16)}`);
  if (head.subarray(0, 64).includes(0)) {
    const reason = phrase`the file has zero bytes at its start, so it is not UTF-8 text, nor a binary format that is read here. If it is UTF-16, pass ${option("encoding", "utf-16le")}`;
    throw errorAt({ file }, "invalid-encoding", reason);
  }
  if (!startsWith(head, "\xef\xbb\xbf")) return stream;
  const reader = new ByteReader(stream.chunks);
  await reader.take(3);
  return withHead(reader.rest(new Uint8Array()));
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    return check.fail("encoding", encoding, "an encoding, such as utf-8, utf-16le, windows-1252, shift_jis or gb18030");
  }
}

async function* transcode(chunks: Chunks, decoder: TextDecoder): Chunks {
  const encoder = new TextEncoder();
  for await (const chunk of chunks) yield encoder.encode(decoder.decode(chunk, { stream: true }));
  yield encoder.encode(decoder.decode());
}

// gzip where Node's zlib is not at hand. The libraries that decode it pass over its checksum.
import { type Chunks, joinBytes, viewOf } from "./byte-stream.js";
import { CHECKSUM_FAILS } from "./frames.js";

/** A little compressed data can be a lot of text, so the decoder gets this much at a time. */
const FEED_BYTES = 4096;
/** A member ends in the CRC-32 and the length of its content. */
const TRAILER_BYTES = 8;
/** How far back the last member's trailer may lie, once the next one's header is read. */
const KEPT_BYTES = 2 ** 17;

export type Crc32 = (bytes: Uint8Array, before?: number) => number;

export async function loadCrc32(): Promise<Crc32> {
  return (await import("crc-32")).default.buf;
}

/** A browser's own `DecompressionStream` refuses a file of several members, such as we write. */
export async function* gunzip(chunks: Chunks): Chunks {
  const [{ Gunzip }, crc32] = await Promise.all([import("fflate"), loadCrc32()]);
  const decoded: Uint8Array[] = [];
  let recent: Uint8Array = new Uint8Array();
  let [storedBytes, crc] = [0, 0];
  function endMember(offset: number): void {
    if (viewOf(recent).getInt32(recent.length - (storedBytes - offset) - TRAILER_BYTES, true) !== crc) {
      throw new Error(CHECKSUM_FAILS);
    }
    crc = 0;
  }
  const decoder = new Gunzip((bytes) => {
    crc = crc32(bytes, crc);
    decoded.push(bytes);
  });
  decoder.onmember = endMember;
  for await (const chunk of chunks) {
    recent = joinBytes([recent.subarray(-KEPT_BYTES), chunk]);
    storedBytes += chunk.length;
    for (let at = 0; at < chunk.length; at += FEED_BYTES) {
      decoder.push(chunk.subarray(at, at + FEED_BYTES));
      yield* decoded.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  endMember(storedBytes);
  yield* decoded;
}

/** For a buffer that has been decoded already. One of several members is passed, since their ends are not known. */
export function checkGzipMember(stored: Uint8Array, content: Uint8Array, crc32: Crc32): void {
  const trailer = viewOf(stored.subarray(-TRAILER_BYTES));
  const isOneMember = trailer.getUint32(4, true) === content.length;
  if (isOneMember && trailer.getInt32(0, true) !== crc32(content)) throw new Error(CHECKSUM_FAILS);
}

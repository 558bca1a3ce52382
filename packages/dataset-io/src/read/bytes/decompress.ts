// Compression is told by a file's first bytes, whatever its name, and is undone as the bytes stream through.
import { phrase } from "@x/contracts";
import { errorAt, reasonOf } from "../../dataset-error.js";
import { type ByteStream, type Chunks, type Source, startsWith, withHead } from "./byte-stream.js";
import { decodeStream, loadLz4, loadZstd } from "./frames.js";

/** The same stream if it is not compressed. */
export async function decompress(stored: ByteStream, source: Source): Promise<ByteStream> {
  const { head, chunks } = stored;
  // pzstd starts with a frame that decoders skip.
  const isZstd = startsWith(head, "\x28\xb5\x2f\xfd") || startsWith(head, "\x50\x2a\x4d\x18");
  if (startsWith(head, "\x1f\x8b")) return withHead(namingDamage(source.gunzip(chunks), source.name, "gzip"));
  if (isZstd) return withHead(namingDamage(decodeStream(loadZstd(), chunks), source.name, "zstd"));
  if (startsWith(head, "\x04\x22\x4d\x18"))
    return withHead(namingDamage(decodeStream(loadLz4(), chunks), source.name, "LZ4"));
  return stored;
}

async function* namingDamage(chunks: Chunks, file: string, codec: string): Chunks {
  try {
    yield* chunks;
  } catch (cause) {
    const reason = phrase`the ${codec} data cannot be read: ${reasonOf(cause)}. Is the file cut off or damaged?`;
    throw errorAt({ file }, "read-failed", reason, cause);
  }
}

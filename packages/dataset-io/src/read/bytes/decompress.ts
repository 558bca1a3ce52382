// Compression is told by a file's first bytes, whatever its name, and is undone as the bytes stream through.
import { phrase } from "@x/contracts";
import { errorAt, reasonOf } from "../../dataset-error.js";
import { ByteReader, type ByteStream, type Chunks, type Source, startsWith, withHead } from "./byte-stream.js";

/** A little compressed data can be a lot of text, so a decoder gets this much at a time. */
const FEED_BYTES = 4096;

/** The same stream if it is not compressed. */
export async function decompress(stored: ByteStream, source: Source): Promise<ByteStream> {
  const { head, chunks } = stored;
  // pzstd starts with a frame that decoders skip.
  const isZstd = startsWith(head, "\x28\xb5\x2f\xfd") || startsWith(head, "\x50\x2a\x4d\x18");
  if (startsWith(head, "\x1f\x8b")) return withHead(namingDamage(source.gunzip(chunks), source.name, "gzip"));
  if (isZstd) return withHead(namingDamage(unzstd(chunks), source.name, "zstd"));
  if (startsWith(head, "\x04\x22\x4d\x18")) return withHead(namingDamage(unlz4(chunks), source.name, "LZ4"));
  return stored;
}

async function* namingDamage(chunks: Chunks, file: string, codec: string): Chunks {
  try {
    yield* chunks;
  } catch (cause) {
    const reason = phrase`the ${codec} data cannot be read: ${reasonOf(cause)}. Is the file cut off?`;
    throw errorAt({ file }, "read-failed", reason, cause);
  }
}

/** The decoders of fflate and fzstd, which call back with each piece that they make. */
type PushDecoder = new (onData: (bytes: Uint8Array) => void) => { push(chunk: Uint8Array, isLast?: boolean): unknown };

export async function* decodeWith(Decoder: PushDecoder, chunks: Chunks): Chunks {
  const decoded: Uint8Array[] = [];
  const decoder = new Decoder((bytes) => decoded.push(bytes));
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += FEED_BYTES) {
      decoder.push(chunk.subarray(at, at + FEED_BYTES));
      yield* decoded.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* decoded;
}

async function* unzstd(chunks: Chunks): Chunks {
  yield* decodeWith((await import("fzstd")).Decompress, chunks);
}

const LZ4_MAGIC = 0x184d2204;
const LZ4_FLAGS = { blockChecksums: 0x10, contentSize: 0x08, contentChecksum: 0x04 };
const LZ4_STORED_BLOCK = 2 ** 31;
/** A block may copy from this far back, in earlier blocks too. */
const LZ4_WINDOW = 64 * 1024;

/** The library takes only whole files, so the frames are walked here, and it gets one block at a time. */
async function* unlz4(chunks: Chunks): Chunks {
  const { default: lz4 } = await import("lz4js");
  const reader = new ByteReader(chunks);
  while (!(await reader.isAtEnd())) {
    if ((await reader.takeUint32()) !== LZ4_MAGIC) throw new Error("other data follows a frame");
    const [flags, blockSizeCode] = await reader.take(2);
    await reader.take(flags & LZ4_FLAGS.contentSize ? 9 : 1);
    const window = new Uint8Array(LZ4_WINDOW + 2 ** (8 + 2 * ((blockSizeCode >> 4) & 7)));
    for (let size = await reader.takeUint32(); size > 0; size = await reader.takeUint32()) {
      const block = await reader.take(size % LZ4_STORED_BLOCK);
      let end = LZ4_WINDOW + block.length;
      if (size >= LZ4_STORED_BLOCK) window.set(block, LZ4_WINDOW);
      else end = lz4.decompressBlock(block, window, 0, block.length, LZ4_WINDOW);
      if (end > window.length) throw new Error("a block is larger than its frame allows");
      yield window.slice(LZ4_WINDOW, end);
      window.copyWithin(0, end - LZ4_WINDOW, end);
      if (flags & LZ4_FLAGS.blockChecksums) await reader.take(4);
    }
    if (flags & LZ4_FLAGS.contentChecksum) await reader.take(4);
  }
}

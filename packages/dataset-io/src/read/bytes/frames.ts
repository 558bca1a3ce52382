// LZ4 and zstd frames. Their libraries undo the compression but check nothing, and LZ4's misreads a frame whose blocks
// have checksums. So the frames are walked here, and a library gets one block at a time.
//
// A walk is a generator, so that one piece of code serves both a stream and a buffer that must be decoded at once.
import type { XXHashAPI } from "xxhash-wasm";
import { ByteReader, type Chunks, joinBytes, viewOf } from "./byte-stream.js";

/** It yields a number to ask for so many stored bytes, and bytes to hand them out. */
type Walk = Generator<number | Uint8Array, void, Uint8Array>;

/** Starts a walk through one frame, of which the magic number has been read. */
export type FrameWalker = (magic: number) => Walk;

export const CHECKSUM_FAILS = "it does not match its checksum";

const uint32 = (bytes: Uint8Array): number => viewOf(bytes).getUint32(0, true);

let hashes: Promise<XXHashAPI> | undefined;

function loadHashes(): Promise<XXHashAPI> {
  hashes ??= import("xxhash-wasm").then(({ default: load }) => load());
  return hashes;
}

const LZ4_MAGIC = 0x184d2204;
const LZ4_FLAGS = { blockChecksums: 0x10, contentSize: 0x08, contentChecksum: 0x04 };
const LZ4_STORED_BLOCK = 2 ** 31;
/** A block may copy from this far back, in earlier blocks too. */
const LZ4_WINDOW = 64 * 1024;

export async function loadLz4(): Promise<FrameWalker> {
  const [{ default: lz4 }, { h32Raw, create32 }] = await Promise.all([import("lz4js"), loadHashes()]);
  return function* (magic: number): Walk {
    if (magic !== LZ4_MAGIC) throw new Error("other data follows a frame");
    const [flags, blockSizeCode] = yield 2;
    const header = Uint8Array.of(flags, blockSizeCode, ...(yield flags & LZ4_FLAGS.contentSize ? 9 : 1));
    if (((h32Raw(header.subarray(0, -1)) >>> 8) & 0xff) !== header.at(-1)) throw new Error(CHECKSUM_FAILS);
    const content = flags & LZ4_FLAGS.contentChecksum ? create32() : undefined;
    const window = new Uint8Array(LZ4_WINDOW + 2 ** (8 + 2 * ((blockSizeCode >> 4) & 7)));
    for (let size = uint32(yield 4); size > 0; size = uint32(yield 4)) {
      const block = yield size % LZ4_STORED_BLOCK;
      if (flags & LZ4_FLAGS.blockChecksums && uint32(yield 4) !== h32Raw(block) >>> 0) throw new Error(CHECKSUM_FAILS);
      let end = LZ4_WINDOW + block.length;
      if (size < LZ4_STORED_BLOCK) end = lz4.decompressBlock(block, window, 0, block.length, LZ4_WINDOW);
      if (!(end <= window.length)) throw new Error("a block is larger than its frame allows");
      if (size >= LZ4_STORED_BLOCK) window.set(block, LZ4_WINDOW);
      const decoded = window.slice(LZ4_WINDOW, end);
      content?.update(decoded);
      yield decoded;
      window.copyWithin(0, end - LZ4_WINDOW, end);
    }
    if (content && uint32(yield 4) !== content.digest() >>> 0) throw new Error(CHECKSUM_FAILS);
  };
}

const ZSTD_MAGIC = 0xfd2fb528;
const ZSTD_FLAGS = { singleSegment: 0x20, checksum: 0x04 };
const ZSTD_REPEATED_BYTE = 1;

export async function loadZstd(): Promise<FrameWalker> {
  const [{ Decompress }, { create64 }] = await Promise.all([import("fzstd"), loadHashes()]);
  return function* (magic: number): Walk {
    if (magic !== ZSTD_MAGIC) throw new Error("other data follows a frame");
    const [flags] = yield 1;
    const sizeBytes = flags >> 6 > 0 ? 2 ** (flags >> 6) : Number((flags & ZSTD_FLAGS.singleSegment) !== 0);
    const header = yield (flags & ZSTD_FLAGS.singleSegment ? 0 : 1) + [0, 1, 2, 4][flags & 3] + sizeBytes;
    const content = flags & ZSTD_FLAGS.checksum ? create64() : undefined;
    const decoded: Uint8Array[] = [];
    const decoder = new Decompress((bytes) => decoded.push(bytes));
    // The library is told of no checksum, so that its frame ends with the last block.
    let lead: Uint8Array = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, flags & ~ZSTD_FLAGS.checksum, ...header);
    for (let isLast = false; !isLast; lead = new Uint8Array()) {
      const blockHeader = yield 3;
      const bits = blockHeader[0] | (blockHeader[1] << 8) | (blockHeader[2] << 16);
      isLast = (bits & 1) === 1;
      const block = yield ((bits >> 1) & 3) === ZSTD_REPEATED_BYTE ? 1 : bits >> 3;
      decoder.push(joinBytes([lead, blockHeader, block]), isLast);
      for (const bytes of decoded.splice(0)) {
        content?.update(bytes);
        yield bytes;
      }
    }
    if (content && uint32(yield 4) !== Number(BigInt.asUintN(32, content.digest()))) throw new Error(CHECKSUM_FAILS);
  };
}

/** Both formats allow frames that decoders skip, such as the one with which pzstd starts. */
function* walkFrame(walker: FrameWalker): Walk {
  const magic = uint32(yield 4);
  if (magic >>> 4 === 0x184d2a5) yield uint32(yield 4);
  else yield* walker(magic);
}

export async function* decodeStream(loading: Promise<FrameWalker>, chunks: Chunks): Chunks {
  const [walker, reader] = [await loading, new ByteReader(chunks)];
  while (!(await reader.isAtEnd())) {
    const walk = walkFrame(walker);
    for (let step = walk.next(); !step.done; ) {
      if (typeof step.value !== "number") yield step.value;
      step = walk.next(typeof step.value === "number" ? await reader.take(step.value) : step.value);
    }
  }
}

export function decodeBuffer(walker: FrameWalker, stored: Uint8Array, length: number): Uint8Array {
  const parts: Uint8Array[] = [];
  let [at, size] = [0, 0];
  while (at < stored.length && size < length) {
    const walk = walkFrame(walker);
    for (let step = walk.next(); !step.done && size <= length; ) {
      const start = at;
      if (typeof step.value === "number") at += step.value;
      else size += parts[parts.push(step.value) - 1].length;
      if (at > stored.length) throw new Error("the data ends too early");
      step = walk.next(stored.subarray(start, at));
    }
  }
  if (size !== length) throw new Error("compressed data does not have the size that it states");
  // A copy is aligned for any typed array.
  return joinBytes([new Uint8Array(), ...parts]);
}

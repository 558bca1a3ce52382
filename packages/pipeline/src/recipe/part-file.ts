// A kept part: the samples of a stretch of one input file, under the key of `part-key.ts`. On disk:
//
//   samples │ shingles │ index │ the index's size (4 bytes) │ SHA-1 of its name and all that (20 bytes)
//
// Rows are chosen from the indexes alone, which are small. A sample is read only when it is written out.
import { createHash, type Hash } from "node:crypto";
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Notice, phrase } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import { PipelineError } from "../pipeline-error.js";
import type { Tally } from "../run/report.js";

/** It is in every part's name, so a release never reads a part of another version: it makes the part again. */
export const PART_VERSION = 4;

const CHECKSUM_BYTES = 20;
const SIZE_BYTES = 4;
const TAIL_BYTES = SIZE_BYTES + CHECKSUM_BYTES;
/** Well under the 256 open files that some systems allow. */
const MAX_OPEN_PARTS = 128;

/** A picture's file as it was when its row was read. The path is relative to the output. */
export interface PictureStamp {
  readonly path: string;
  readonly hash: string;
}

/** All that a part says beside its rows. */
export interface PartNotes {
  readonly tally: Tally;
  /** The rows that gave nothing. */
  readonly leftOut: readonly { readonly row: number; readonly reason: Notice }[];
  readonly pictures: readonly PictureStamp[];
}

/** Some rows of the input that gave samples, column by column. */
export interface RowColumns {
  // One for each row.
  readonly rows: Float64Array;
  readonly kinds: Uint8Array;
  readonly sampleCounts: Int32Array;
  /** -1 for none. */
  readonly overlaps: Int32Array;
  readonly shingleBytes: Int32Array;
  readonly signatures: Uint8Array;
  readonly promptKeys: Float64Array;
  /** NaN for none. */
  readonly groups: Float64Array;
  readonly scores: Float64Array;
  readonly records: Float64Array;
  // One for each sample.
  readonly sampleBytes: Int32Array;
  readonly fingerprints: Int32Array;
  readonly tokens: Int32Array;
  readonly trained: Int32Array;
}

export type PartIndex = RowColumns & PartNotes;

/** The rows of one batch, as they go into a part. */
export interface PartPiece {
  readonly columns: RowColumns;
  /** End to end, each as `stored-samples.ts` has it. */
  readonly samples: Int32Array;
  readonly shingles: Int32Array;
}

/** The columns of some rows that follow one another. There must be at least one set of them. */
export function joinColumns(sets: readonly RowColumns[]): RowColumns {
  if (sets.length === 1) return sets[0];
  const joined = Object.entries(sets[0]).map(([name, { constructor: Kind }]) => {
    const arrays = sets.map((columns) => columns[name as keyof RowColumns]);
    return [name, joinArrays(Kind, arrays)];
  });
  return Object.fromEntries(joined);
}

export function writePart(path: string, pieces: readonly PartPiece[], notes: PartNotes): void {
  const index: PartIndex = { ...notes, ...joinColumns(pieces.map(({ columns }) => columns)) };
  const indexBytes = serialize(index);
  const numbers = [...pieces.map(({ samples }) => samples), ...pieces.map(({ shingles }) => shingles)];
  const indexSize = Buffer.alloc(SIZE_BYTES);
  indexSize.writeUInt32LE(indexBytes.length);
  const content = [
    ...numbers.map((each) => new Uint8Array(each.buffer, each.byteOffset, each.byteLength)),
    indexBytes,
    indexSize,
  ];
  const checksum = content.reduce((hash, bytes) => hash.update(bytes), startChecksum(path)).digest();
  // A write for each piece would slow a small part, and joining them a large one.
  const all = [...content, checksum];
  writeWholeFile(path, pieces.length === 1 ? Buffer.concat(all) : all, { sync: false });
}

function startChecksum(path: string): Hash {
  return createHash("sha1").update(basename(path));
}

/** Parts are checked through this one buffer, since a new one for each would soon start the garbage collector. */
let scratch: Buffer | undefined;

/** The index of a part that is as it was written. A damaged one would give wrong tokens without a word. */
export function readCheckedIndex(path: string): PartIndex | undefined {
  const reader = new PartReader();
  try {
    const size = reader.sizeOf(path);
    if (size < TAIL_BYTES) return undefined;
    const hash = startChecksum(path);
    scratch ??= Buffer.allocUnsafeSlow(2 ** 18);
    for (let at = 0; at < size - CHECKSUM_BYTES; at += scratch.length) {
      const length = Math.min(scratch.length, size - CHECKSUM_BYTES - at);
      reader.readInto(scratch, 0, path, at, length);
      hash.update(scratch.subarray(0, length));
    }
    const tail = reader.read(path, size - TAIL_BYTES, TAIL_BYTES);
    if (!hash.digest().equals(tail.subarray(SIZE_BYTES))) return undefined;
    return deserialize(reader.read(path, size - TAIL_BYTES - tail.readUInt32LE(), tail.readUInt32LE()));
  } finally {
    reader.close();
  }
}

export function lostPart(path: string): PipelineError {
  return new PipelineError(
    "part-lost",
    phrase`${path} was removed or changed during the run. Run again to make it anew`,
  );
}

/** Reads parts in any order, and keeps the last ones open. */
export class PartReader {
  private readonly descriptors = new Map<string, number>();

  read(path: string, start: number, length: number): Buffer<ArrayBuffer> {
    // Unlike a slice of Node's pool, this is aligned for any typed array.
    const bytes = Buffer.allocUnsafeSlow(length);
    this.readInto(bytes, 0, path, start, length);
    return bytes;
  }

  readInto(bytes: Uint8Array, offset: number, path: string, start: number, length: number): void {
    if (readSync(this.open(path), bytes, offset, length, start) < length) throw lostPart(path);
  }

  sizeOf(path: string): number {
    return fstatSync(this.open(path)).size;
  }

  close(): void {
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
    this.descriptors.clear();
  }

  private open(path: string): number {
    const known = this.descriptors.get(path);
    if (known !== undefined) return known;
    if (this.descriptors.size === MAX_OPEN_PARTS) {
      const [[oldest, descriptor]] = this.descriptors;
      closeSync(descriptor);
      this.descriptors.delete(oldest);
    }
    try {
      return this.descriptors.set(path, openSync(path, "r")).get(path) as number;
    } catch (error) {
      throw existsSync(path) ? error : lostPart(path);
    }
  }
}

type NumberArray = Uint8Array | Int32Array | Float64Array;

export function joinArrays<Kind extends NumberArray>(Kind: new (length: number) => Kind, arrays: Kind[]): Kind {
  const joined = new Kind(arrays.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const array of arrays) {
    joined.set(array, at);
    at += array.length;
  }
  return joined;
}

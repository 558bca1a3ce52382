// A kept part: the samples of a stretch of one input file, under the key of `part-key.ts`. On disk:
//
//   samples │ shingles │ index │ the index's size (4 bytes) │ SHA-1 of its name and all that (20 bytes)
//
// Rows are chosen from the indexes alone, which are small. A sample is read only when it is written out.
import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { basename } from "node:path";
import { deserialize, serialize } from "node:v8";
import { type Notice, phrase } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import { PipelineError } from "../pipeline-error.js";
import type { Tally } from "../run/report.js";

/** It is in every part's name, so a release never reads a part of another version: it makes the part again. */
export const PART_VERSION = 4;

const CHECKSUM_BYTES = 20;
const TAIL_BYTES = 4 + CHECKSUM_BYTES;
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
  const content = Buffer.concat([
    ...numbers.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength)),
    indexBytes,
    Buffer.alloc(TAIL_BYTES),
  ]);
  content.writeUInt32LE(indexBytes.length, content.length - TAIL_BYTES);
  checksumOf(path, content).copy(content, content.length - CHECKSUM_BYTES);
  writeWholeFile(path, content, { sync: false });
}

function checksumOf(path: string, content: Buffer): Buffer {
  return createHash("sha1").update(basename(path)).update(content.subarray(0, -CHECKSUM_BYTES)).digest();
}

/** The index of a part that is as it was written. A damaged one would give wrong tokens without a word. */
export function readCheckedIndex(path: string): PartIndex | undefined {
  const content = readFileSync(path);
  if (!checksumOf(path, content).equals(content.subarray(-CHECKSUM_BYTES))) return undefined;
  const end = content.length - TAIL_BYTES;
  // The copy lets the samples' bytes be freed, since the index's arrays are views of what it is read from.
  return deserialize(Buffer.from(content.subarray(end - content.readUInt32LE(end), end)));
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

// A kept part: what a stretch of one input file gave. Its name has a hash of all that went into it, so a part that exists
// is right. On disk:
//
//   samples │ shingles │ index │ the index's size (4 bytes) │ SHA-1 of all that (20 bytes)
//
// Rows are chosen from the indexes alone, which are small. A sample is read only when it is written out.
import { createHash } from "node:crypto";
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { IGNORED_LABEL, type Notice } from "@x/contracts";
import { type Row, writeWholeFile } from "@x/dataset-io";
import type { Tally } from "../run/report.js";
import { ones } from "../setup/labels.js";

/** It is in every part's name, so a release never reads a part of another version: it makes the part again. */
export const PART_VERSION = 1;

const CHECKSUM_BYTES = 20;
const TAIL_BYTES = 4 + CHECKSUM_BYTES;
/** Well under the 256 open files that some systems allow. */
const MAX_OPEN_PARTS = 128;

/** A picture's file as it was when its size was read. The path is relative to the output. */
export interface PictureStamp {
  readonly path: string;
  readonly size: number;
  readonly mtimeMs: number;
}

/** What one row of the input gave. */
export interface PartRow {
  readonly row: number;
  /** An index of `KINDS`. */
  readonly kind: number;
  readonly samples: readonly { bytes: Uint8Array; fingerprint: Int32Array; tokens: number; trained: number }[];
  /** The evaluation question that it overlaps. */
  readonly overlap?: number;
  readonly shingles?: Int32Array;
  readonly signature?: Uint8Array;
  readonly pictures: readonly PictureStamp[];
}

/** All that a part says beside its rows. */
export interface PartNotes {
  readonly tally: Tally;
  /** The rows that gave nothing. */
  readonly leftOut: readonly { readonly row: number; readonly reason: Notice }[];
  /** The way from the output to the input's folder, on which the paths of pictures depend. */
  readonly inputFolder: string;
}

/** A part's rows, column by column. */
export interface PartIndex extends PartNotes {
  readonly pictures: readonly PictureStamp[];
  // One for each row.
  readonly rows: Float64Array;
  readonly kinds: Uint8Array;
  readonly sampleCounts: Int32Array;
  /** -1 for none. */
  readonly overlaps: Int32Array;
  readonly shingleBytes: Int32Array;
  readonly signatures: Uint8Array;
  // One for each sample.
  readonly sampleBytes: Int32Array;
  readonly fingerprints: Int32Array;
  readonly tokens: Int32Array;
  readonly trained: Int32Array;
}

export function writePart(path: string, rows: readonly PartRow[], notes: PartNotes): void {
  const samples = rows.flatMap((row) => row.samples);
  const index: PartIndex = {
    ...notes,
    pictures: rows.flatMap(({ pictures }) => pictures),
    rows: new Float64Array(rows.map(({ row }) => row)),
    kinds: new Uint8Array(rows.map(({ kind }) => kind)),
    sampleCounts: new Int32Array(rows.map((row) => row.samples.length)),
    overlaps: new Int32Array(rows.map(({ overlap = -1 }) => overlap)),
    shingleBytes: new Int32Array(rows.map(({ shingles }) => shingles?.byteLength ?? 0)),
    signatures: Buffer.concat(rows.flatMap(({ signature }) => (signature ? [signature] : []))),
    sampleBytes: new Int32Array(samples.map(({ bytes }) => bytes.length)),
    fingerprints: joinArrays(
      Int32Array,
      samples.map(({ fingerprint }) => fingerprint),
    ),
    tokens: new Int32Array(samples.map(({ tokens }) => tokens)),
    trained: new Int32Array(samples.map(({ trained }) => trained)),
  };
  const indexBytes = serialize(index);
  const content = Buffer.concat([
    ...samples.map(({ bytes }) => bytes),
    ...rows.flatMap(({ shingles: each }) => (each ? [Buffer.from(each.buffer, each.byteOffset, each.byteLength)] : [])),
    indexBytes,
    Buffer.alloc(TAIL_BYTES),
  ]);
  content.writeUInt32LE(indexBytes.length, content.length - TAIL_BYTES);
  checksumOf(content).copy(content, content.length - CHECKSUM_BYTES);
  writeWholeFile(path, content);
}

function checksumOf(content: Buffer): Buffer {
  return createHash("sha1").update(content.subarray(0, -CHECKSUM_BYTES)).digest();
}

/** Whether a part is as it was written. A damaged one would give wrong tokens without a word. */
export function isIntact(path: string): boolean {
  const content = readFileSync(path);
  return checksumOf(content).equals(content.subarray(-CHECKSUM_BYTES));
}

/** Reads parts in any order, and keeps the last ones open. */
export class PartReader {
  private readonly descriptors = new Map<string, number>();

  read(path: string, start: number, length: number): Buffer<ArrayBuffer> {
    // Unlike a slice of Node's pool, this is aligned for any typed array.
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readSync(this.open(path), bytes, 0, length, start) < length) throw new Error(`${path} changed while in use`);
    return bytes;
  }

  readIndex(path: string): PartIndex {
    const end = fstatSync(this.open(path)).size - TAIL_BYTES;
    const length = this.read(path, end, 4).readUInt32LE();
    return deserialize(this.read(path, end - length, length));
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
    return this.descriptors.set(path, openSync(path, "r")).get(path) as number;
  }
}

/**
 * A sample as bytes. Its labels are kept as the places where training starts and stops, and its attention mask, which is
 * all ones, not at all. That more than halves a part: `[-100, -100, 7, 8, -100]` is kept as `[2, 4]`.
 */
export function storeSample(sample: Row): Uint8Array {
  const labels = sample.labels as Int32Array | undefined;
  if (!labels) return serialize(sample);
  const edges: number[] = [];
  for (let at = 0; at < labels.length; at++) {
    if ((labels[at] !== IGNORED_LABEL) !== (edges.length % 2 === 1)) edges.push(at);
  }
  return serialize({ ...sample, attention_mask: null, labels: edges });
}

export function restoreSample(bytes: Uint8Array): Row {
  const sample = deserialize(bytes);
  const { input_ids: ids, labels: edges } = sample as { input_ids: Int32Array; labels?: number[] };
  if (!edges) return sample;
  const labels = ids.slice();
  for (let at = 0; at <= edges.length; at += 2) labels.fill(IGNORED_LABEL, edges[at - 1] ?? 0, edges[at]);
  return Object.assign(sample, { attention_mask: ones(ids.length), labels });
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

// A kept part: the samples of a stretch of one input file, under the key of `part-key.ts`. On disk:
//
//   samples │ shingles │ index │ the index's size (4 bytes) │ SHA-1 of its name and all that (20 bytes)
//
// Rows are chosen from the indexes alone, which are small. A sample is read only when it is written out.
import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { basename } from "node:path";
import { deserialize, serialize } from "node:v8";
import { IGNORED_LABEL, type Notice, phrase } from "@x/contracts";
import { writeWholeFile } from "@x/dataset-io";
import type { Sample } from "../chat/sample.js";
import { PipelineError } from "../pipeline-error.js";
import type { Tally } from "../run/report.js";

/** It is in every part's name, so a release never reads a part of another version: it makes the part again. */
export const PART_VERSION = 4;

const HEADER_NUMBERS = 2;
export const NO_IDS: Int32Array = new Int32Array(0);
const CHECKSUM_BYTES = 20;
const TAIL_BYTES = 4 + CHECKSUM_BYTES;
/** Well under the 256 open files that some systems allow. */
const MAX_OPEN_PARTS = 128;

/** A picture's file as it was when its row was read. The path is relative to the output. */
export interface PictureStamp {
  readonly path: string;
  readonly hash: string;
}

/** What one row of the input gave. */
export type PartRow = {
  readonly row: number;
  /** An index of `KINDS`. */
  readonly kind: number;
  readonly samples: readonly { bytes: Uint8Array; fingerprint: Int32Array; tokens: number; trained: number }[];
  /** The evaluation question that it overlaps. */
  readonly overlap?: number;
  readonly shingles?: Int32Array;
  readonly signature?: Uint8Array;
  readonly promptKeys?: Float64Array;
  /** Stands for the value of the recipe's `group` column. */
  readonly group?: number;
  /** The value of the recipe's `best` column. */
  readonly score?: number;
  /** For a row of an agent's log: the record that it came from, which may have given others too. */
  readonly record?: number;
};

/** All that a part says beside its rows. */
export interface PartNotes {
  readonly tally: Tally;
  /** The rows that gave nothing. */
  readonly leftOut: readonly { readonly row: number; readonly reason: Notice }[];
  readonly pictures: readonly PictureStamp[];
}

/** A part's rows, column by column. */
export interface PartIndex extends PartNotes {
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

export function writePart(path: string, rows: readonly PartRow[], notes: PartNotes): void {
  const samples = rows.flatMap((row) => row.samples);
  const index: PartIndex = {
    ...notes,
    rows: new Float64Array(rows.map(({ row }) => row)),
    kinds: new Uint8Array(rows.map(({ kind }) => kind)),
    sampleCounts: new Int32Array(rows.map((row) => row.samples.length)),
    overlaps: new Int32Array(rows.map(({ overlap = -1 }) => overlap)),
    shingleBytes: new Int32Array(rows.map(({ shingles }) => shingles?.byteLength ?? 0)),
    signatures: Buffer.concat(rows.flatMap(({ signature }) => (signature ? [signature] : []))),
    promptKeys: joinArrays<Float64Array>(
      Float64Array,
      rows.flatMap(({ promptKeys }) => (promptKeys ? [promptKeys] : [])),
    ),
    groups: new Float64Array(rows.map(({ group = Number.NaN }) => group)),
    scores: new Float64Array(rows.map(({ score = Number.NaN }) => score)),
    records: new Float64Array(rows.map(({ row, record = row }) => record)),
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
  checksumOf(path, content).copy(content, content.length - CHECKSUM_BYTES);
  writeWholeFile(path, content);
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
    this.readInto(bytes, path, start);
    return bytes;
  }

  readInto(bytes: Uint8Array, path: string, start: number): void {
    if (readSync(this.open(path), bytes, 0, bytes.length, start) < bytes.length) throw lostPart(path);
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
    if (!existsSync(path)) throw lostPart(path);
    return this.descriptors.set(path, openSync(path, "r")).get(path) as number;
  }
}

/**
 * A sample as 32-bit numbers, and then the rest of it, if there is any, as V8 serializes them:
 *
 *   number of ids │ number of edges │ ids │ edges │ the rest
 *
 * Edges are the places where training starts and stops: the labels `[-100, -100, 7, 8, -100]` have the edges `[2, 4]`.
 * That takes under half the bytes of serializing it all, and less
 * time.
 */
export function storeSample(sample: Sample): Uint8Array {
  const { ids, labels } = sample.kind === "sft" ? sample : { ids: NO_IDS, labels: NO_IDS };
  const edges: number[] = [];
  for (let at = 0, isTrained = false; at < labels.length; at++) {
    if ((labels[at] !== IGNORED_LABEL) === isTrained) continue;
    isTrained = !isTrained;
    edges.push(at);
  }
  const { images, kept } = sample;
  const rest = sample.kind === "sft" ? (images || kept) && { images, kept } : sample;
  const tail = rest && serialize(rest);
  const count = HEADER_NUMBERS + ids.length + edges.length;
  // Whole words, so that samples which are read end to end stay aligned.
  const bytes = Buffer.allocUnsafe(4 * (count + Math.ceil((tail?.length ?? 0) / 4)));
  const numbers = new Int32Array(bytes.buffer, bytes.byteOffset, count);
  [numbers[0], numbers[1]] = [ids.length, edges.length];
  numbers.set(ids, HEADER_NUMBERS);
  numbers.set(edges, HEADER_NUMBERS + ids.length);
  tail?.copy(bytes.fill(0, 4 * count), 4 * count);
  return bytes;
}

/** Where a sample's bytes are. */
export interface SampleLocation {
  readonly path: string;
  readonly start: number;
  readonly length: number;
}

/** All the samples share two buffers, since allocating a typed array takes longer than reading one. */
export function readSamples(reader: PartReader, locations: readonly SampleLocation[]): Sample[] {
  const stored = Buffer.allocUnsafeSlow(locations.reduce((sum, { length }) => sum + length, 0));
  const numbers = new Int32Array(stored.buffer);
  const allLabels = new Int32Array(numbers.length);
  let offset = 0;
  return locations.map(({ path, start, length }) => {
    const bytes = stored.subarray(offset, offset + length);
    reader.readInto(bytes, path, start);
    const first = offset / 4 + HEADER_NUMBERS;
    const [idCount, edgeCount] = [numbers[first - 2], numbers[first - 1]];
    offset += length;
    const tail = bytes.subarray(4 * (HEADER_NUMBERS + idCount + edgeCount));
    const rest: Partial<Sample> | undefined = tail.length > 0 ? deserialize(tail) : undefined;
    if (rest?.kind) return rest as Sample;

    const ids = numbers.subarray(first, first + idCount);
    const labels = allLabels.subarray(first, first + idCount);
    labels.set(ids);
    const edges = numbers.subarray(first + idCount, first + idCount + edgeCount);
    for (let at = 0; at <= edgeCount; at += 2) labels.fill(IGNORED_LABEL, at > 0 ? edges[at - 1] : 0, edges[at]);
    return { kind: "sft", ids, labels, images: rest?.images, kept: rest?.kept };
  });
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

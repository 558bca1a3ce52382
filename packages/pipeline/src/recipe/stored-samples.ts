// A sample in a part is 32-bit numbers, and then the rest of it, if there is any, as V8 serializes it:
//
//   number of ids │ number of edges │ ids │ edges │ the rest
//
// Edges are the places where training starts and stops: the labels `[-100, -100, 7, 8, -100]` have the edges `[2, 4]`.
// That takes under half the bytes of serializing it all, and less time.
import { deserialize, serialize } from "node:v8";
import { IGNORED_LABEL } from "@x/contracts";
import type { Sample } from "../chat/sample.js";
import type { PartReader } from "./part-file.js";

const HEADER_NUMBERS = 2;
export const NO_IDS: Int32Array = new Int32Array(0);

/** Takes numbers, and lists of them, end to end. */
export interface NumberSink {
  push(number: number): void;
  add(numbers: Int32Array): void;
}

/** It returns the number of bytes. */
export function storeSample(sample: Sample, sink: NumberSink): number {
  const ids = sample.kind === "sft" ? sample.ids : NO_IDS;
  const edges = sample.kind === "sft" ? edgesOf(sample.labels) : [];
  sink.push(ids.length);
  sink.push(edges.length);
  sink.add(ids);
  for (const edge of edges) sink.push(edge);
  const { images, kept } = sample;
  const rest = sample.kind === "sft" ? (images || kept) && { images, kept } : sample;
  const tail = rest ? asNumbers(serialize(rest)) : NO_IDS;
  sink.add(tail);
  return 4 * (HEADER_NUMBERS + ids.length + edges.length + tail.length);
}

function edgesOf(labels: Int32Array): number[] {
  const edges: number[] = [];
  const { length } = labels;
  for (let at = 0; at < length; ) {
    while (at < length && labels[at] === IGNORED_LABEL) at++;
    if (at < length) edges.push(at);
    while (at < length && labels[at] !== IGNORED_LABEL) at++;
    if (at < length) edges.push(at);
  }
  return edges;
}

function asNumbers(bytes: Uint8Array): Int32Array {
  const numbers = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(numbers.buffer).set(bytes);
  return numbers;
}

/** Where some samples' bytes are. The last three have an entry for each sample. */
export interface SampleLocations {
  readonly parts: readonly { readonly path: string }[];
  readonly partIndexes: readonly number[];
  readonly starts: readonly number[];
  readonly lengths: readonly number[];
}

/** All the samples share two buffers, since allocating a typed array takes longer than reading one. */
export function readSamples(reader: PartReader, locations: SampleLocations): Sample[] {
  const stored = readBytes(reader, locations);
  const numbers = new Int32Array(stored.buffer);
  const allLabels = numbers.slice();
  let end = 0;
  return locations.lengths.map((length) => {
    const first = end / 4 + HEADER_NUMBERS;
    const firstEdge = first + numbers[first - 2];
    const tail = firstEdge + numbers[first - 1];
    end += length;
    const rest: Partial<Sample> | undefined = 4 * tail < end ? deserialize(stored.subarray(4 * tail, end)) : undefined;
    if (rest?.kind) return rest as Sample;

    let trainedTokens = firstEdge - first;
    for (let edge = firstEdge; edge <= tail; edge += 2) {
      const from = edge > firstEdge ? first + numbers[edge - 1] : first;
      const to = edge < tail ? first + numbers[edge] : firstEdge;
      allLabels.fill(IGNORED_LABEL, from, to);
      trainedTokens -= to - from;
    }
    const [ids, labels] = [numbers.subarray(first, firstEdge), allLabels.subarray(first, firstEdge)];
    return { kind: "sft", ids, labels, trainedTokens, images: rest?.images, kept: rest?.kept };
  });
}

/** Samples that are neighbours in their part are read at once. */
function readBytes(reader: PartReader, { parts, partIndexes, starts, lengths }: SampleLocations): Buffer {
  const stored = Buffer.allocUnsafeSlow(lengths.reduce((sum, length) => sum + length, 0));
  for (let at = 0, offset = 0; at < lengths.length; ) {
    const [part, start] = [partIndexes[at], starts[at]];
    let length = 0;
    do length += lengths[at++];
    while (at < lengths.length && partIndexes[at] === part && starts[at] === start + length);
    reader.readInto(stored, offset, parts[part].path, start, length);
    offset += length;
  }
  return stored;
}

import { DatasetError } from "../dataset-error.js";
import type { InputFile } from "./find-inputs.js";

/** Part `index` (from 0) of `count` disjoint parts whose union is the whole input. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

/** The part of a file that a shard reads: rows whose position, from 0 to 1, is at least `from` and under `to`. */
export interface FileShare {
  readonly file: InputFile;
  readonly from: number;
  readonly to: number;
}

/**
 * Lays the files end to end by size and cuts the line into equal parts, so that shards are even and each opens only
 * the files that its part touches. Neighbours compute their common edge alike, so rounding loses no row.
 */
export function shareFiles(files: readonly InputFile[], { index, count }: Shard = { index: 0, count: 1 }): FileShare[] {
  if (!Number.isSafeInteger(index) || !Number.isSafeInteger(count) || index < 0 || index >= count) {
    throw new DatasetError("invalid-option", `there is no shard ${index} of ${count}: shards count from 0`);
  }
  const sizes = files.map(({ bytes }) => bytes || 1);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  let start = 0;
  return files.flatMap((file, at) => {
    const edge = (part: number): number => Math.min(1, Math.max(0, ((total * part) / count - start) / sizes[at]));
    const share = { file, from: edge(index), to: index + 1 === count ? 1 : edge(index + 1) };
    start += sizes[at];
    return share.from < share.to ? [share] : [];
  });
}

/** For a file whose row count is unknown until its end: steps of the golden ratio fill 0 to 1 evenly at any count. */
export function holdsRow({ from, to }: FileShare, row: number): boolean {
  const position = (row * 0.6180339887498949) % 1;
  return position >= from && position < to;
}

/** For a file that states its row count: one run of rows, so that the rest need not be decoded. */
export function rowRange({ from, to }: FileShare, rowCount: number): { start: number; end: number } {
  return { start: Math.round(from * rowCount), end: Math.round(to * rowCount) };
}

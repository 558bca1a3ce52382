import { phrase } from "@x/contracts";
import { DatasetError } from "../dataset-error.js";
import type { Share } from "../read/share.js";
import type { InputFile } from "./find-inputs.js";

/** Part `index` (from 0) of `count` disjoint parts whose union is the whole input. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface FileShare extends Share {
  readonly file: InputFile;
}

/**
 * Lays the files end to end by size and cuts the line into equal parts, so that shards are even and each opens only
 * the files that its part touches. Neighbours compute their common edge alike, so rounding loses no row.
 */
export function shareFiles(files: readonly InputFile[], { index, count }: Shard = { index: 0, count: 1 }): FileShare[] {
  if (!Number.isSafeInteger(index) || !Number.isSafeInteger(count) || index < 0 || index >= count) {
    const reason = phrase`there is no shard ${index} of ${count}: shards count from 0`;
    throw new DatasetError("invalid-option", reason, { option: "shard" });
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

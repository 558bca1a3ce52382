import { DatasetError } from "../dataset-error.js";
import type { InputFile } from "./find-inputs.js";
import type { RawBatch, RawRow } from "./raw-row.js";
import { type FileOptions, readFile } from "./read-file.js";
import { type Shard, shareFiles } from "./shards.js";

/** Options of `readBatches`. */
export interface BatchOptions extends FileOptions {
  readonly shard?: Shard;
  /** The most rows in a batch. Default: 512. */
  readonly batchRows?: number;
}

/** Streams rows without parsing them, in batches that can be sent to other threads. See `createRowParser`. */
export async function* readBatches(files: readonly InputFile[], options: BatchOptions = {}): AsyncGenerator<RawBatch> {
  const { batchRows = 512 } = options;
  if (!(batchRows >= 1)) throw new DatasetError("invalid-option", `batchRows must be at least 1, not ${batchRows}`);
  const shares = shareFiles(files, options.shard);
  const weights = shares.map(({ file, from, to }) => (file.bytes ?? Number.NaN) * (to - from));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  let done = 0;
  for (const [index, share] of shares.entries()) {
    let before = 0;
    for await (const { rows, progress } of readFile(share, options)) {
      for (let start = 0, end = 0; start < rows.length; start = end) {
        end = batchEnd(rows, start, batchRows);
        const ofFile = before + ((progress - before) * end) / rows.length;
        yield {
          file: share.file.path,
          rows: rows.slice(start, end),
          progress: total > 0 ? (done + weights[index] * ofFile) / total : undefined,
        };
      }
      before = progress;
    }
    done += weights[index];
  }
}

const BATCH_BYTES = 512 * 1024;

function batchEnd(rows: readonly RawRow[], start: number, batchRows: number): number {
  let end = start;
  for (let bytes = 0; end < rows.length && end - start < batchRows && bytes < BATCH_BYTES; end++) {
    const { content } = rows[end];
    const parts = "json" in content ? [content.json] : "value" in content ? Object.values(content.value ?? {}) : [];
    for (const part of parts) if (typeof part === "string" || part instanceof Uint8Array) bytes += part.length;
  }
  return end;
}

// Where a batch ends depends on its rows alone, not on how their bytes arrived.
import type { RawContent, RawRow, ReadStep } from "./raw-row.js";

export const BATCH_ROWS = 512;
const BATCH_BYTES = 512 * 1024;

export async function* inBatches(steps: AsyncIterable<ReadStep>, batchRows: number): AsyncGenerator<ReadStep> {
  const batch: RawRow[] = [];
  let bytes = 0;
  let before = 0;
  try {
    for await (const { rows, progress } of steps) {
      for (let at = 0; at < rows.length; at++) {
        const row = rows[at];
        bytes += rawSize(row.content);
        if (batch.push(row) < batchRows && bytes < BATCH_BYTES) continue;
        bytes = 0;
        yield { rows: batch.splice(0), progress: before + ((progress - before) * (at + 1)) / rows.length };
      }
      before = progress;
    }
  } finally {
    // Before a fault in the file too, so that its first error is the one reported.
    if (batch.length > 0) yield { rows: batch, progress: before };
  }
}

/** About the bytes that a raw row holds. */
export function rawSize(content: RawContent): number {
  return "json" in content ? content.json.length : sizeOf(content);
}

function sizeOf(value: unknown): number {
  if (typeof value === "string") return value.length;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== "object" || value === null) return 4;
  if (Array.isArray(value) && typeof value[0] === "number") return 4 * value.length;
  let size = 0;
  for (const item of value instanceof Map ? value.values() : Object.values(value)) size += sizeOf(item);
  return size;
}

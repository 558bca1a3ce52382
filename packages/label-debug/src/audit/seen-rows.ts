import type { Sequence } from "../rows/read-row.js";

const SLOTS = 1 << 22;

/** Later rows are still compared with these, but not with each other. */
export const MAX_REMEMBERED_ROWS: number = (3 * SLOTS) / 4;

/**
 * Finds repeated rows in flat memory. A `Set` of the rows would grow with the dataset, so only a 64-bit hash of each is
 * kept, in an open-addressed table of 32 MB. Among three million rows, two hashes collide in about one run in four million.
 */
export class SeenRows {
  private readonly table = new Int32Array(2 * SLOTS);
  private count = 0;

  /** Adds a row, whose `pictures` tell it from one of the same tokens, and says whether it was there. */
  add(sequences: readonly Sequence[], pictures = ""): boolean {
    let first = 0x243f6a88;
    let second = 0x13198a2e;
    for (const { ids, labels = ids } of sequences) {
      for (let at = 0; at < ids.length; at++) {
        const value = labels[at] < 0 ? ~ids[at] : ids[at];
        first = Math.imul(first ^ value, 0x9e3779b1) ^ (first >>> 15);
        second = Math.imul(second + value, 0x85ebca6b) ^ (second >>> 13);
      }
      first ^= ids.length;
    }
    for (let at = 0; at < pictures.length; at++) {
      second = Math.imul(second + pictures.charCodeAt(at), 0x85ebca6b) ^ (second >>> 13);
    }
    second ||= 1;
    const { table } = this;
    let slot = 2 * (Math.imul(first, 0x9e3779b1) >>> 10);
    for (; table[slot + 1] !== 0; slot = (slot + 2) % table.length) {
      if (table[slot] === first && table[slot + 1] === second) return true;
    }
    if (this.count++ >= MAX_REMEMBERED_ROWS) return false;
    table[slot] = first;
    table[slot + 1] = second;
    return false;
  }
}

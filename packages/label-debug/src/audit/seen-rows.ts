import type { Sequence } from "../rows/sequence.js";
import type { RowPlace } from "./report.js";

const SLOTS = 1 << 22;
/** An entry is the two halves of a row's hash, the row's number and its file's. */
const ENTRY = 4;

/** Later rows are still compared with these, but not with each other. */
export const MAX_REMEMBERED_ROWS: number = (3 * SLOTS) / 4;

/**
 * Finds repeated rows in flat memory. A `Set` of the rows would grow with the dataset, so only a 64-bit hash of each is
 * kept with its place, in 64 MB at most. Among three million rows, two hashes collide in about one run in four million.
 */
export class SeenRows {
  /** An open-addressed table of where each entry starts. The first entry is left empty, so 0 is a free slot. */
  private readonly slots = new Int32Array(SLOTS);
  private readonly entries = new Int32Array(ENTRY * (MAX_REMEMBERED_ROWS + 1));
  private readonly files: (string | undefined)[] = [undefined];
  private count = 0;

  /** Adds a row, whose `pictures` tell it from one of the same tokens, and gives the place of the row that it repeats. */
  add(sequences: readonly Sequence[], place: RowPlace, pictures = ""): RowPlace | undefined {
    let first = 0x243f6a88;
    let second = 0x13198a2e;
    for (const { ids, labels = ids } of sequences) {
      for (let at = 0; at < ids.length; at++) {
        const value = ids[at] ^ Math.imul(labels[at], 0x2545f491);
        first = Math.imul(first ^ value, 0x9e3779b1) ^ (first >>> 15);
        second = Math.imul(second + value + ids[at], 0x85ebca6b) ^ (second >>> 13);
      }
      first ^= ids.length;
    }
    for (let at = 0; at < pictures.length; at++) {
      second = Math.imul(second + pictures.charCodeAt(at), 0x85ebca6b) ^ (second >>> 13);
    }
    const { slots, entries, files } = this;
    let slot = Math.imul(first, 0x9e3779b1) >>> 10;
    for (; slots[slot] !== 0; slot = (slot + 1) % SLOTS) {
      const at = slots[slot];
      if (entries[at] === first && entries[at + 1] === second)
        return { row: entries[at + 2], file: files[entries[at + 3]] };
    }
    if (this.count === MAX_REMEMBERED_ROWS) return undefined;
    if (place.file !== files.at(-1)) files.push(place.file);
    slots[slot] = ENTRY * ++this.count;
    entries.set([first, second, place.row, files.length - 1], slots[slot]);
    return undefined;
  }
}

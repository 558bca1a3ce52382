// Parquet's DELTA_BINARY_PACKED: the first value, then blocks of the steps from each to the next, less the block's least.
// The numbers of rows that follow one another take no bits at all.
import { GROUP, itemAt, MAX_BITS, packBits, setItem, writeVarint } from "./bits";

const BLOCK = 128;
/** Each part of a block has its own width. */
const PARTS = 4;
const PART = BLOCK / PARTS;
const STEPS = memory.data(4 * BLOCK, 4);
/** Within this of zero, no two steps differ by more than can be packed. */
const BOUND = 1 << (MAX_BITS - 2);

/** It returns 0 if a value is too large. */
export function writeDeltas(values: usize, count: i32, out: usize): usize {
  for (let at = 0; at < count; at++) if (itemAt(values, at) >= BOUND || itemAt(values, at) <= -BOUND) return 0;
  out = writeSigned(itemAt(values, 0), writeVarint(count, writeVarint(PARTS, writeVarint(BLOCK, out))));
  for (let first = 1; first < count; first += BLOCK) {
    const size = min(BLOCK, count - first);
    let least = i32.MAX_VALUE;
    for (let at = 0; at < size; at++) {
      setItem(STEPS, at, itemAt(values, first + at) - itemAt(values, first + at - 1));
      least = min(least, itemAt(STEPS, at));
    }
    for (let at = 0; at < BLOCK; at++) setItem(STEPS, at, at < size ? itemAt(STEPS, at) - least : 0);
    const widths = writeSigned(least, out);
    out = widths + PARTS;
    for (let part = 0; part < PARTS; part++) {
      const steps = STEPS + 4 * PART * part;
      let usedBits = 0;
      for (let at = 0; at < PART; at++) usedBits |= itemAt(steps, at);
      store<u8>(widths + part, 32 - clz(usedBits));
      out = packBits(steps, PART / GROUP, 32 - clz(usedBits), out);
    }
  }
  return out;
}

function writeSigned(value: i32, out: usize): usize {
  return writeVarint((value << 1) ^ (value >> 31), out);
}

// A column's distinct values. A token's id is its own slot in the table, so it finds its index by one read.
import { GROUP, isGroupOf, itemAt, setItem } from "./bits";

const SLOTS: u32 = 1 << 20;
const MAX_DISTINCT: i32 = SLOTS / 2;
/** A slot has a value, and its index plus one. Only touched pages take memory, and it is all zeros between calls. */
const TABLE: usize = (__heap_base + 15) & ~15;
const TAKEN_SLOTS: usize = TABLE + 8 * SLOTS;
/** The memory from here on is the caller's. */
export const FREE: usize = TAKEN_SLOTS + 4 * MAX_DISTINCT;
const GOLDEN_RATIO: u32 = 0x9e3779b1;

/**
 * Replaces each value by its index among the distinct values, and lists those: `[7, 9, 7]` becomes `[0, 1, 0]`, and gives
 * `[7, 9]`. It returns their number, or 0 if they are too many.
 */
export function replaceByIndices(values: usize, count: i32, distinct: usize): i32 {
  const end = values + 4 * <usize>count;
  let found = 0;
  while (values < end && found <= MAX_DISTINCT - GROUP) {
    const groupEnd = min(values + 4 * GROUP, end);
    let value = 0;
    let index = 0;
    for (; values < groupEnd; values += 4) {
      value = load<i32>(values);
      // Floats differ only in their high bits.
      let slot = TABLE + 8 * ((<u32>value + (<u32>value / SLOTS) * GOLDEN_RATIO) % SLOTS);
      index = load<i32>(slot, 4) - 1;
      if (load<i32>(slot) !== value || index < 0) {
        slot = inline.always(probe(slot, value));
        if (load<i32>(slot, 4) === 0) {
          setItem(distinct, found, value);
          setItem(TAKEN_SLOTS, found, <i32>slot);
          store<i32>(slot, value);
          store<i32>(slot, ++found, 4);
        }
        index = load<i32>(slot, 4) - 1;
      }
      store<i32>(values, index);
    }
    // Masks, padding and a prompt's labels are long runs, which need no look-up.
    for (; values + 4 * GROUP <= end && inline.always(isGroupOf(values, value)); values += 4 * GROUP) {
      v128.store(values, i32x4.splat(index));
      v128.store(values, i32x4.splat(index), 16);
    }
  }
  for (let index = 0; index < found; index++) store<u64>(itemAt(TAKEN_SLOTS, index), 0);
  return values < end ? 0 : found;
}

/** The value's slot, or a free one. The steps are long, since ids fill a whole stretch of the table. */
function probe(slot: usize, value: i32): usize {
  const step = ((<u32>value * GOLDEN_RATIO) >> 12) | 1;
  while (load<i32>(slot, 4) !== 0 && load<i32>(slot) !== value)
    slot = TABLE + ((slot - TABLE + 8 * step) % (8 * SLOTS));
  return slot;
}

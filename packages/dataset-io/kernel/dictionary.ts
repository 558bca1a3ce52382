// A column's distinct values. Tokens lie in a short range, so each has a place of its own in a table. Floats are hashed.
import { GROUP, isGroupOf, itemAt, setItem } from "./bits";

const SLOTS: u32 = 1 << 20;
const MAX_DISTINCT: i32 = SLOTS / 2;
// Only touched pages take memory.
/** A byte for each value of a short range, which is set if the value occurs. All are zero between calls. */
const SEEN: usize = (__heap_base + 15) & ~15;
const INDICES: usize = SEEN + SLOTS + 16;
/** A slot has a hashed value, and its index plus one. All are zero between calls. */
const TABLE: usize = INDICES + 4 * SLOTS;
const TAKEN_SLOTS: usize = TABLE + 8 * SLOTS;
/** The memory from here on is the caller's. */
export const FREE: usize = TAKEN_SLOTS + 4 * MAX_DISTINCT;
const GOLDEN_RATIO: u32 = 0x9e3779b1;

/**
 * Replaces each value by its index among the distinct values, and lists those: `[7, 9, 7]` becomes `[0, 1, 0]`, and gives
 * `[7, 9]`. It returns their number, or 0 if they are too many. The list needs room for a group more.
 */
export function replaceByIndices(values: usize, count: i32, distinct: usize): i32 {
  for (let spare = 0; spare < GROUP; spare++) setItem(values, count + spare, itemAt(values, 0));
  const end = values + 4 * <usize>count;
  let least = v128.load(values);
  let most = least;
  for (let at = values; at < end; at += 16) {
    least = i32x4.min_s(least, v128.load(at));
    most = i32x4.max_s(most, v128.load(at));
  }
  const lowest = lowestLane(least);
  const range = <u32>(~lowestLane(v128.not(most)) - lowest);
  return range < SLOTS ? indexByTable(values, end, lowest, range, distinct) : indexByHash(values, end, distinct);
}

function lowestLane(lanes: v128): i32 {
  const first = min(i32x4.extract_lane(lanes, 0), i32x4.extract_lane(lanes, 1));
  return min(first, min(i32x4.extract_lane(lanes, 2), i32x4.extract_lane(lanes, 3)));
}

/**
 * One token in eight is new, and a loop that asked would be mispredicted at each. So one loop marks the values, one numbers
 * the marks, and one reads the numbers. Masks, padding and a prompt's labels are long runs, which go a group at a time.
 */
function indexByTable(values: usize, end: usize, lowest: i32, range: u32, distinct: usize): i32 {
  const seen = SEEN - lowest;
  for (let at = values; at < end; at += 4 * GROUP) {
    const first = load<i32>(at);
    if (inline.always(isGroupOf(at, first))) store<u8>(seen + first, 1);
    else for (let next = at; next < at + 4 * GROUP; next += 16) inline.always(markFour(next, seen));
  }

  let found = 0;
  for (let first: u32 = 0; first <= range; first += 16) {
    let marks = i8x16.bitmask(i8x16.neg(v128.load(SEEN + first)));
    v128.store(SEEN + first, i64x2.splat(0));
    for (; marks !== 0; marks &= marks - 1) {
      const place = first + ctz(marks);
      setItem(distinct, found, lowest + place);
      setItem(INDICES, place, found++);
    }
  }

  const indices = INDICES - 4 * lowest;
  for (let at = values; at < end; at += 4 * GROUP) {
    const first = load<i32>(at);
    if (inline.always(isGroupOf(at, first))) {
      v128.store(at, i32x4.splat(itemAt(indices, first)));
      v128.store(at, i32x4.splat(itemAt(indices, first)), 16);
    } else for (let next = at; next < at + 4 * GROUP; next += 16) inline.always(replaceFour(next, indices));
  }
  return found;
}

function markFour(values: usize, seen: usize): void {
  store<u8>(seen + load<i32>(values), 1);
  store<u8>(seen + load<i32>(values, 4), 1);
  store<u8>(seen + load<i32>(values, 8), 1);
  store<u8>(seen + load<i32>(values, 12), 1);
}

function replaceFour(values: usize, indices: usize): void {
  store<i32>(values, itemAt(indices, load<i32>(values)));
  store<i32>(values, itemAt(indices, load<i32>(values, 4)), 4);
  store<i32>(values, itemAt(indices, load<i32>(values, 8)), 8);
  store<i32>(values, itemAt(indices, load<i32>(values, 12)), 12);
}

function indexByHash(values: usize, end: usize, distinct: usize): i32 {
  let found = 0;
  for (; values < end && found < MAX_DISTINCT; values += 4) {
    const value = load<i32>(values);
    let slot = TABLE + 8 * ((<u32>value * GOLDEN_RATIO) >> 12);
    while (load<i32>(slot, 4) !== 0 && load<i32>(slot) !== value) slot = TABLE + ((slot - TABLE + 8) % (8 * SLOTS));
    if (load<i32>(slot, 4) === 0) {
      setItem(distinct, found, value);
      setItem(TAKEN_SLOTS, found, <i32>slot);
      store<i32>(slot, value);
      store<i32>(slot, ++found, 4);
    }
    store<i32>(values, load<i32>(slot, 4) - 1);
  }
  for (let index = 0; index < found; index++) store<u64>(itemAt(TAKEN_SLOTS, index), 0);
  return values < end ? 0 : found;
}

// Parquet's hybrid encoding: runs of one value, and runs of bit-packed groups. A run's header says which, and how long.
import { GROUP, isGroupOf, itemAt, packBits, setItem, writeVarint } from "./bits";

export function writeRun(value: i32, count: i32, bits: i32, out: usize): usize {
  out = writeVarint(count << 1, out);
  store<i32>(out, value);
  return out + ((bits + 7) >> 3);
}

/** The list needs room for a group more. */
export function writeHybrid(values: usize, count: i32, bits: i32, out: usize): usize {
  let packedFrom = 0;
  let at = 0;
  while (at + GROUP <= count) {
    const value = itemAt(values, at);
    let end = at;
    while (end + GROUP <= count && inline.always(isGroupOf(values + 4 * end, value))) end += GROUP;
    if (end === at) {
      at += GROUP;
      continue;
    }
    while (end < count && itemAt(values, end) === value) end++;
    out = writePacked(values + 4 * packedFrom, at - packedFrom, bits, out);
    out = writeRun(value, end - at, bits, out);
    packedFrom = at = end;
  }
  // Only the last run may leave its last group short.
  for (let spare = 0; spare < GROUP; spare++) setItem(values, count + spare, 0);
  return writePacked(values + 4 * packedFrom, count - packedFrom, bits, out);
}

function writePacked(values: usize, count: i32, bits: i32, out: usize): usize {
  if (count === 0) return out;
  const groups = (count + GROUP - 1) / GROUP;
  return packBits(values, groups, bits, writeVarint((groups << 1) | 1, out));
}

/**
 * Writes bytes that are all 0 or 1 as runs, each value being its own index. It returns 0 at any other byte, or if the runs
 * would pass `limit`.
 */
export function writeMask(bytes: usize, count: i32, out: usize, limit: usize): usize {
  for (const end = bytes + <usize>count; bytes < end; ) {
    const value = load<u8>(bytes);
    if (value > 1 || out > limit) return 0;
    let runEnd = bytes;
    for (let same = 16; same === 16 && runEnd < end; runEnd += same)
      same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(runEnd), i8x16.splat(value))));
    runEnd = min(runEnd, end);
    out = writeRun(value, <i32>(runEnd - bytes), 1, out);
    bytes = runEnd;
  }
  return out;
}

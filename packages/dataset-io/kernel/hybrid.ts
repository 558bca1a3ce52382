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

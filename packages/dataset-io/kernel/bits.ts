// What Parquet's encodings are made of.

/** Values are bit-packed in groups of eight. */
export const GROUP = 8;
/** Two values and the bits of an unfinished byte must fit in 64. */
export const MAX_BITS = 28;

export function itemAt(list: usize, index: i32): i32 {
  return load<i32>(list + ((<usize>index) << 2));
}

export function setItem(list: usize, index: i32, value: i32): void {
  store<i32>(list + ((<usize>index) << 2), value);
}

/** Whether the group at this address is all one value. */
export function isGroupOf(group: usize, value: i32): bool {
  const wanted = i32x4.splat(value);
  return !v128.any_true(v128.or(v128.xor(v128.load(group), wanted), v128.xor(v128.load(group, 16), wanted)));
}

export function writeVarint(value: u32, out: usize): usize {
  for (; value >= 0x80; value >>= 7) store<u8>(out++, value | 0x80);
  store<u8>(out, value);
  return out + 1;
}

/**
 * Packs whole groups. Eight bytes are stored for each two values, of which the next two overwrite the unfinished ones,
 * since a loop over single bytes is mispredicted all the time.
 */
export function packBits(values: usize, groups: i32, bits: i32, out: usize): usize {
  let pending: u64 = 0;
  let pendingBits = 0;
  for (const end = values + <usize>groups * GROUP * 4; values < end; values += 8) {
    const two = <u64>load<u32>(values) | ((<u64>load<u32>(values, 4)) << bits);
    pending |= two << pendingBits;
    store<u64>(out, pending);
    pendingBits += 2 * bits;
    out += pendingBits >> 3;
    pending >>= pendingBits & ~7;
    pendingBits &= 7;
  }
  return out;
}

/** Makes a list of signed bytes. It may write 3 values more. */
export function widenBytes(bytes: usize, count: i32, values: usize): void {
  for (const end = bytes + <usize>count; bytes < end; bytes += 4, values += 16) {
    v128.store(values, i32x4.extend_low_i16x8_s(v128.load8x8_s(bytes)));
  }
}

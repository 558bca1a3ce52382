// Lists of integers as JSON.
import { itemAt } from "./bits";

const COMMA = 0x2c;
const MINUS = 0x2d;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const NULL = 0x6c6c756e;
const EIGHT_ZEROS: u64 = 0x3030303030303030;
const EIGHT_DIGITS: u32 = 100_000_000;

export function spellList(values: usize, count: i32, out: usize): usize {
  store<u8>(out++, OPEN_LIST);
  for (let at = 0; at < count; at++) {
    let size = <u32>itemAt(values, at);
    if (<i32>size < 0) {
      store<u8>(out++, MINUS);
      size = 0 - size;
    }
    if (size < EIGHT_DIGITS) out = inline.always(spellShort(size, out));
    else {
      out = spellShort(size / EIGHT_DIGITS, out);
      store<u64>(out, digitsOf(size % EIGHT_DIGITS) | EIGHT_ZEROS);
      out += 8;
    }
    store<u8>(out++, COMMA);
  }
  return closeList(count, out);
}

/** `[0, 3, -1, -1]` is `[[0,3],null]`. */
export function spellPairs(values: usize, count: i32, out: usize): usize {
  store<u8>(out++, OPEN_LIST);
  for (let at = 0; at < count; at += 2) {
    if (itemAt(values, at) !== -1) out = spellList(values + 4 * at, 2, out);
    else {
      store<u32>(out, NULL);
      out += 4;
    }
    store<u8>(out++, COMMA);
  }
  return closeList(count, out);
}

/** The bracket takes the place of the last comma. */
function closeList(count: i32, out: usize): usize {
  if (count > 0) out--;
  store<u8>(out, CLOSE_LIST);
  return out + 1;
}

/** No branch depends on the number of digits, which among tokens cannot be predicted. */
function spellShort(value: u32, out: usize): usize {
  const digits = inline.always(digitsOf(value));
  const leadingZeros = ctz(digits | ((<u64>1) << 56)) >> 3;
  store<u64>(out, (digits | EIGHT_ZEROS) >> (8 * leadingZeros));
  return out + 8 - <usize>leadingZeros;
}

/** Eight digits, one in each byte. The number is halved three times, and one multiplication divides all its pieces. */
function digitsOf(value: u32): u64 {
  const fours = <u64>(value / 10_000) | ((<u64>(value % 10_000)) << 32);
  const hundreds = ((fours * 10_486) >> 20) & 0x7f0000007f;
  const twos = hundreds | ((fours - 100 * hundreds) << 16);
  const tens = ((twos * 103) >> 10) & 0x000f000f000f000f;
  return tens | ((twos - 10 * tens) << 8);
}

// Characters in UTF-8, and their classes.
import { classify } from "./host";
import { CLASSES, CODE_POINTS } from "./memory";

export const BLANK: u32 = 0x20;
export const APOSTROPHE: u32 = 0x27;
export const TOP_BITS: u64 = 0x8080808080808080;

export function byteAt(at: usize): u32 {
  return load<u8>(at);
}

export function isContinuation(at: usize): bool {
  return (byteAt(at) & 0xc0) === 0x80;
}

/** The bytes of the character that starts at `at`. The constant lists them by the first four bits, less one. */
export function lengthAt(at: usize): usize {
  return usize(((u32(0xe5000000) >> ((byteAt(at) >> 4) << 1)) & 3) + 1);
}

/** The UTF-16 units of the character that starts at `at`. */
export function widthAt(at: usize): i32 {
  return 1 + i32(byteAt(at) >= 0xf0);
}

export function pointAt(at: usize): i32 {
  const lead = byteAt(at);
  if (lead < 0x80) return lead;
  const second = byteAt(at + 1) & 0x3f;
  if (lead < 0xe0) return ((lead & 0x1f) << 6) | second;
  const third = (second << 6) | (byteAt(at + 2) & 0x3f);
  if (lead < 0xf0) return ((lead & 0x0f) << 12) | third;
  return ((lead & 0x07) << 18) | (third << 6) | (byteAt(at + 3) & 0x3f);
}

/** Whether these bytes, which may be any, are the UTF-8 of one character beyond ASCII. */
export function isOneCharacter(start: usize, end: usize): bool {
  if (byteAt(start) < 0xc2 || byteAt(start) > 0xf4 || start + lengthAt(start) !== end) return false;
  for (let at = start + 1; at < end; at++) if (!isContinuation(at)) return false;
  const point = pointAt(start);
  return point < i32(CODE_POINTS) && end - start === 2 + usize(point >= 0x800) + usize(point >= 0x10000);
}

/** The start of the character that ends at `end`. */
export function characterBefore(end: usize): usize {
  let at = end - 1;
  while (isContinuation(at)) at--;
  return at;
}

/** Each byte that starts a character is a unit, and each that starts one of four bytes is another. */
export function countUnits(start: usize, end: usize): i32 {
  let units = 0;
  for (let at = start; at < end; at += 8) {
    const bytes = firstBytes(load<u64>(at), end - at);
    const continuations = bytes & ~(bytes << 1) & TOP_BITS;
    const longLeads = bytes & (bytes << 1) & (bytes << 2) & (bytes << 3) & TOP_BITS;
    units += i32(popcnt(longLeads) - popcnt(continuations));
  }
  return units + i32(end - start);
}

export function isAscii(start: usize, end: usize): bool {
  for (let at = start; at < end; at += 8) if ((firstBytes(load<u64>(at), end - at) & TOP_BITS) !== 0) return false;
  return true;
}

/**
 * Whether each character is below U+0300, or is a dash, a quote or their like (U+2010 to U+203F). NFC leaves such a
 * text as it is, and it had no lone surrogate, which the host writes as U+FFFD.
 */
export function isLatin(start: usize, end: usize): bool {
  for (let block = start; block < end; block += 16) {
    let leads = i8x16.bitmask(i8x16.ge_u(v128.load(block), i8x16.splat(i8(0xcc))));
    for (; leads !== 0; leads &= leads - 1) {
      const at = block + usize(ctz(leads));
      if (at < end && !(load<u16>(at) === 0x80e2 && byteAt(at + 2) >= 0x90)) return false;
    }
  }
  return true;
}

/** The classes of the character at `at`, or none at the end of the text. */
export function classesAt(at: usize, end: usize): i32 {
  if (at >= end) return 0;
  const point = pointAt(at);
  const classes = i32(load<u8>(point, CLASSES));
  return classes !== 0 ? classes : learnClasses(point);
}

function learnClasses(point: i32): i32 {
  const classes = classify(point);
  store<u8>(point, classes, CLASSES);
  return classes;
}

/** Writes well-formed UTF-16 as UTF-8, and returns the end of that. ASCII goes eight units at a time. */
export function writeUtf8(start: usize, end: usize, target: usize): usize {
  let out = target;
  for (let at = start; at < end; ) {
    let point = u32(load<u16>(at));
    if (point < 0x80) {
      const units = v128.load(at);
      v128.store(out, i8x16.narrow_i16x8_u(units, units));
      const notAscii = i16x8.bitmask(i16x8.gt_u(units, i16x8.splat(0x7f)));
      const taken = min(usize(ctz(notAscii | 0x100)), (end - at) >> 1);
      at += 2 * taken;
      out += taken;
      continue;
    }
    at += 2;
    if (point < 0x800) {
      store<u16>(out, 0x80c0 | (point >> 6) | ((point & 0x3f) << 8));
      out += 2;
    } else if ((point & 0xfc00) !== 0xd800) {
      store<u32>(out, 0x8080e0 | (point >> 12) | ((point & 0xfc0) << 2) | ((point & 0x3f) << 16));
      out += 3;
    } else {
      point = 0x10000 + ((point & 0x3ff) << 10) + (u32(load<u16>(at)) & 0x3ff);
      at += 2;
      store<u16>(out, 0x80f0 | (point >> 18) | ((point & 0x3f000) >> 4));
      store<u16>(out, 0x8080 | ((point & 0xfc0) >> 6) | ((point & 0x3f) << 8), 2);
      out += 4;
    }
  }
  return out;
}

/** Keeps the first `length` bytes of eight. */
export function firstBytes(bytes: u64, length: usize): u64 {
  return length >= 8 ? bytes : bytes & ((u64(1) << u64(8 * length)) - 1);
}

/** `multiplier` is odd. The high bits of the result are the best. */
export function hashBytes(start: usize, end: usize, multiplier: u64): u64 {
  let hash = u64(end - start);
  for (let at = start; at < end; at += 8) hash = (rotl(hash, 29) ^ firstBytes(load<u64>(at), end - at)) * multiplier;
  return hash;
}

export function equalBytes(start: usize, end: usize, other: usize): bool {
  for (let at = start; at < end; at += 8) {
    if (firstBytes(load<u64>(at) ^ load<u64>(other + (at - start)), end - at) !== 0) return false;
  }
  return true;
}

// As much of a JSON reader as `pack.ts` needs. The text must be followed by a zero. What it cannot read is a trap.
import { UNITS } from "./memory";
import { BLANK, byteAt, firstBytes, writeUtf8 } from "./text";

export const QUOTE: u32 = 0x22;
export const COMMA: u32 = 0x2c;
export const COLON: u32 = 0x3a;
export const OPEN_LIST: u32 = 0x5b;
export const CLOSE_LIST: u32 = 0x5d;
export const OPEN_OBJECT: u32 = 0x7b;
export const CLOSE_OBJECT: u32 = 0x7d;
const BACKSLASH: u32 = 0x5c;
const SLASH: u32 = 0x2f;
const ZERO: u32 = 0x30;

export let cursor: usize = 0;

export function startReading(at: usize): void {
  cursor = at;
}

/** The next byte that is not white space. Half of a file is indentation, so that goes sixteen bytes at a time. */
export function peek(): u32 {
  while (byteAt(cursor) <= BLANK) {
    const bytes = v128.load(cursor);
    const areBlanks = v128.or(i8x16.eq(bytes, i8x16.splat(0x20)), i8x16.eq(bytes, i8x16.splat(0x09)));
    const areBreaks = v128.or(i8x16.eq(bytes, i8x16.splat(0x0a)), i8x16.eq(bytes, i8x16.splat(0x0d)));
    const spaces = ctz(~i8x16.bitmask(v128.or(areBlanks, areBreaks)));
    if (spaces === 0) unreachable();
    cursor += spaces;
  }
  return byteAt(cursor);
}

export function skip(byte: u32): bool {
  const isNext = inline.always(peek()) === byte;
  if (isNext) cursor++;
  return isNext;
}

export function expect(byte: u32): void {
  if (!inline.always(skip(byte))) unreachable();
}

/** Goes to the value of a field of the object that starts here. */
export function findField(key: u64, scratch: usize): void {
  expect(OPEN_OBJECT);
  while (readKey(scratch) !== key) {
    for (let depth = 0; depth > 0 || !skip(COMMA); ) {
      const byte = peek();
      if (byte === OPEN_OBJECT || byte === OPEN_LIST) depth++;
      if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --depth < 0) unreachable();
      if (byte === QUOTE) readString(scratch);
      else cursor++;
    }
  }
}

/** The first eight bytes of the key, as a number. */
export function readKey(scratch: usize): u64 {
  const length = readString(scratch) - scratch;
  expect(COLON);
  return firstBytes(load<u64>(scratch), length);
}

export function readWholeNumber(limit: i32): i32 {
  let number = peek() - ZERO;
  if (number > 9) unreachable();
  for (cursor++; number > 0 && byteAt(cursor) - ZERO <= 9; cursor++) {
    number = 10 * number + byteAt(cursor) - ZERO;
    if (number >= u32(limit)) unreachable();
  }
  return number;
}

/** Writes the next string at `target`, without its escapes, and returns the end of that. */
export function readString(target: usize): usize {
  expect(QUOTE);
  let out = target;
  while (true) {
    const bytes = v128.load(cursor);
    v128.store(out, bytes);
    const areMarks = v128.or(i8x16.eq(bytes, i8x16.splat(i8(QUOTE))), i8x16.eq(bytes, i8x16.splat(i8(BACKSLASH))));
    const plain = ctz(i8x16.bitmask(v128.or(areMarks, i8x16.lt_u(bytes, i8x16.splat(i8(BLANK))))) | (1 << 16));
    cursor += plain;
    out += plain;
    if (plain === 16) continue;
    if (byteAt(cursor) === QUOTE) break;
    out = writeEscaped(out);
  }
  cursor++;
  return out;
}

function writeEscaped(out: usize): usize {
  const unit = readEscape();
  const isPair = (unit & 0xf800) === 0xd800;
  const second = isPair ? readEscape() : 0;
  if (isPair && (unit >= 0xdc00 || (second & 0xfc00) !== 0xdc00)) unreachable();
  store<u32>(UNITS, unit | (second << 16));
  return writeUtf8(UNITS, UNITS + (isPair ? 4 : 2), out);
}

/** The UTF-16 unit that `\n`, `\u00e9` or their like stands for. */
function readEscape(): u32 {
  if (byteAt(cursor) !== BACKSLASH) unreachable();
  const letter = byteAt(cursor + 1);
  cursor += 2;
  if (letter === QUOTE || letter === BACKSLASH || letter === SLASH) return letter;
  if (letter === /* b */ 0x62) return 0x08;
  if (letter === /* t */ 0x74) return 0x09;
  if (letter === /* n */ 0x6e) return 0x0a;
  if (letter === /* f */ 0x66) return 0x0c;
  if (letter === /* r */ 0x72) return 0x0d;
  if (letter !== /* u */ 0x75) unreachable();
  let unit: u32 = 0;
  for (const end = cursor + 4; cursor < end; cursor++) {
    const digit = byteAt(cursor) - ZERO;
    const hexLetter = (byteAt(cursor) | 0x20) - /* a */ 0x61;
    if (digit > 9 && hexLetter > 5) unreachable();
    unit = (unit << 4) | (digit <= 9 ? digit : 10 + hexLetter);
  }
  return unit;
}

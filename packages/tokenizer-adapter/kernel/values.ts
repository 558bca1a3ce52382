// A text's tokens as the cache holds them: four 32-bit lanes, each a token.
//
//   end (4 bits) | start (4) | spare (4) | id (20)
//
// The spare bits of the first two lanes hold the number of tokens and of UTF-16 units. To add the tokens is to store
// all four lanes and advance by the true number, so there is no loop to mispredict. What does not fit, with a longer
// text or more tokens, is spilled to a record.
import { IDS, OFFSETS, RECORDS, RECORDS_END, read } from "./memory";
import { equalBytes } from "./text";
import { moveTo, position, tokenCount } from "./tokens";

export const MAX_INLINE_BYTES: usize = 15;
const MAX_INLINE_TOKENS = 4;

// What may stand in the place of the number of tokens. The last two are in a batch's lists, and never in the cache.
/** The third lane is the address of a record. */
const SPILLED = 13;
/** The third and fourth lanes are the first of the text's pieces, and the one after its last. */
export const IN_PIECES = 14;
/** Its tokens are still to be found. */
export const UNKNOWN = 15;

/** A record has its numbers of bytes, tokens and units, then the ids, each token's start and end, and the text. */
const RECORD_HEADER: usize = 4;
/** A byte of text may be a record of its own, and be in those of its word and its chunk. */
const MOST_RECORD_BYTES: usize = 3 * (RECORD_HEADER + 7);

let nextRecord = RECORDS;

export function markedValue(mark: i32, third: i32, fourth: i32): v128 {
  return i32x4(mark << 20, 0, third, fourth);
}

export function tokensIn(value: v128): i32 {
  return i32(i8x16.extract_lane_u(value, 2)) >> 4;
}

function unitsIn(value: v128): i32 {
  return i32(i8x16.extract_lane_u(value, 6)) >> 4;
}

function writeIds(value: v128, token: i32): void {
  v128.store(usize(token) << 2, i32x4.shr_u(i32x4.shl(value, 12), 12), IDS);
}

function writeOffsets(value: v128, token: i32, origin: i32): void {
  const starts = i32x4.add(i32x4.shr_u(i32x4.shl(value, 4), 28), i32x4.splat(origin));
  const ends = i32x4.add(i32x4.shr_u(value, 28), i32x4.splat(origin));
  v128.store(usize(token) << 3, v128.shuffle<u32>(starts, ends, 0, 4, 1, 5), OFFSETS);
  v128.store(usize(token) << 3, v128.shuffle<u32>(starts, ends, 2, 6, 3, 7), OFFSETS + 16);
}

/**
 * Adds the tokens of a list's values from `from` on, and returns the index of the first that has none yet. The loop
 * calls nothing, so its variables stay in registers.
 */
export function addValues(values: usize, from: i32, to: i32, wantsOffsets: bool): i32 {
  let token = tokenCount;
  let origin = position;
  let index = from;
  for (; index < to; index++) {
    const value = v128.load(values + 16 * usize(index));
    const tokens = tokensIn(value);
    if (tokens <= MAX_INLINE_TOKENS) {
      writeIds(value, token);
      if (wantsOffsets) inline.always(writeOffsets(value, token, origin));
      token += tokens;
      origin += unitsIn(value);
      continue;
    }
    if (tokens !== SPILLED) break;
    const record = usize(i32x4.extract_lane(value, 2));
    inline.always(writeRecordTokens(record, token, origin));
    token += i32(load<u8>(record, 1));
    origin += i32(load<u8>(record, 2));
  }
  moveTo(token, origin);
  return index;
}

export function addValue(value: v128): void {
  if (tokensIn(value) === SPILLED) {
    const record = usize(i32x4.extract_lane(value, 2));
    writeRecordTokens(record, tokenCount, position);
    moveTo(tokenCount + i32(load<u8>(record, 1)), position + i32(load<u8>(record, 2)));
  } else {
    writeIds(value, tokenCount);
    inline.always(writeOffsets(value, tokenCount, position));
    moveTo(tokenCount + tokensIn(value), position + unitsIn(value));
  }
}

function writeRecordTokens(record: usize, firstToken: i32, origin: i32): void {
  const tokens = usize(load<u8>(record, 1));
  const ids = record + RECORD_HEADER;
  const spans = ids + 4 * tokens;
  for (let index: usize = 0; index < tokens; index += 4) {
    const token = usize(firstToken) + index;
    const offsets = v128.load8x8_u(spans + 2 * index);
    v128.store(token << 2, v128.load(ids + 4 * index), IDS);
    v128.store(token << 3, i32x4.add(i32x4.extend_low_i16x8_u(offsets), i32x4.splat(origin)), OFFSETS);
    v128.store(token << 3, i32x4.add(i32x4.extend_high_i16x8_u(offsets), i32x4.splat(origin)), OFFSETS + 16);
  }
}

/** Whether the record of a long text's value is that of this text, and not of another with its hash. */
export function isRecordOf(value: v128, start: usize, end: usize): bool {
  const record = usize(i32x4.extract_lane(value, 2));
  const text = record + RECORD_HEADER + 6 * usize(load<u8>(record, 1));
  return usize(load<u8>(record)) === end - start && equalBytes(start, end, text);
}

/** The value of the tokens from `firstToken` on, which are those of a text that started at `origin`. */
export function packTokens(start: usize, end: usize, firstToken: i32, origin: i32): v128 {
  const tokens = tokenCount - firstToken;
  if (end - start > MAX_INLINE_BYTES || tokens > MAX_INLINE_TOKENS) {
    return markedValue(SPILLED, i32(writeRecord(start, end, firstToken, origin)), 0);
  }
  const firstTwo = i32x4.sub(v128.load(usize(firstToken) << 3, OFFSETS), i32x4.splat(origin));
  const lastTwo = i32x4.sub(v128.load(usize(firstToken) << 3, OFFSETS + 16), i32x4.splat(origin));
  const starts = i32x4.shr_u(i32x4.shl(v128.shuffle<u32>(firstTwo, lastTwo, 0, 2, 4, 6), 28), 4);
  const ends = i32x4.shl(v128.shuffle<u32>(firstTwo, lastTwo, 1, 3, 5, 7), 28);
  const ids = i32x4.shr_u(i32x4.shl(v128.load(usize(firstToken) << 2, IDS), 12), 12);
  return v128.or(v128.or(starts, ends), v128.or(ids, i32x4(tokens << 20, (position - origin) << 20, 0, 0)));
}

function writeRecord(start: usize, end: usize, firstToken: i32, origin: i32): usize {
  const tokens = usize(tokenCount - firstToken);
  const record = nextRecord;
  const spans = record + RECORD_HEADER + 4 * tokens;
  nextRecord = spans + 2 * tokens + (end - start);
  store<u8>(record, end - start);
  store<u8>(record, tokens, 1);
  store<u8>(record, position - origin, 2);
  for (let index: usize = 0; index < tokens; index++) {
    const token = firstToken + i32(index);
    store<i32>(record + 4 * index, read(IDS, token), RECORD_HEADER);
    store<u8>(spans + 2 * index, read(OFFSETS, 2 * token) - origin);
    store<u8>(spans + 2 * index, read(OFFSETS, 2 * token + 1) - origin, 1);
  }
  for (let at = start; at < end; at += 16) v128.store(spans + 2 * tokens + (at - start), v128.load(at));
  return record;
}

export function hasRoomForRecords(textBytes: usize): bool {
  return nextRecord + MOST_RECORD_BYTES * textBytes + 16 <= RECORDS_END;
}

export function forgetRecords(): void {
  nextRecord = RECORDS;
}

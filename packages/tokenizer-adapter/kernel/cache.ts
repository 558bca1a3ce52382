// The tokens of the stretches of text seen lately. Nineteen words in twenty are found here, so the time that encoding
// takes is mostly the time of a lookup, and that is mostly a wait for memory.
//
// So a lookup reads one line of the processor's cache: a bucket of two entries, each of 32 bytes.
//
//   key     15 bytes of text, then their length
//   value   four 32-bit lanes, each a token:  end (4 bits) | start (4) | spare (4) | id (20)
//
// The spare bits of the first two lanes hold the number of tokens and of UTF-16 units. A hit stores all four lanes and
// then advances by the true number, so it has no loop to mispredict. What does not fit, with a longer text or more
// tokens, is spilled to a record, and its key holds a hash of the text.
import { IDS_ONLY } from "../src/engine/kernel/protocol";
import { boundAt } from "./chunks";
import {
  allocate,
  BATCH_BUCKETS,
  BATCH_KEYS,
  BUCKET_BITS,
  BUCKETS,
  fetchAll,
  IDS,
  KEY_MASKS,
  OFFSETS,
  RECORDS,
  RECORDS_END,
  read,
  write,
} from "./memory";
import { equalBytes, hashBytes } from "./text";
import { detail, moveTo, position, tokenCount } from "./tokens";

// The kinds of key. A word and a part of a word can be spelled alike, and yet have other tokens.
export const WORDS: u64 = 0;
export const PART: u64 = 0x80;

/** A record counts in single bytes. */
export const MAX_CACHED_BYTES: usize = 255;
const MAX_INLINE_BYTES: usize = 15;
const MAX_INLINE_TOKENS = 4;
/** In the place of a key's length: the key holds a hash. */
const HASHED: u64 = 0x40;
/** In the place of the number of tokens: the third lane is the address of a record. */
const SPILLED = 15;

const ENTRY_BYTES: usize = 32;
const KEY_BYTES: usize = 16;
const VALUE: usize = KEY_BYTES;
/** A record has its numbers of bytes, tokens and units, then the ids, each token's start and end, and the text. */
const RECORD_HEADER: usize = 4;

let lowMultiplier: u64 = 0;
let highMultiplier: u64 = 0;
let nextRecord = RECORDS;

/** The seeds are random, so that no text can be written to make its words collide. Results never depend on them. */
export function initializeCache(firstSeed: u32, secondSeed: u32): void {
  // The first allocation grows the memory over the fixed buffers.
  allocate(0);
  lowMultiplier = ((u64(firstSeed) << 16) ^ 0x9e3779b97f4a7c15) | 1;
  highMultiplier = ((u64(secondSeed) << 16) ^ 0xc2b2ae3d27d4eb4f) | 1;
  for (let length: usize = 0; length <= MAX_INLINE_BYTES; length++) memory.fill(KEY_MASKS + 16 * length, 0xff, length);
}

function lowKey(start: usize, length: usize): u64 {
  return load<u64>(start) & load<u64>(16 * length, KEY_MASKS);
}

function highKey(start: usize, length: usize): u64 {
  return (load<u64>(start, 8) & load<u64>(16 * length, KEY_MASKS + 8)) | (u64(length) << 56);
}

/** The two halves of the key of a text of any length. */
function lowKeyOf(start: usize, end: usize): u64 {
  return end - start > MAX_INLINE_BYTES ? hashBytes(start, end, lowMultiplier) : lowKey(start, end - start);
}

function highKeyOf(start: usize, end: usize, kind: u64): u64 {
  return (kind << 56) | (end - start > MAX_INLINE_BYTES ? HASHED << 56 : highKey(start, end - start));
}

function bucketOf(low: u64, high: u64): usize {
  return BUCKETS + 2 * ENTRY_BYTES * usize((low * lowMultiplier + high * highMultiplier) >> u64(64 - BUCKET_BITS));
}

function hasKey(entry: usize, low: u64, high: u64): bool {
  return ((load<u64>(entry) ^ low) | (load<u64>(entry, 8) ^ high)) === 0;
}

/** The only entry of the bucket that may have the key. It is chosen without a branch. */
function candidateIn(bucket: usize, low: u64, high: u64): usize {
  return bucket + ENTRY_BYTES * usize(hasKey(bucket + ENTRY_BYTES, low, high));
}

function tokensIn(entry: usize): i32 {
  return i32(load<u8>(entry, VALUE + 2)) >> 4;
}

function unitsIn(entry: usize): i32 {
  return i32(load<u8>(entry, VALUE + 6)) >> 4;
}

function writeIds(entry: usize, token: i32): void {
  v128.store(usize(token) << 2, i32x4.shr_u(i32x4.shl(v128.load(entry, VALUE), 12), 12), IDS);
}

function writeOffsets(entry: usize, token: i32, origin: i32): void {
  const lanes = v128.load(entry, VALUE);
  const starts = i32x4.add(i32x4.shr_u(i32x4.shl(lanes, 4), 28), i32x4.splat(origin));
  const ends = i32x4.add(i32x4.shr_u(lanes, 28), i32x4.splat(origin));
  v128.store(usize(token) << 3, v128.shuffle<u32>(starts, ends, 0, 4, 1, 5), OFFSETS);
  v128.store(usize(token) << 3, v128.shuffle<u32>(starts, ends, 2, 6, 3, 7), OFFSETS + 16);
}

/** Works out the keys of a batch of chunks, and fetches their buckets. */
export function prepareBatch(first: i32, last: i32): void {
  let start = boundAt(first);
  for (let index = 0; index < last - first; index++) {
    const end = boundAt(first + index + 1);
    // A longer chunk gets a key that no entry has.
    const length = min(end - start, MAX_INLINE_BYTES + 1);
    const low = lowKey(start, length);
    const high = highKey(start, length);
    store<u64>(KEY_BYTES * usize(index), low, BATCH_KEYS);
    store<u64>(KEY_BYTES * usize(index), high, BATCH_KEYS + 8);
    write(BATCH_BUCKETS, index, i32(length > MAX_INLINE_BYTES ? bucketOfText(start, end, WORDS) : bucketOf(low, high)));
    start = end;
  }
  fetchAll(BATCH_BUCKETS, last - first);
}

export function bucketOfText(start: usize, end: usize, kind: u64): usize {
  // So long a text is not kept.
  if (end - start > MAX_CACHED_BYTES) return BUCKETS;
  return bucketOf(inline.always(lowKeyOf(start, end)), inline.always(highKeyOf(start, end, kind)));
}

/** Whether a chunk of the batch is short enough for its key to hold its text, and is not in the cache. */
export function isShortAndNew(index: i32): bool {
  const low = load<u64>(KEY_BYTES * usize(index), BATCH_KEYS);
  const high = load<u64>(KEY_BYTES * usize(index), BATCH_KEYS + 8);
  return (
    !hasKey(candidateIn(read(BATCH_BUCKETS, index), low, high), low, high) && usize(high >> 56) <= MAX_INLINE_BYTES
  );
}

/**
 * Adds the tokens of the batch's chunks from `from` on, and returns the index of the first that needs more than an
 * entry. The loop calls nothing, so its variables stay in registers.
 */
export function recallBatch(from: i32, count: i32): i32 {
  const wantsOffsets = detail !== IDS_ONLY;
  let token = tokenCount;
  let origin = position;
  let index = from;
  for (; index < count; index++) {
    const low = load<u64>(KEY_BYTES * usize(index), BATCH_KEYS);
    const high = load<u64>(KEY_BYTES * usize(index), BATCH_KEYS + 8);
    const entry = candidateIn(read(BATCH_BUCKETS, index), low, high);
    const tokens = tokensIn(entry);
    if (!hasKey(entry, low, high) || tokens === SPILLED) break;
    writeIds(entry, token);
    if (wantsOffsets) inline.always(writeOffsets(entry, token, origin));
    token += tokens;
    origin += unitsIn(entry);
  }
  moveTo(token, origin);
  return index;
}

/** Adds the tokens of a text, with their offsets, if the cache has them. */
export function recall(start: usize, end: usize, kind: u64): bool {
  const low = inline.always(lowKeyOf(start, end));
  const high = inline.always(highKeyOf(start, end, kind));
  const entry = candidateIn(bucketOf(low, high), low, high);
  if (!hasKey(entry, low, high)) return false;
  if (tokensIn(entry) === SPILLED) return recallRecord(start, end, load<u32>(entry, VALUE + 8));
  writeIds(entry, tokenCount);
  inline.always(writeOffsets(entry, tokenCount, position));
  moveTo(tokenCount + tokensIn(entry), position + unitsIn(entry));
  return true;
}

function recallRecord(start: usize, end: usize, record: usize): bool {
  const tokens = usize(load<u8>(record, 1));
  const ids = record + RECORD_HEADER;
  const spans = ids + 4 * tokens;
  if (usize(load<u8>(record)) !== end - start) return false;
  if (end - start > MAX_INLINE_BYTES && !equalBytes(start, end, spans + 2 * tokens)) return false;
  const origin = i32x4.splat(position);
  for (let index: usize = 0; index < tokens; index += 4) {
    const token = usize(tokenCount) + index;
    const offsets = v128.load8x8_u(spans + 2 * index);
    v128.store(token << 2, v128.load(ids + 4 * index), IDS);
    v128.store(token << 3, i32x4.add(i32x4.extend_low_i16x8_u(offsets), origin), OFFSETS);
    v128.store(token << 3, i32x4.add(i32x4.extend_high_i16x8_u(offsets), origin), OFFSETS + 16);
  }
  moveTo(tokenCount + i32(tokens), position + i32(load<u8>(record, 2)));
  return true;
}

/** Keeps the tokens from `firstToken` on as those of a text that started at `origin`. The bucket's older entry goes. */
export function remember(start: usize, end: usize, kind: u64, firstToken: i32, origin: i32): void {
  const tokens = tokenCount - firstToken;
  const fits = end - start <= MAX_INLINE_BYTES && tokens <= MAX_INLINE_TOKENS;
  const record: usize = fits ? 0 : writeRecord(start, end, firstToken, origin);
  const low = inline.always(lowKeyOf(start, end));
  const high = inline.always(highKeyOf(start, end, kind));
  const entry = bucketOf(low, high);
  v128.store(entry, v128.load(entry), ENTRY_BYTES);
  v128.store(entry, v128.load(entry, VALUE), ENTRY_BYTES + VALUE);
  store<u64>(entry, low);
  store<u64>(entry, high, 8);
  if (!fits) {
    v128.store(entry, i32x4(SPILLED << 20, 0, i32(record), 0), VALUE);
    return;
  }
  v128.store(entry, i32x4(tokens << 20, (position - origin) << 20, 0, 0), VALUE);
  for (let index = 0; index < tokens; index++) {
    const token = firstToken + index;
    const span = ((read(OFFSETS, 2 * token) - origin) << 24) | ((read(OFFSETS, 2 * token + 1) - origin) << 28);
    const lane = entry + VALUE + 4 * usize(index);
    store<i32>(lane, load<i32>(lane) | span | read(IDS, token));
  }
}

/** When there is no room for the record, the whole cache starts over. */
function writeRecord(start: usize, end: usize, firstToken: i32, origin: i32): usize {
  const tokens = usize(tokenCount - firstToken);
  const size = RECORD_HEADER + 6 * tokens + (end - start);
  if (nextRecord + size + 16 > RECORDS_END) {
    memory.fill(BUCKETS, 0, RECORDS - BUCKETS);
    nextRecord = RECORDS;
  }
  const record = nextRecord;
  const spans = record + RECORD_HEADER + 4 * tokens;
  nextRecord += size;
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

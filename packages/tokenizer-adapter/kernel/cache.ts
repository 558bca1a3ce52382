// The tokens of the stretches of text seen lately. Nineteen words in twenty are found here.
//
// A lookup reads one line of the processor's cache: a bucket of two entries, each of 32 bytes.
//
//   key     15 bytes of text, then their length
//   value   four 32-bit lanes, which `values.ts` describes
//
// The key of a longer text holds its hash, and its value is a record, which has the text to compare. The table starts
// small, so that little text touches little memory, and doubles as new words come.
import { WINDOW_BYTES } from "../src/engine/kernel/protocol";
import {
  allocate,
  BUCKETS,
  fetchAll,
  KEY_MASKS,
  LONG_BUCKETS,
  LONG_KEYS,
  LONG_PLACES,
  MOST_BUCKET_BITS,
  RECORDS_END,
  read,
  touch,
  write,
} from "./memory";
import { hashBytes } from "./text";
import { addValue, forgetRecords, hasRoomForRecords, isRecordOf, MAX_INLINE_BYTES, packTokens } from "./values";

// The kinds of key. A word and a part of a word can be spelled alike, and yet have other tokens. In a list of texts,
// the kind is added to the address of the start.
export const WORDS: usize = 0;
export const PART: usize = 1 << 31;

/** A longer chunk or word hardly ever comes again, though its parts do. */
const MAX_REPEATED_BYTES: usize = 40;
/** A record counts in single bytes. */
const MAX_PART_BYTES: usize = 255;
/** In the place of a key's length: the key holds a hash. */
const HASHED: u64 = 0x40;

const ENTRY_BYTES: usize = 32;
const BUCKET_BYTES: usize = 2 * ENTRY_BYTES;
const VALUE: usize = 16;
const FIRST_BUCKET_BITS: usize = 13;

let lowMultiplier: u64 = 0;
let highMultiplier: u64 = 0;
let bucketBits = FIRST_BUCKET_BITS;
let entries = 0;

/** The seeds are random, so that no text can be written to make its words collide. Results never depend on them. */
export function initializeCache(firstSeed: u32, secondSeed: u32): void {
  allocate(RECORDS_END - BUCKETS);
  lowMultiplier = ((u64(firstSeed) << 16) ^ 0x9e3779b97f4a7c15) | 1;
  highMultiplier = ((u64(secondSeed) << 16) ^ 0xc2b2ae3d27d4eb4f) | 1;
  for (let length: usize = 0; length <= MAX_INLINE_BYTES; length++) memory.fill(KEY_MASKS + 16 * length, 0xff, length);
}

/**
 * Readies the cache for a window, and for `expected` new entries. To double it costs as much as thousands of merges,
 * so that waits until it is two thirds full. When the records are full it starts over, and then says so.
 */
export function makeRoom(expected: i32): bool {
  while (entries + expected > 11 << (i32(bucketBits) - 3) && bucketBits < MOST_BUCKET_BITS) doubleBuckets();
  if (hasRoomForRecords(WINDOW_BYTES)) return false;
  memory.fill(BUCKETS, 0, BUCKET_BYTES << bucketBits);
  forgetRecords();
  entries = 0;
  return true;
}

/** A bucket's entries go to twice its index, or the next. So from the last bucket down, none is overwritten. */
function doubleBuckets(): void {
  touch(BUCKETS + (BUCKET_BYTES << bucketBits), BUCKET_BYTES << bucketBits);
  for (let bucket = BUCKETS + (BUCKET_BYTES << bucketBits++); bucket > BUCKETS; ) {
    bucket -= BUCKET_BYTES;
    const newerKey = v128.load(bucket);
    const newerValue = v128.load(bucket, VALUE);
    const olderKey = v128.load(bucket, ENTRY_BYTES);
    const olderValue = v128.load(bucket, ENTRY_BYTES + VALUE);
    v128.store(bucket, i64x2.splat(0));
    v128.store(bucket, i64x2.splat(0), ENTRY_BYTES);
    moveEntry(olderKey, olderValue);
    moveEntry(newerKey, newerValue);
  }
}

function moveEntry(key: v128, value: v128): void {
  const low = i64x2.extract_lane(key, 0);
  const high = i64x2.extract_lane(key, 1);
  if (high !== 0) inline.always(putFirst(bucketOf(low, high), low, high, value));
}

function putFirst(bucket: usize, low: u64, high: u64, value: v128): void {
  v128.store(bucket, v128.load(bucket), ENTRY_BYTES);
  v128.store(bucket, v128.load(bucket, VALUE), ENTRY_BYTES + VALUE);
  store<u64>(bucket, low);
  store<u64>(bucket, high, 8);
  v128.store(bucket, value, VALUE);
}

export function mayKeep(start: usize, end: usize, kind: usize): bool {
  return end - start <= (kind === PART ? MAX_PART_BYTES : MAX_REPEATED_BYTES);
}

function lowKey(start: usize, length: usize): u64 {
  return load<u64>(start) & load<u64>(16 * length, KEY_MASKS);
}

function highKey(start: usize, length: usize, kind: usize): u64 {
  return (load<u64>(start, 8) & load<u64>(16 * length, KEY_MASKS + 8)) | (u64((length << 24) | kind) << 32);
}

function highKeyOfHash(kind: usize): u64 {
  return (u64(kind) << 32) | (HASHED << 56);
}

/** The two halves of the key of a text of any length. */
function lowKeyOf(start: usize, end: usize): u64 {
  return end - start > MAX_INLINE_BYTES ? hashBytes(start, end, lowMultiplier) : lowKey(start, end - start);
}

function highKeyOf(start: usize, end: usize, kind: usize): u64 {
  return end - start > MAX_INLINE_BYTES ? highKeyOfHash(kind) : highKey(start, end - start, kind);
}

function bucketOf(low: u64, high: u64): usize {
  return BUCKETS + BUCKET_BYTES * usize((low * lowMultiplier + high * highMultiplier) >> u64(64 - bucketBits));
}

function hasKey(entry: usize, low: u64, high: u64): bool {
  return ((load<u64>(entry) ^ low) | (load<u64>(entry, 8) ^ high)) === 0;
}

/** The only entry of the bucket that may have the key. It is chosen without a branch. */
function candidateIn(bucket: usize, low: u64, high: u64): usize {
  return bucket + ENTRY_BYTES * usize(hasKey(bucket + ENTRY_BYTES, low, high));
}

/**
 * Looks up a list of texts, and writes the value of each to `values`. It lists the indexes of those that it lacks at
 * `lacking`, and returns their number. Most of a lookup is a wait for memory, so all buckets are fetched together.
 */
export function lookUpAll(starts: usize, ends: usize, count: i32, values: usize, lacking: usize): i32 {
  const lowFactor = lowMultiplier;
  const highFactor = highMultiplier;
  const shift = u64(64 - bucketBits);
  // Until they are looked up, the keys stand in the place of the values, and their buckets in that of the indexes.
  for (let at: usize = 0; at < 4 * usize(count); at += 4) {
    const start = usize(load<u32>(starts + at));
    // A longer text gets a key that no entry has.
    const length = min(usize(load<u32>(ends + at)) - (start & ~PART), MAX_INLINE_BYTES + 1);
    const text = v128.and(v128.load(start & ~PART), v128.load(16 * length, KEY_MASKS));
    const key = i8x16.replace_lane(text, 15, u8(length | ((start & PART) >> 24)));
    const hash = i64x2.extract_lane(key, 0) * lowFactor + i64x2.extract_lane(key, 1) * highFactor;
    const bucket = BUCKETS + BUCKET_BYTES * usize(hash >>> shift);
    v128.store(values + 4 * at, key);
    store<u32>(lacking + at, bucket);
  }
  fetchAll(lacking, count);
  for (let at: usize = 0; at < 4 * usize(count); at += 4) {
    const key = v128.load(values + 4 * at);
    const bucket = usize(load<u32>(lacking + at));
    const entry = select(bucket + ENTRY_BYTES, bucket, v128.any_true(v128.xor(key, v128.load(bucket))));
    v128.store(values + 4 * at, v128.load(entry, VALUE));
    store<i32>(lacking + at, i32(v128.any_true(v128.xor(key, v128.load(entry)))));
  }
  return lookUpLongTexts(starts, ends, values, lacking, listMarked(lacking, count));
}

/** Turns a list of ones and zeros into that of the indexes of the ones, and returns their number. */
function listMarked(marks: usize, count: i32): i32 {
  let listed = 0;
  for (let first = 0; first < count; first += 16) {
    const at = marks + 4 * usize(first);
    const low = i16x8.narrow_i32x4_s(v128.load(at), v128.load(at, 16));
    const high = i16x8.narrow_i32x4_s(v128.load(at, 32), v128.load(at, 48));
    let bits = i8x16.bitmask(i8x16.neg(i8x16.narrow_i16x8_s(low, high))) & ((1 << min(count - first, 16)) - 1);
    for (; bits !== 0; bits &= bits - 1) write(marks, listed++, first + ctz(bits));
  }
  return listed;
}

/** Takes from the list of what is lacking the long texts that the cache has, and returns how many are left. */
function lookUpLongTexts(starts: usize, ends: usize, values: usize, lacking: usize, count: i32): i32 {
  let long = 0;
  for (let at = 0; at < count; at++) {
    const kind = usize(read(starts, read(lacking, at))) & PART;
    const start = usize(read(starts, read(lacking, at))) & ~PART;
    const end = usize(read(ends, read(lacking, at)));
    if (end - start <= MAX_INLINE_BYTES || !mayKeep(start, end, kind)) continue;
    const hash = inline.always(hashBytes(start, end, lowMultiplier));
    store<u64>(8 * usize(long), hash, LONG_KEYS);
    write(LONG_PLACES, long, at);
    write(LONG_BUCKETS, long++, i32(bucketOf(hash, highKeyOfHash(kind))));
  }
  if (long === 0) return count;
  fetchAll(LONG_BUCKETS, long);
  for (let text = 0; text < long; text++) {
    const at = read(LONG_PLACES, text);
    const index = read(lacking, at);
    const low = load<u64>(8 * usize(text), LONG_KEYS);
    const high = highKeyOfHash(usize(read(starts, index)) & PART);
    const entry = candidateIn(read(LONG_BUCKETS, text), low, high);
    const value = v128.load(entry, VALUE);
    if (!hasKey(entry, low, high) || !isRecordOf(value, usize(read(starts, index)) & ~PART, read(ends, index)))
      continue;
    v128.store(values + 16 * usize(index), value);
    write(lacking, at, -1);
  }
  let left = 0;
  for (let at = 0; at < count; at++) {
    write(lacking, left, read(lacking, at));
    left += i32(read(lacking, at) >= 0);
  }
  return left;
}

/** Adds the tokens of one text, with their offsets, if the cache has them. */
export function recall(start: usize, end: usize, kind: usize): bool {
  if (!mayKeep(start, end, kind)) return false;
  const low = inline.always(lowKeyOf(start, end));
  const high = inline.always(highKeyOf(start, end, kind));
  const entry = candidateIn(bucketOf(low, high), low, high);
  const value = v128.load(entry, VALUE);
  if (!hasKey(entry, low, high) || (end - start > MAX_INLINE_BYTES && !isRecordOf(value, start, end))) return false;
  addValue(value);
  return true;
}

/** Keeps the tokens from `firstToken` on as those of a text that started at `origin`, if it may come again. */
export function remember(start: usize, end: usize, kind: usize, firstToken: i32, origin: i32): void {
  if (mayKeep(start, end, kind)) keep(start, end, kind, packTokens(start, end, firstToken, origin));
}

/** The bucket's older entry goes. A text that came twice in one batch is kept once. */
export function keep(start: usize, end: usize, kind: usize, value: v128): void {
  const low = inline.always(lowKeyOf(start, end));
  const high = inline.always(highKeyOf(start, end, kind));
  const bucket = bucketOf(low, high);
  if (hasKey(candidateIn(bucket, low, high), low, high)) return;
  entries += i32(load<u64>(bucket, ENTRY_BYTES + 8) === 0);
  inline.always(putFirst(bucket, low, high, value));
}

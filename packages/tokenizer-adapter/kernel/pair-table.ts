// A hash table from two numbers of 21 bits to one of 22, in eight bytes an entry. It holds the ranks of BPE's merges.
//
// Most lookups wait for memory, and a branch on what they find would keep the next from starting. So a bucket of four
// entries is searched by arithmetic. An entry is its key above its value, and an exclusive or with the wanted key
// leaves a small number, the value, only where the keys are equal: the least of the four is the answer.
//
// The pairs that are there are mostly the same few, and stay in the processor's cache. Those that are not there would
// each fetch a bucket at random, so a Bloom filter, of a twentieth of the size, sends them to one empty bucket instead.
import { allocate, touch, ZEROS } from "./memory";

const VALUE_BITS: u64 = 22;
/** The value of a pair that is not in the table. It is higher than any other. */
export const ABSENT = (1 << 22) - 1;
const BUCKET_BYTES: usize = 32;

let buckets: usize = 0;
let bucketCount: u64 = 0;
let filter: usize = 0;
let filterWords: u64 = 0;

/** With three entries for two buckets, one in fifteen is full, and sends a search on to the next. */
export function createPairTable(pairs: i32): void {
  bucketCount = u64((2 * pairs) / 3 + 2);
  buckets = allocate(BUCKET_BYTES * usize(bucketCount));
  touch(buckets, BUCKET_BYTES * usize(bucketCount));
  filterWords = u64(pairs / 4 + 1);
  filter = allocate(4 * usize(filterWords));
}

export function getPair(first: i32, second: i32): i32 {
  const key = keyOf(first, second);
  return inline.always(searchFrom(inline.always(bucketBehind(filterWordOf(key), key)), key));
}

/** Where the search for a pair starts, given its word of the filter. */
export function bucketBehind(filterWord: usize, key: u64): usize {
  const mayBeThere = (filterBitsOf(key) & ~load<u32>(filterWord)) === 0;
  return select(bucketOf(key), ZEROS, mayBeThere);
}

export function searchFrom(firstBucket: usize, key: u64): i32 {
  let bucket = firstBucket;
  let value = inline.always(valueIn(bucket, key));
  while (i32(isFull(bucket)) & i32(value === ABSENT)) {
    bucket = inline.always(bucketAfter(bucket));
    value = inline.always(valueIn(bucket, key));
  }
  return value;
}

/** Says whether the pair is new. */
export function setPair(first: i32, second: i32, value: i32): bool {
  const key = keyOf(first, second);
  let bucket = bucketOf(key);
  while (isFull(bucket) && valueIn(bucket, key) === ABSENT) bucket = bucketAfter(bucket);
  let slot = bucket;
  while (load<u64>(slot) !== 0 && (load<u64>(slot) ^ key) >> VALUE_BITS !== 0) slot += 8;
  store<u32>(filterWordOf(key), load<u32>(filterWordOf(key)) | filterBitsOf(key));
  const isNew = load<u64>(slot) === 0;
  store<u64>(slot, key | u64(value));
  return isNew;
}

/** It is never 0, which marks a free entry. */
export function keyOf(first: i32, second: i32): u64 {
  return ((u64(first + 1) << 21) | u64(second)) << VALUE_BITS;
}

function hashOf(key: u64): u64 {
  return (key >> VALUE_BITS) * 0x9e3779b97f4a7c15;
}

function bucketOf(key: u64): usize {
  return buckets + BUCKET_BYTES * usize(((hashOf(key) >> 32) * bucketCount) >> 32);
}

export function filterWordOf(key: u64): usize {
  return filter + 4 * usize(((hashOf(key) >> 32) * filterWords) >> 32);
}

/** Two bits of the word. A shift takes only the low five bits of its count. */
function filterBitsOf(key: u64): u32 {
  return (u32(1) << u32(hashOf(key) >> 32)) | (u32(1) << u32(hashOf(key) >> 37));
}

function bucketAfter(bucket: usize): usize {
  return bucket + BUCKET_BYTES < buckets + BUCKET_BYTES * usize(bucketCount) ? bucket + BUCKET_BYTES : buckets;
}

function isFull(bucket: usize): bool {
  return load<u64>(bucket, 24) !== 0;
}

function valueIn(bucket: usize, key: u64): i32 {
  const firstHalf = min(load<u64>(bucket) ^ key, load<u64>(bucket, 8) ^ key);
  const secondHalf = min(load<u64>(bucket, 16) ^ key, load<u64>(bucket, 24) ^ key);
  return i32(min(min(firstHalf, secondHalf), u64(ABSENT)));
}

// The map of the kernel's memory. Buffers have fixed addresses, which compile to constants, and the model's tables
// follow them. The system gives a page only when it is first touched, so a buffer that is seldom filled costs little.
import { MAX_TRIE_NODES, WINDOW_BYTES, WINDOW_UNITS } from "../src/engine/kernel/protocol";

const PAGE_BYTES: usize = 1 << 16;
const CACHE_LINE: usize = 64;
/** Vector loads and stores run past the end of their data, so each buffer has room to spare. */
const SLOTS: usize = usize(WINDOW_BYTES) + CACHE_LINE;

/** A cache line that is never written. */
export const ZEROS: usize = CACHE_LINE;
/** The window's UTF-8. */
export const TEXT: usize = 1024;
/** The window's UTF-16, where a normalizer has rewritten it. */
export const UNITS: usize = TEXT + SLOTS;
/** The UTF-8 of a text that the kernel is to rewrite, and where in it each unit of the result came from. */
export const SOURCE: usize = UNITS + 2 * WINDOW_UNITS + CACHE_LINE;
export const SPANS: usize = SOURCE + SLOTS;

// The added tokens in a text: where each starts and ends, its id, and its place among the tokens.
export const MATCH_STARTS: usize = SPANS + 4 * SLOTS;
export const MATCH_ENDS: usize = MATCH_STARTS + 4 * SLOTS;
export const MATCH_IDS: usize = MATCH_ENDS + 4 * SLOTS;
/** The first is their number. */
export const MATCH_PLACES: usize = MATCH_IDS + 4 * SLOTS;
export const TOKEN_TRIE: usize = MATCH_PLACES + 4 * SLOTS;

/** The address at which each chunk starts, and then the end of the last. */
export const BOUNDS: usize = TOKEN_TRIE + 16 * usize(MAX_TRIE_NODES);
/** The end of each part of a word. */
export const CUTS: usize = BOUNDS + 4 * SLOTS;

// The words and parts into which a batch's new chunks fall: where each starts and ends, and what the cache has for it.
export const PIECE_STARTS: usize = CUTS + 4 * SLOTS;
export const PIECE_ENDS: usize = PIECE_STARTS + 4 * SLOTS;
export const PIECE_VALUES: usize = PIECE_ENDS + 4 * SLOTS;
export const NEW_PIECES: usize = PIECE_VALUES + 16 * SLOTS;
/** For each text that is too long for a key: its hash, its place in the list of what is new, and its bucket. */
export const LONG_KEYS: usize = NEW_PIECES + 4 * SLOTS;
export const LONG_PLACES: usize = LONG_KEYS + 8 * SLOTS;
export const LONG_BUCKETS: usize = LONG_PLACES + 4 * SLOTS;

// The tokens. There is never more than one for each byte.
export const IDS: usize = LONG_BUCKETS + 4 * SLOTS;
export const OFFSETS: usize = IDS + 4 * SLOTS;
export const WORD_IDS: usize = OFFSETS + 8 * SLOTS;

/** Six columns of 32-bit numbers, with a row for each byte of a word, which each model uses in its own way. */
export const SCRATCH: usize = WORD_IDS + 4 * SLOTS;
export const SCRATCH_COLUMN: usize = 4 * SLOTS;

/** The classes of each character, or 0 until the host is asked. */
export const CLASSES: usize = SCRATCH + 6 * SCRATCH_COLUMN;
export const CODE_POINTS: usize = 0x110000;

export const KEY_MASKS: usize = CLASSES + CODE_POINTS;
/** The cache looks up this many chunks together. */
export const BATCH_CHUNKS = 512;
export const CHUNK_VALUES: usize = KEY_MASKS + 512;
export const NEW_CHUNKS: usize = CHUNK_VALUES + 16 * usize(BATCH_CHUNKS);
export const BUCKETS: usize = NEW_CHUNKS + 4 * usize(BATCH_CHUNKS) + CACHE_LINE;
/** An edge runtime may count all the memory, touched or not, against a limit of 128 MB. */
export const MOST_BUCKET_BITS: usize = 18;
export const RECORDS: usize = BUCKETS + (CACHE_LINE << MOST_BUCKET_BITS);
export const RECORDS_END: usize = RECORDS + (1 << 23);

/** The cache is the first allocation, of an instance that has one. */
let allocated: usize = BUCKETS;

/** Zeroed memory that is never freed. Only loading allocates, so the host's views stay valid from then on. */
export function allocate(bytes: usize): usize {
  const address = allocated;
  allocated += (bytes + 2 * CACHE_LINE) & ~(CACHE_LINE - 1);
  const missingPages = i32(allocated / PAGE_BYTES) + 1 - memory.size();
  if (missingPages > 0 && memory.grow(missingPages) < 0) unreachable();
  return address;
}

/** For new memory that will all be used. A page that is read before it is written is asked of the system twice. */
export function touch(address: usize, bytes: usize): void {
  memory.fill(address, 0, bytes);
}

/** Entry `index` of an array of 32-bit numbers. */
export function read(array: usize, index: i32): i32 {
  return load<i32>(array + (usize(index) << 2));
}

export function write(array: usize, index: i32, value: i32): void {
  store<i32>(array + (usize(index) << 2), value);
}

/**
 * Brings the memory at each of a list of addresses into the processor's cache. The loop does nothing else, so dozens
 * of loads are under way at once, where lookups that branch on what they find would wait for one after another.
 */
export function fetchAll(addresses: usize, count: i32): void {
  let bits = 0;
  let at = addresses;
  for (const end = addresses + 4 * usize(count & ~3); at < end; at += 16) {
    bits |=
      load<i32>(load<u32>(at)) |
      load<i32>(load<u32>(at, 4)) |
      load<i32>(load<u32>(at, 8)) |
      load<i32>(load<u32>(at, 12));
  }
  for (; at < addresses + 4 * usize(count); at += 4) bits |= load<i32>(load<u32>(at));
  // Stored, or the compiler would leave the loads out.
  write(addresses, count, bits);
}

// Byte-pair encoding: always merge the pair of lowest rank, and the leftmost of those.
//
// Words are short, so a heap would cost more than it saves. Each pair's rank is packed above its place, and a SIMD
// minimum over all of them gives both the next merge and where it is, with no branch on a rank.
import { createCutTables, noteMerge } from "./cuts";
import { allocate, CODE_POINTS, read, SCRATCH, write } from "./memory";
import { ABSENT, createPairTable, getPair, setPair } from "./pair-table";
import { byteAt, lengthAt, pointAt, widthAt } from "./text";
import { addToken } from "./tokens";
import { endOfToken, indexTokens, startOfToken, vocabularySize } from "./vocabulary";

const PLACE_BITS = 10;
/** The search is quadratic, so a longer word is left to the host. */
const MAX_WORD_BYTES: usize = 1 << PLACE_BITS;
const NO_MERGE = -1;

// The word's symbols, as a linked list. A merged token keeps the place of its left part.
const COLUMN: usize = 4 * MAX_WORD_BYTES + 192;
const SYMBOL_IDS = SCRATCH;
const MERGES = SCRATCH + COLUMN;
const NEXT = SCRATCH + 2 * COLUMN;
const PREVIOUS = SCRATCH + 3 * COLUMN;
const STARTS = SCRATCH + 4 * COLUMN;
const ENDS = SCRATCH + 5 * COLUMN;

export let mergedIds: usize = 0;
/** `ignore_merges`: a word that is a token is not merged. */
export let triesWholeWord = false;
/** The token that a byte starts as, or -1. */
let byteIds: usize = 0;
/** Each character's token plus 1. A byte-level model has none. */
let characterIds: usize = 0;
/** The rank of each pair of bytes. Half of all lookups are of those, and this table stays in the processor's cache. */
let bytePairRanks: usize = 0;

export function loadBpe(
  mergeCount: i32,
  leftIds: usize,
  rightIds: usize,
  mergedIdsAddress: usize,
  byteIdsAddress: usize,
  isByteLevel: bool,
  ignoresMerges: bool,
  mayCut: bool,
): void {
  mergedIds = mergedIdsAddress;
  byteIds = byteIdsAddress;
  triesWholeWord = ignoresMerges;
  createPairTable(mergeCount);
  for (let rank = 0; rank < mergeCount; rank++) setPair(read(leftIds, rank), read(rightIds, rank), rank);
  rankBytePairs();
  if (!isByteLevel) findCharacterTokens();
  if (ignoresMerges) indexTokens();
  if (!mayCut) return;
  createCutTables();
  for (let rank = 0; rank < mergeCount; rank++) noteMerge(read(leftIds, rank), read(rightIds, rank));
}

function rankBytePairs(): void {
  bytePairRanks = allocate(4 << 16);
  for (let pair = 0; pair < 1 << 16; pair++) {
    const left = read(byteIds, pair & 0xff);
    const right = read(byteIds, pair >> 8);
    write(bytePairRanks, pair, (left | right) < 0 ? ABSENT : getPair(left, right));
  }
}

function findCharacterTokens(): void {
  characterIds = allocate(4 * CODE_POINTS);
  for (let id = 0; id < vocabularySize; id++) {
    const start = startOfToken(id);
    if (start + lengthAt(start) === endOfToken(id)) write(characterIds, pointAt(start), id + 1);
  }
}

/** Adds the word's tokens, unless it is too long or has a character that the vocabulary cannot spell. */
export function encodeByMerges(start: usize, end: usize): bool {
  const count = end - start <= MAX_WORD_BYTES ? readSymbols(start, end) : 0;
  if (count === 0) return false;
  for (let merge = lowestMerge(count); merge >>> PLACE_BITS !== ABSENT; merge = lowestMerge(count)) {
    const id = read(mergedIds, merge >>> PLACE_BITS);
    const place = merge & ((1 << PLACE_BITS) - 1);
    const absorbed = read(NEXT, place);
    const next = read(NEXT, absorbed);
    const previous = read(PREVIOUS, place);
    write(SYMBOL_IDS, place, id);
    write(NEXT, place, next);
    write(PREVIOUS, next, place);
    write(MERGES, absorbed, NO_MERGE);
    offerMerge(place, next < count ? inline.always(getPair(id, read(SYMBOL_IDS, next))) : ABSENT);
    if (previous >= 0) offerMerge(previous, inline.always(getPair(read(SYMBOL_IDS, previous), id)));
  }
  for (let place = 0; place < count; place = read(NEXT, place)) {
    addToken(read(SYMBOL_IDS, place), read(STARTS, place), read(ENDS, read(NEXT, place) - 1));
  }
  return true;
}

/** Lists the tokens before any merge: a character's own, or else one for each of its bytes. Returns how many, or 0. */
function readSymbols(start: usize, end: usize): i32 {
  let count = 0;
  let followsByte = false;
  for (let at = start, unit = 0; at < end; ) {
    const characterEnd = at + lengthAt(at);
    const unitEnd = unit + widthAt(at);
    const wholeId = characterIds !== 0 && byteAt(at) >= 0x80 ? read(characterIds, pointAt(at)) - 1 : -1;
    const isByte = wholeId < 0;
    for (; at < characterEnd; at = isByte ? at + 1 : characterEnd, count++) {
      const id = isByte ? read(byteIds, byteAt(at)) : wholeId;
      if (id < 0) return 0;
      write(SYMBOL_IDS, count, id);
      write(NEXT, count, count + 1);
      write(PREVIOUS, count, count - 1);
      write(STARTS, count, unit);
      write(ENDS, count, unitEnd);
      if (isByte && followsByte) offerMerge(count - 1, read(bytePairRanks, load<u16>(at - 1)));
      else if (count > 0) offerMerge(count - 1, getPair(read(SYMBOL_IDS, count - 1), id));
      followsByte = isByte;
    }
    unit = unitEnd;
  }
  v128.store(MERGES + 4 * usize(count - 1), i32x4.splat(NO_MERGE));
  v128.store(MERGES + 4 * usize(count - 1), i32x4.splat(NO_MERGE), 16);
  return count;
}

function offerMerge(place: i32, rank: i32): void {
  write(MERGES, place, (rank << PLACE_BITS) | place);
}

function lowestMerge(count: i32): i32 {
  let lowest = i32x4.min_u(v128.load(MERGES), v128.load(MERGES + 16));
  for (let at: usize = 32; at < 4 * usize(count); at += 32) {
    lowest = i32x4.min_u(lowest, i32x4.min_u(v128.load(at, MERGES), v128.load(at, MERGES + 16)));
  }
  lowest = i32x4.min_u(lowest, v128.shuffle<u32>(lowest, lowest, 2, 3, 0, 1));
  return i32x4.extract_lane(i32x4.min_u(lowest, v128.shuffle<u32>(lowest, lowest, 1, 0, 3, 2)), 0);
}

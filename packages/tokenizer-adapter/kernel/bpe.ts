// Byte-pair encoding: always merge the pair of lowest rank, and the leftmost of those.
//
// Words are short, so a heap would cost more than it saves. Each pair's rank is packed above its place, and a SIMD
// minimum over all of them gives both the next merge and where it is, with no branch on a rank.
import { SEEDED_TOKENS } from "../src/engine/kernel/protocol";
import { findCuts, lowestSplittingRank } from "./cuts";
import { allocate, CODE_POINTS, read, SCRATCH, write } from "./memory";
import { finalRankOf, findReachableTokens, isReachable, leftIds, mergeCount, mergedIdOf, rightIds } from "./merges";
import { ABSENT, firstBucketOf, getPair } from "./pair-table";
import { byteAt, isOneCharacter, lengthAt, pointAt, widthAt } from "./text";
import { addToken } from "./tokens";
import { endOfToken, indexTokens, startOfToken, vocabularySize } from "./vocabulary";

const PLACE_BITS = 10;
/** The search is quadratic, so a longer word is left to the host. */
const MAX_WORD_BYTES: usize = 1 << PLACE_BITS;
const NO_MERGE = -1;

// A word's symbols, as a linked list at the places from `first` up to `last`. A merged token keeps the place of its
// left part.
const COLUMN: usize = 4 * MAX_WORD_BYTES + 192;
const SYMBOL_IDS = SCRATCH;
const MERGES = SCRATCH + COLUMN;
const NEXT = SCRATCH + 2 * COLUMN;
const PREVIOUS = SCRATCH + 3 * COLUMN;
const STARTS = SCRATCH + 4 * COLUMN;
const ENDS = SCRATCH + 5 * COLUMN;

export let isBpe = false;
/** `ignore_merges`: a word that is a token is not merged. */
export let triesWholeWord = false;
/** The token that a byte starts as, or -1. */
let byteIds: usize = 0;
let isByteLevel = false;
/** The token of each character beyond ASCII, plus 1. */
let characterIds: usize = 0;
/** The rank of each pair of bytes. Half of all lookups are of those, and this table stays in the processor's cache. */
let bytePairRanks: usize = 0;

/** The vocabulary and the merges are loaded first. */
export function loadBpe(byteIdsAddress: usize, spellsBytes: bool, ignoresMerges: bool, mayCut: bool): void {
  isBpe = true;
  byteIds = byteIdsAddress;
  isByteLevel = spellsBytes;
  triesWholeWord = ignoresMerges;
  rankBytePairs();
  if (ignoresMerges) indexTokens();
  if (mayCut) findCuts();
  if (isByteLevel) findReachableTokens(byteIds, ignoresMerges ? 0 : SEEDED_TOKENS);
  characterIds = allocate(4 * CODE_POINTS);
  if (mayCut || !isByteLevel) for (let id = 0; id < vocabularySize; id++) noteCharacter(id);
}

function rankBytePairs(): void {
  bytePairRanks = allocate(4 << 16);
  for (let pair = 0; pair < 1 << 16; pair++) write(bytePairRanks, pair, ABSENT);
  // For each token of a byte, that byte plus 1.
  const bytes = allocate(4 * usize(vocabularySize));
  let highestId = 0;
  for (let byte = 0; byte < 256; byte++) {
    if (read(byteIds, byte) >= 0) write(bytes, read(byteIds, byte), byte + 1);
    highestId = max(highestId, read(byteIds, byte));
  }
  for (let rank = 0; rank < mergeCount; rank++) {
    if (max(read(leftIds, rank), read(rightIds, rank)) > highestId) continue;
    const left = read(bytes, read(leftIds, rank)) - 1;
    const right = read(bytes, read(rightIds, rank)) - 1;
    if ((left | right) >= 0) write(bytePairRanks, left | (right << 8), rank);
  }
}

function noteCharacter(id: i32): void {
  const start = startOfToken(id);
  if (!isOneCharacter(start, endOfToken(id)) || (isByteLevel && !isReachable(id))) return;
  write(characterIds, pointAt(start), id + 1);
}

/** Adds the word's tokens, unless it is too long or has a character that the vocabulary cannot spell. */
export function encodeByMerges(start: usize, end: usize): bool {
  const last = end - start <= MAX_WORD_BYTES ? readSymbols(start, end, 0) : 0;
  if (last === 0) return false;
  for (let place = inline.always(mergeLowest(0, last)); place >= 0; place = inline.always(mergeLowest(0, last))) {
    inline.always(rankNewPairs(place, 0, last));
  }
  addSymbols(0, last);
  return true;
}

/** Merges the pair of lowest rank and returns its place, or else -1. */
export function mergeLowest(first: i32, last: i32): i32 {
  const merge = inline.always(lowestMerge(first, last));
  if (merge >>> PLACE_BITS === ABSENT) return -1;
  const place = merge & ((1 << PLACE_BITS) - 1);
  const absorbed = read(NEXT, place);
  const next = read(NEXT, absorbed);
  write(SYMBOL_IDS, place, mergedIdOf(merge >>> PLACE_BITS));
  write(NEXT, place, next);
  write(PREVIOUS, next, place);
  write(MERGES, absorbed, NO_MERGE);
  return place;
}

/** Looks up the two pairs that a merge has made with its neighbours. */
export function rankNewPairs(place: i32, first: i32, last: i32): void {
  const id = read(SYMBOL_IDS, place);
  const next = read(NEXT, place);
  const previous = read(PREVIOUS, place);
  offerMerge(place, next < last ? inline.always(getPair(id, read(SYMBOL_IDS, next))) : ABSENT);
  if (previous >= first) offerMerge(previous, inline.always(getPair(read(SYMBOL_IDS, previous), id)));
}

/** Writes the two addresses that `rankNewPairs` will read. At the edge of a word, one is of no use, and does no harm. */
export function listNewBuckets(place: i32, list: usize): void {
  const id = read(SYMBOL_IDS, place);
  write(list, 0, i32(inline.always(firstBucketOf(id, read(SYMBOL_IDS, read(NEXT, place))))));
  write(list, 1, i32(inline.always(firstBucketOf(read(SYMBOL_IDS, read(PREVIOUS, place)), id))));
}

export function addSymbols(first: i32, last: i32): void {
  for (let place = first; place < last; place = read(NEXT, place)) {
    addToken(read(SYMBOL_IDS, place), read(STARTS, place), read(ENDS, read(NEXT, place) - 1));
  }
}

/** Lists the tokens before any merge: a character's own, or else one for each of its bytes. Returns `last`, or 0. */
export function readSymbols(start: usize, end: usize, first: i32): i32 {
  let place = first;
  let followsByte = false;
  for (let at = start, unit = 0; at < end; ) {
    const characterEnd = at + lengthAt(at);
    const unitEnd = unit + widthAt(at);
    const wholeId = byteAt(at) >= 0x80 ? wholeCharacterId(at, start, end) : -1;
    const isByte = wholeId < 0;
    for (; at < characterEnd; at = isByte ? at + 1 : characterEnd, place++) {
      const id = isByte ? read(byteIds, byteAt(at)) : wholeId;
      if (id < 0) return 0;
      write(SYMBOL_IDS, place, id);
      write(NEXT, place, place + 1);
      write(PREVIOUS, place, place - 1);
      write(STARTS, place, unit);
      write(ENDS, place, unitEnd);
      if (isByte && followsByte) offerMerge(place - 1, read(bytePairRanks, load<u16>(at - 1)));
      else if (place > first) offerMerge(place - 1, getPair(read(SYMBOL_IDS, place - 1), id));
      followsByte = isByte;
    }
    unit = unitEnd;
  }
  v128.store(MERGES + 4 * usize(place - 1), i32x4.splat(NO_MERGE));
  v128.store(MERGES + 4 * usize(place - 1), i32x4.splat(NO_MERGE), 16);
  return place;
}

/**
 * The token that the character at `at` starts as, or -1. In a byte-level model, to start so saves most of the merges of
 * Thai or Chinese. That is right if no neighbour can take a part of the character before its own merges are done.
 */
function wholeCharacterId(at: usize, start: usize, end: usize): i32 {
  const id = read(characterIds, pointAt(at)) - 1;
  if (id < 0 || !isByteLevel) return id;
  const next = at + lengthAt(at);
  const before = at > start ? lowestSplittingRank(at) : ABSENT;
  const after = next < end ? lowestSplittingRank(next) : ABSENT;
  return finalRankOf(id) < min(before, after) ? id : -1;
}

function offerMerge(place: i32, rank: i32): void {
  write(MERGES, place, (rank << PLACE_BITS) | place);
}

function lowestMerge(first: i32, last: i32): i32 {
  let at: usize = 4 * usize(first);
  let lowest = i32x4.min_u(v128.load(at, MERGES), v128.load(at, MERGES + 16));
  for (at += 32; at < 4 * usize(last); at += 32) {
    lowest = i32x4.min_u(lowest, i32x4.min_u(v128.load(at, MERGES), v128.load(at, MERGES + 16)));
  }
  lowest = i32x4.min_u(lowest, v128.shuffle<u32>(lowest, lowest, 2, 3, 0, 1));
  return i32x4.extract_lane(i32x4.min_u(lowest, v128.shuffle<u32>(lowest, lowest, 1, 0, 3, 2)), 0);
}

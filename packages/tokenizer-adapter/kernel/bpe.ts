// Byte-pair encoding: always merge the pair of lowest rank, and the leftmost of those.
//
// Words are short, so a heap would cost more than it saves. Each pair's rank is packed above its place, and a SIMD
// minimum over all of them gives both the next merge and where it is, with no branch on a rank.
import { hasSymbolJoint, lowestSplittingRank, noteJoints, noteKnownCharacters } from "./cuts";
import { allocate, CODE_POINTS, fetchAll, read, SCRATCH, write } from "./memory";
import {
  finalRankOf,
  findReachableTokens,
  isReachable,
  leftIds,
  mergeCount,
  mergedIdOf,
  rightIds,
  tiedMergeOf,
} from "./merges";
import { ABSENT, bucketBehind, filterWordOf, getPair, keyOf, searchFrom } from "./pair-table";
import { byteAt, isOneCharacter, lengthAt, pointAt, widthAt } from "./text";
import { addToken } from "./tokens";
import { endOfToken, indexTokens, startOfToken, vocabularySize } from "./vocabulary";

const PLACE_BITS = 10;
/** The search is quadratic, so a longer word is left to the host. */
const MAX_WORD_SYMBOLS = 1000;
/** It stands before and after a word and merges with nothing, so that an edge needs no branch. */
const EDGE = 1 << 20;
const NO_MERGE = -1;

// A word's symbols, as a linked list at the places from `first` up to `last`. A merged token keeps the place of its
// left part.
const COLUMN: usize = (4 << PLACE_BITS) + 192;
const SYMBOL_IDS = SCRATCH;
const MERGES = SCRATCH + COLUMN;
const NEXT = SCRATCH + 2 * COLUMN;
const PREVIOUS = SCRATCH + 3 * COLUMN;
const STARTS = SCRATCH + 4 * COLUMN;
const ENDS = SCRATCH + 5 * COLUMN;
// The pairs whose ranks are asked for.
const ASKED_KEYS = SCRATCH + 6 * COLUMN;
const ASKED_PLACES = ASKED_KEYS + 2 * COLUMN;
const ASKED_BUCKETS = ASKED_PLACES + COLUMN;

/** The pairs of the words that were last read, whose ranks are asked for and not yet taken. */
let firstPairs = 0;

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
  if (mayCut) noteJoints();
  if (isByteLevel) findReachableTokens(byteIds, false);
  characterIds = allocate(4 * CODE_POINTS);
  if (mayCut || !isByteLevel) for (let id = 0; id < vocabularySize; id++) noteCharacter(id);
  if (mayCut && !isByteLevel && read(byteIds, 0x80) < 0) noteKnownCharacters(byteIds, characterIds);
}

/** Until this is called, only tokens that may be one character are known to be reachable. */
export function findAllReachableTokens(): void {
  findReachableTokens(byteIds, true);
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
    if ((left | right) >= 0)
      write(bytePairRanks, left | (right << 8), getPair(read(leftIds, rank), read(rightIds, rank)));
  }
}

function noteCharacter(id: i32): void {
  const start = startOfToken(id);
  if (!isOneCharacter(start, endOfToken(id)) || (isByteLevel && !isReachable(id))) return;
  write(characterIds, pointAt(start), id + 1);
}

/** Adds the word's tokens, unless it is too long or has a character that the vocabulary cannot spell. */
export function encodeByMerges(start: usize, end: usize): bool {
  const last = readSymbols(start, end, 1, MAX_WORD_SYMBOLS);
  if (last === 0) return false;
  endWord(1, last, 8);
  rankFirstPairs();
  for (let place = inline.always(mergeLowest(1, last)); place >= 0; place = inline.always(mergeLowest(1, last))) {
    inline.always(askForRanks(place, 0));
    takeRanks(2);
  }
  addSymbols(1, last);
  return true;
}

/** Merges the pair of lowest rank and returns its place, or else -1. */
export function mergeLowest(first: i32, last: i32): i32 {
  const merge = inline.always(lowestMerge(first, last));
  if (merge >>> PLACE_BITS === ABSENT) return -1;
  const place = merge & ((1 << PLACE_BITS) - 1);
  const absorbed = read(NEXT, place);
  const next = read(NEXT, absorbed);
  const id = inline.always(mergedIdOf(merge >>> PLACE_BITS));
  write(SYMBOL_IDS, place, id >= 0 ? id : tiedMergeOf(read(SYMBOL_IDS, place), read(SYMBOL_IDS, absorbed)));
  write(NEXT, place, next);
  write(PREVIOUS, next, place);
  write(MERGES, absorbed, NO_MERGE);
  return place;
}

/** Lists the two pairs that a merge has made with its neighbours, from number `asked` on. */
export function askForRanks(place: i32, asked: i32): void {
  const id = read(SYMBOL_IDS, place);
  const previous = read(PREVIOUS, place);
  inline.always(askForRank(keyOf(id, read(SYMBOL_IDS, read(NEXT, place))), place, asked));
  inline.always(askForRank(keyOf(read(SYMBOL_IDS, previous), id), previous, asked + 1));
}

function askForRank(key: u64, place: i32, asked: i32): void {
  store<u64>(8 * usize(asked), key, ASKED_KEYS);
  write(ASKED_PLACES, asked, place);
  write(ASKED_BUCKETS, asked, i32(inline.always(filterWordOf(key))));
}

/** No lookup depends on another, so the filter's words are fetched together, and then the buckets. */
export function takeRanks(asked: i32): void {
  fetchAll(ASKED_BUCKETS, asked);
  for (let at = 0; at < asked; at++) {
    write(
      ASKED_BUCKETS,
      at,
      i32(inline.always(bucketBehind(read(ASKED_BUCKETS, at), load<u64>(8 * usize(at), ASKED_KEYS)))),
    );
  }
  fetchAll(ASKED_BUCKETS, asked);
  for (let at = 0; at < asked; at++) {
    offerMerge(
      read(ASKED_PLACES, at),
      inline.always(searchFrom(read(ASKED_BUCKETS, at), load<u64>(8 * usize(at), ASKED_KEYS))),
    );
  }
}

export function addSymbols(first: i32, last: i32): void {
  for (let place = first; place < last; place = read(NEXT, place)) {
    addToken(read(SYMBOL_IDS, place), read(STARTS, place), read(ENDS, read(NEXT, place) - 1));
  }
}

/**
 * Lists the tokens before any merge: a character's own, or else one for each of its bytes. Returns `last`, or 0 for a
 * word that has more than `most` of them, or that only the host can encode.
 */
export function readSymbols(start: usize, end: usize, first: i32, most: i32): i32 {
  if (hasSymbolJoint(start, end)) return 0;
  const ids = byteIds;
  const ranks = bytePairRanks;
  let place = first;
  let asked = firstPairs;
  let followsByte = true;
  for (let at = start, unit = 0; at < end; ) {
    if (place >= first + most) return 0;
    // The rank that the first byte offers falls to the place before the word, which is never searched.
    if (byteAt(at) < 0x80 && followsByte) {
      if (read(ids, byteAt(at)) < 0) return 0;
      inline.always(putSymbol(place, read(ids, byteAt(at)), unit, ++unit));
      offerMerge(place++ - 1, read(ranks, load<u16>(at++ - 1)));
      continue;
    }
    const characterEnd = at + lengthAt(at);
    const unitEnd = unit + widthAt(at);
    const wholeId = byteAt(at) >= 0x80 ? wholeCharacterId(at, start, end) : -1;
    const isByte = wholeId < 0;
    for (; at < characterEnd; at = isByte ? at + 1 : characterEnd, place++) {
      const id = isByte ? read(ids, byteAt(at)) : wholeId;
      if (id < 0) return 0;
      inline.always(putSymbol(place, id, unit, unitEnd));
      if (isByte && followsByte) offerMerge(place - 1, read(ranks, load<u16>(at - 1)));
      else if (place > first) inline.always(askForRank(keyOf(read(SYMBOL_IDS, place - 1), id), place - 1, asked++));
      followsByte = isByte;
    }
    unit = unitEnd;
  }
  if (place > first + most) return 0;
  firstPairs = asked;
  return place;
}

/** Comes after the words are read, and before their first merge. */
export function rankFirstPairs(): void {
  takeRanks(firstPairs);
  firstPairs = 0;
}

function putSymbol(place: i32, id: i32, start: i32, end: i32): void {
  write(SYMBOL_IDS, place, id);
  write(NEXT, place, place + 1);
  write(PREVIOUS, place, place - 1);
  write(STARTS, place, start);
  write(ENDS, place, end);
}

/** Marks a word's edges, and that the `spare` places after its last pair have no merge. */
export function endWord(first: i32, last: i32, spare: i32): void {
  write(SYMBOL_IDS, first - 1, EDGE);
  write(SYMBOL_IDS, last, EDGE);
  for (let at = last - 1; at < last - 1 + spare; at += 4) v128.store(4 * usize(at), i32x4.splat(NO_MERGE), MERGES);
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

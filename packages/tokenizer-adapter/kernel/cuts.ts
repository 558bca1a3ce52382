// Where a word can be cut without changing its tokens: between two characters that no merge joins.
//
// To a split pattern, a clause of Chinese or Thai is one word, and to SentencePiece the whole text is. Such words never
// come again, but their parts do, so the cache can hold those. The tables may say that two characters are joined when
// they are not, which costs a cut and nothing else.
import { allocate, read, write } from "./memory";
import { leftIds, mergeCount, rightIds } from "./merges";
import { ABSENT } from "./pair-table";
import { byteAt, isContinuation, lengthAt, pointAt, TOP_BITS } from "./text";
import { endOfToken, startOfToken } from "./vocabulary";

const HASH_BITS: u32 = 21;

/** By the two bytes around the joint: for two ASCII characters, and where a merge sees only part of a character. */
let joinedBytes: usize = 0;
/** A bit for the hash of each other pair of characters. */
let joinedCharacters: usize = 0;
/** By the two bytes around the joint: how far below `ABSENT` the first merge is that sees only part of a character. */
let splittingRanks: usize = 0;
/** Where unknown characters in a row are one token: the token of each character beyond ASCII, plus 1. */
let knownCharacters: usize = 0;
/** By the two bytes around the joint: the first joints of SentencePiece's user-defined symbols. */
let symbolJoints: usize = 0;

export function noteJoints(): void {
  joinedBytes = allocate(1 << 16);
  joinedCharacters = allocate(1 << (HASH_BITS - 3));
  splittingRanks = allocate(4 << 16);
  for (let rank = mergeCount - 1; rank >= 0; rank--) noteMerge(rank, read(leftIds, rank), read(rightIds, rank));
}

function noteMerge(rank: i32, leftId: i32, rightId: i32): void {
  const leftStart = startOfToken(leftId);
  const leftEnd = endOfToken(leftId);
  const right = startOfToken(rightId);
  const rightEnd = endOfToken(rightId);
  if (leftStart === leftEnd || right === rightEnd || isContinuation(right)) return;
  let left = leftEnd - 1;
  while (left > leftStart && isContinuation(left)) left--;
  const areWhole = !isContinuation(left) && left + lengthAt(left) === leftEnd && right + lengthAt(right) <= rightEnd;
  if (areWhole) {
    joinCharacters(left, right);
  } else {
    const bytes = byteAt(leftEnd - 1) | (byteAt(right) << 8);
    store<u8>(joinedBytes + bytes, 1);
    write(splittingRanks, bytes, ABSENT - rank);
  }
}

function joinCharacters(left: usize, right: usize): void {
  if ((byteAt(left) | byteAt(right)) < 0x80) {
    store<u8>(joinedBytes + (byteAt(left) | (byteAt(right) << 8)), 1);
  } else {
    const bit = hashOf(characterAt(left), characterAt(right));
    store<u8>(joinedCharacters + (bit >> 3), byteAt(joinedCharacters + (bit >> 3)) | (1 << (bit & 7)));
  }
}

/** Unknown characters in a row may be one token, so there is no cut before one. */
export function noteKnownCharacters(byteIds: usize, characterIds: usize): void {
  knownCharacters = characterIds;
  for (let byte = 0; byte < 0x80; byte++) if (read(byteIds, byte) < 0) memory.fill(joinedBytes + (byte << 8), 1, 256);
}

/** A user-defined symbol is taken whole before any merge. It is never cut, and a word that may have one is the host's. */
export function noteSymbol(id: i32): void {
  const start = startOfToken(id);
  if (symbolJoints === 0) symbolJoints = allocate(1 << 16);
  for (let left = start, at = start + lengthAt(start); at < endOfToken(id); left = at, at += lengthAt(at)) {
    if (left === start) store<u8>(symbolJoints + usize(load<u16>(at - 1)), 1);
    if (joinedBytes !== 0) joinCharacters(left, at);
  }
}

export function hasSymbolJoint(start: usize, end: usize): bool {
  if (symbolJoints === 0) return false;
  for (let at = start; at + 1 < end; at++) if (byteAt(symbolJoints + usize(load<u16>(at))) !== 0) return true;
  return false;
}

/** The lowest rank at which a merge across the joint before `at` may take only a part of a character. */
export function lowestSplittingRank(at: usize): i32 {
  return ABSENT - read(splittingRanks, load<u16>(at - 1));
}

/**
 * Lists the end of each part of a word at `ends`, and returns their number. Each place is written, and counted only if
 * it is a cut, since a branch on that would be mispredicted.
 */
export function findCuts(start: usize, end: usize, ends: usize): i32 {
  const bytePairs = joinedBytes;
  const characterPairs = joinedCharacters;
  const known = knownCharacters;
  let out = ends;
  for (let left = start, at = bytePairs ? start + lengthAt(start) : end; at < end; ) {
    if (at + 8 <= end && ((load<u64>(at - 1) | load<u64>(at)) & TOP_BITS) === 0) {
      // Eight joints of ASCII. Prose seldom has more than three cuts among them.
      let cuts =
        ~(inline.always(joinedOfFour(bytePairs, at)) | (inline.always(joinedOfFour(bytePairs, at + 4)) << 4)) & 0xff;
      const cutsEnd = out + 4 * usize(popcnt(cuts));
      do {
        cuts = writeCut(out + 8, at, writeCut(out + 4, at, writeCut(out, at, cuts)));
        out += 12;
      } while (cuts !== 0);
      out = cutsEnd;
      left = at + 7;
      at += 8;
      continue;
    }
    const bytes = u32(load<u16>(at - 1));
    let isJoined = byteAt(bytePairs + bytes);
    store<u32>(out, at);
    if ((bytes & 0x8080) === 0) {
      left = at++;
    } else {
      const bit = hashOf(characterAt(left), characterAt(at));
      isJoined |= (byteAt(characterPairs + (bit >> 3)) >> (bit & 7)) & 1;
      if (known !== 0 && bytes >= 0x8000) isJoined |= u32(read(known, inline.always(pointAt(at))) === 0);
      left = at;
      at += lengthAt(at);
    }
    out += 4 - 4 * isJoined;
  }
  store<u32>(out, end);
  return i32((out - ends) >> 2) + 1;
}

/** A bit for each of four joints of ASCII, the first of which is before `at`. */
function joinedOfFour(bytePairs: usize, at: usize): u32 {
  return (
    byteAt(bytePairs + load<u16>(at - 1)) |
    (byteAt(bytePairs + load<u16>(at)) << 1) |
    (byteAt(bytePairs + load<u16>(at, 1)) << 2) |
    (byteAt(bytePairs + load<u16>(at, 2)) << 3)
  );
}

function writeCut(out: usize, at: usize, cuts: u32): u32 {
  store<u32>(out, at + ctz(cuts));
  return cuts & (cuts - 1);
}

/** The character's bytes, as one number. */
function characterAt(at: usize): u32 {
  return load<u32>(at) << (32 - 8 * u32(lengthAt(at)));
}

function hashOf(left: u32, right: u32): u32 {
  return u32((((u64(left) << 32) | u64(right)) * 0x9e3779b97f4a7c15) >> u64(64 - HASH_BITS));
}

// Where a word can be cut without changing its tokens: between two characters that no merge joins.
//
// To a split pattern, a clause of Chinese or Thai is one word, and to SentencePiece the whole text is. Such words never
// come again, but their parts do, so the cache can hold those. The tables may say that two characters are joined when
// they are not, which costs a cut and nothing else.
import { allocate, read, write } from "./memory";
import { leftIds, mergeCount, rightIds } from "./merges";
import { ABSENT } from "./pair-table";
import { byteAt, isContinuation, lengthAt } from "./text";
import { endOfToken, startOfToken } from "./vocabulary";

const HASH_BITS: u32 = 21;

/** By the two bytes around the joint: for two ASCII characters, and where a merge sees only part of a character. */
let joinedBytes: usize = 0;
/** A bit for the hash of each other pair of characters. */
let joinedCharacters: usize = 0;
/** By the two bytes around the joint: how far below `ABSENT` the first merge is that sees only part of a character. */
let splittingRanks: usize = 0;

export function findCuts(): void {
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
  if (areWhole && (byteAt(left) | byteAt(right)) >= 0x80) {
    const bit = hashOf(characterAt(left), characterAt(right));
    store<u8>(joinedCharacters + (bit >> 3), byteAt(joinedCharacters + (bit >> 3)) | (1 << (bit & 7)));
  } else {
    const bytes = byteAt(leftEnd - 1) | (byteAt(right) << 8);
    store<u8>(joinedBytes + bytes, 1);
    if (!areWhole) write(splittingRanks, bytes, ABSENT - rank);
  }
}

/** The lowest rank at which a merge across the joint before `at` may take only a part of a character. */
export function lowestSplittingRank(at: usize): i32 {
  return ABSENT - read(splittingRanks, load<u16>(at - 1));
}

/** The first place after `start` where the word can be cut, or else its end. */
export function nextCut(start: usize, end: usize): usize {
  if (joinedBytes === 0) return end;
  let left = start;
  let at = start + lengthAt(start);
  for (; at < end; at += lengthAt(at)) {
    const bytes = u32(load<u16>(at - 1));
    if (byteAt(joinedBytes + bytes) === 0) {
      if ((bytes & 0x8080) === 0) break;
      const bit = hashOf(characterAt(left), characterAt(at));
      if ((byteAt(joinedCharacters + (bit >> 3)) & (1 << (bit & 7))) === 0) break;
    }
    left = at;
  }
  return at;
}

/** The character's bytes, as one number. */
function characterAt(at: usize): u32 {
  return load<u32>(at) << (32 - 8 * u32(lengthAt(at)));
}

function hashOf(left: u32, right: u32): u32 {
  return u32((((u64(left) << 32) | u64(right)) * 0x9e3779b97f4a7c15) >> u64(64 - HASH_BITS));
}

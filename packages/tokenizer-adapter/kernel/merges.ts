// BPE's merges, and what can be known from them before any text comes.
//
// A token need not be what its own text merges to. With the merges `b c`, `a b` and `ab c`, the text `abc` stops at
// `a`, `bc`. A token that is, we call reachable. The kernel takes two short cuts with those: the cache is seeded with
// them, and a character whose bytes are sure to become one starts as that token.
import { allocate, read, write } from "./memory";
import { createPairTable, getPair, setPair } from "./pair-table";
import { endOfToken, startOfToken, vocabularySize } from "./vocabulary";

/** A byte's token is there before any merge. */
const FROM_THE_START = -1;
const UNREACHED = -2;
/** Some merge takes the token before any makes it, so merges around it may not come in the order of their ranks. */
const OUT_OF_ORDER = -3;
const MAX_CHARACTER_BYTES: usize = 4;
/** Above every id. With it, a pair's value is the token that it makes, and not its rank. */
const TIED = 1 << 20;

export let mergeCount = 0;
export let leftIds: usize = 0;
export let rightIds: usize = 0;
let mergedIds: usize = 0;
/** Where the merges make the tokens in order, as most do, the id of the first; else -1. It saves a wait for memory. */
let firstMergedId = -1;
/** The later rank holds, so the ranks in the list cannot be trusted. */
let repeatsAPair = false;
/** For each token, the rank of the merge that makes it out of its own text. */
let finalRanks: usize = 0;

/**
 * SentencePiece's merges may tie, and then `ranks` has for each the index of the first with its score; else it is 0.
 * Such a rank does not tell which token a merge makes, so the pair table has that too.
 */
export function loadMerges(count: i32, left: usize, right: usize, merged: usize, ranks: usize): void {
  mergeCount = count;
  leftIds = left;
  rightIds = right;
  mergedIds = merged;
  firstMergedId = read(merged, 0);
  finalRanks = allocate(4 * usize(vocabularySize));
  let tied = 0;
  for (let index = 0; index < count; index++) tied += i32(isTied(ranks, index));
  createPairTable(count + tied);
  for (let index = 0; index < count; index++) {
    if (!setPair(read(left, index), read(right, index), ranks ? read(ranks, index) : index)) repeatsAPair = true;
    if (isTied(ranks, index)) {
      setPair(read(left, index) | TIED, read(right, index), read(merged, index));
      write(merged, index, -1);
    }
    if (read(merged, index) !== firstMergedId + index) firstMergedId = -1;
  }
}

function isTied(ranks: usize, index: i32): bool {
  return ranks !== 0 && (read(ranks, index) < index || (index + 1 < mergeCount && read(ranks, index + 1) === index));
}

/** The token that the merge of this rank makes, or -1 if several have the rank. */
export function mergedIdOf(rank: i32): i32 {
  return firstMergedId >= 0 ? firstMergedId + rank : read(mergedIds, rank);
}

export function tiedMergeOf(left: i32, right: i32): i32 {
  return getPair(left | TIED, right);
}

/** Looks at all tokens of a byte-level model, or at those that are short enough to be one character. */
export function findReachableTokens(byteIds: usize, takesAll: bool): void {
  for (let id = 0; id < vocabularySize; id++) write(finalRanks, id, UNREACHED);
  for (let byte = 0; byte < 256; byte++) {
    if (read(byteIds, byte) >= 0) write(finalRanks, read(byteIds, byte), FROM_THE_START);
  }
  for (let rank = 0; rank < mergeCount && !repeatsAPair; rank++) noteReach(rank, takesAll);
}

function noteReach(rank: i32, takesAll: bool): void {
  const left = read(leftIds, rank);
  const right = read(rightIds, rank);
  const id = mergedIdOf(rank);
  if (finalRankOf(left) === UNREACHED) write(finalRanks, left, OUT_OF_ORDER);
  if (finalRankOf(right) === UNREACHED) write(finalRanks, right, OUT_OF_ORDER);
  if (!takesAll && endOfToken(id) - startOfToken(id) > MAX_CHARACTER_BYTES) return;
  if (finalRankOf(id) !== UNREACHED || !isReachable(left) || !isReachable(right)) return;
  if (staysApart(left, right)) write(finalRanks, id, rank);
}

/**
 * Whether two reachable tokens, side by side, are both made before any merge joins a part of one to a part of the
 * other. It undoes their merges at the joint, the latest first, and asks about each pair that meets there.
 */
function staysApart(leftToken: i32, rightToken: i32): bool {
  let left = leftToken;
  let right = rightToken;
  while (max(finalRankOf(left), finalRankOf(right)) !== FROM_THE_START) {
    const undoesLeft = finalRankOf(left) > finalRankOf(right);
    const undone = undoesLeft ? finalRankOf(left) : finalRankOf(right);
    if (undoesLeft) left = read(rightIds, undone);
    else right = read(leftIds, undone);
    // Of two merges of one rank, the one on the left comes first.
    if (getPair(left, right) < undone + i32(!undoesLeft)) return false;
  }
  return true;
}

/** It may say no of a token that is reachable, which only costs a short cut. */
export function isReachable(id: i32): bool {
  return finalRankOf(id) >= FROM_THE_START;
}

export function finalRankOf(id: i32): i32 {
  return read(finalRanks, id);
}

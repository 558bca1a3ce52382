// BPE's merges, and what can be known from them before any text comes.
//
// A token need not be what its own text merges to. With the merges `b c`, `a b` and `ab c`, the text `abc` stops at
// `a`, `bc`. A token that is, we call reachable. The kernel takes two short cuts with those: the cache starts out with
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

export function loadMerges(count: i32, left: usize, right: usize, merged: usize): void {
  mergeCount = count;
  leftIds = left;
  rightIds = right;
  mergedIds = merged;
  firstMergedId = read(merged, 0);
  createPairTable(count);
  for (let rank = 0; rank < count; rank++) {
    if (!setPair(read(left, rank), read(right, rank), rank)) repeatsAPair = true;
    if (read(merged, rank) !== read(merged, 0) + rank) firstMergedId = -1;
  }
}

export function mergedIdOf(rank: i32): i32 {
  return firstMergedId >= 0 ? firstMergedId + rank : read(mergedIds, rank);
}

/** Looks at the tokens of a byte-level model that are below `idLimit`, or short enough to be one character. */
export function findReachableTokens(byteIds: usize, idLimit: i32): void {
  finalRanks = allocate(4 * usize(vocabularySize));
  for (let id = 0; id < vocabularySize; id++) write(finalRanks, id, UNREACHED);
  for (let byte = 0; byte < 256; byte++) {
    if (read(byteIds, byte) >= 0) write(finalRanks, read(byteIds, byte), FROM_THE_START);
  }
  for (let rank = 0; rank < mergeCount && !repeatsAPair; rank++) noteReach(rank, idLimit);
}

function noteReach(rank: i32, idLimit: i32): void {
  const left = read(leftIds, rank);
  const right = read(rightIds, rank);
  const id = mergedIdOf(rank);
  if (finalRankOf(left) === UNREACHED) write(finalRanks, left, OUT_OF_ORDER);
  if (finalRankOf(right) === UNREACHED) write(finalRanks, right, OUT_OF_ORDER);
  if (id >= idLimit && endOfToken(id) - startOfToken(id) > MAX_CHARACTER_BYTES) return;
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

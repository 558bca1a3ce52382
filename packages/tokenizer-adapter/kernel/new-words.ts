// Merges the new words of a batch side by side, and puts them into the cache before the batch is looked up.
//
// A merge waits for the ranks that the one before it has asked for, so a word on its own is a chain of waits for
// memory. Here each of up to 32 words takes one merge in turn, and the ranks that they all need are fetched together.
// Only short words are taken so. The others are fewer, and their parts are often known.
import { addSymbols, listNewBuckets, mergeLowest, rankNewPairs, readSymbols, triesWholeWord } from "./bpe";
import { isShortAndNew, remember, WORDS } from "./cache";
import { boundAt } from "./chunks";
import { fetchAll, read, SCRATCH, SCRATCH_COLUMN, write } from "./memory";
import { endOfSection, endOfWord } from "./scanners";
import { countUnits } from "./text";
import { moveTo, position, tokenCount } from "./tokens";
import { findToken } from "./vocabulary";

const MAX_WORDS = 32;
/** Word number `n` has its symbols from place `n` times this on. */
const PLACES_PER_WORD = 32;

// For each word: its index in the batch, and the end of its places.
const INDEXES = SCRATCH + SCRATCH_COLUMN;
const LASTS = INDEXES + 4 * usize(MAX_WORDS);
/** A place in each word that may still have a merge: that of its latest. */
const UNFINISHED = LASTS + 4 * usize(MAX_WORDS);
const BUCKETS_TO_FETCH = UNFINISHED + 4 * usize(MAX_WORDS);

export function mergeNewWords(firstChunk: i32, chunks: i32): void {
  let words = 0;
  for (let index = 0; index < chunks; index++) {
    if (!inline.always(isShortAndNew(index)) || !takeWord(firstChunk, index, words) || ++words < MAX_WORDS) continue;
    finishWords(firstChunk, words);
    words = 0;
  }
  if (words > 0) finishWords(firstChunk, words);
}

/** Lists a chunk's symbols as word number `word`, if the chunk is one word that needs merging. */
function takeWord(firstChunk: i32, index: i32, word: i32): bool {
  const start = boundAt(firstChunk + index);
  const end = boundAt(firstChunk + index + 1);
  if (endOfWord(start, endOfSection(start, end)) < end || (triesWholeWord && findToken(start, end) >= 0)) return false;
  write(INDEXES, word, index);
  write(LASTS, word, readSymbols(start, end, word * PLACES_PER_WORD));
  write(UNFINISHED, word, word * PLACES_PER_WORD);
  return read(LASTS, word) > 0;
}

function finishWords(firstChunk: i32, words: i32): void {
  for (let unfinished = words; unfinished > 0; ) unfinished = mergeOnceInEach(unfinished);
  const firstToken = tokenCount;
  const origin = position;
  for (let word = 0; word < words; word++) {
    const index = read(INDEXES, word);
    // The same word may have come twice.
    if (!isShortAndNew(index)) continue;
    const start = boundAt(firstChunk + index);
    const end = boundAt(firstChunk + index + 1);
    // The cache takes tokens from the output, so they are added there, and taken back.
    addSymbols(word * PLACES_PER_WORD, read(LASTS, word));
    moveTo(tokenCount, origin + countUnits(start, end));
    remember(start, end, WORDS, firstToken, origin);
    moveTo(firstToken, origin);
  }
}

/** Returns how many of the words had a merge. */
function mergeOnceInEach(unfinished: i32): i32 {
  let merged = 0;
  for (let at = 0; at < unfinished; at++) {
    const word = read(UNFINISHED, at) / PLACES_PER_WORD;
    const place = inline.always(mergeLowest(word * PLACES_PER_WORD, read(LASTS, word)));
    if (place < 0) continue;
    inline.always(listNewBuckets(place, BUCKETS_TO_FETCH + 8 * usize(merged)));
    write(UNFINISHED, merged++, place);
  }
  fetchAll(BUCKETS_TO_FETCH, 2 * merged);
  for (let at = 0; at < merged; at++) {
    const word = read(UNFINISHED, at) / PLACES_PER_WORD;
    inline.always(rankNewPairs(read(UNFINISHED, at), word * PLACES_PER_WORD, read(LASTS, word)));
  }
  return merged;
}

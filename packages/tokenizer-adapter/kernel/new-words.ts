// What a batch's new chunks need of BPE, done for all of them together. They are split into pieces, which are words or
// the parts of a long word. The pieces are looked up as one list, and those that are new are merged side by side.
//
// A merge waits for the ranks that the one before it has asked for, so a word on its own is a chain of waits for
// memory. Here each word takes one merge in turn, and the ranks that they all need are fetched together.
import {
  addSymbols,
  askForRanks,
  endWord,
  mergeLowest,
  rankFirstPairs,
  readSymbols,
  takeRanks,
  triesWholeWord,
} from "./bpe";
import { keep, lookUpAll, mayKeep, PART, WORDS } from "./cache";
import { boundAt } from "./chunks";
import { findCuts } from "./cuts";
import {
  CHUNK_VALUES,
  CUTS,
  fetchAll,
  NEW_CHUNKS,
  NEW_PIECES,
  PIECE_ENDS,
  PIECE_STARTS,
  PIECE_VALUES,
  read,
  SCRATCH,
  SCRATCH_COLUMN,
  write,
} from "./memory";
import { endOfSection, endOfWord } from "./scanners";
import { countUnits } from "./text";
import { addToken, moveTo, position, tokenCount } from "./tokens";
import { IN_PIECES, MAX_INLINE_BYTES, markedValue, packTokens, UNKNOWN } from "./values";
import { findToken, firstSlotOf } from "./vocabulary";

const MAX_WORDS = 28;
const MAX_SYMBOLS = 32;
/** Word number `n` has its symbols in this many places, after those of the words before it. */
const PLACES_PER_WORD = MAX_SYMBOLS + 4;

// For each word: its start with the kind of its key, its end, where its value goes, and the end of its places.
const STARTS = SCRATCH + SCRATCH_COLUMN;
const ENDS = STARTS + 4 * usize(MAX_WORDS);
const TARGETS = ENDS + 4 * usize(MAX_WORDS);
const LASTS = TARGETS + 4 * usize(MAX_WORDS);
/** The first place of each word that may still have a merge. */
const UNFINISHED = LASTS + 4 * usize(MAX_WORDS);

let words = 0;
/** The most symbols in one of the words. All are searched so far, as a loop of one length is never mispredicted. */
let width = 0;
let pieces = 0;

/** Gives a value to each of the `count` chunks that `NEW_CHUNKS` lists, or marks it as being in pieces or unknown. */
export function mergeNewChunks(firstChunk: i32, count: i32): void {
  pieces = 0;
  if (triesWholeWord) fetchWholeWords(firstChunk, count);
  for (let at = 0; at < count; at++) {
    const index = read(NEW_CHUNKS, at);
    splitChunk(boundAt(firstChunk + index), boundAt(firstChunk + index + 1), CHUNK_VALUES + 16 * usize(index));
  }
  const newPieces = lookUpAll(PIECE_STARTS, PIECE_ENDS, pieces, PIECE_VALUES, NEW_PIECES);
  for (let at = 0; at < newPieces; at++) {
    const index = read(NEW_PIECES, at);
    const start = usize(read(PIECE_STARTS, index));
    takeWord(start & ~PART, read(PIECE_ENDS, index), start & PART, PIECE_VALUES + 16 * usize(index));
  }
  if (words > 0) finishWords();
}

/** Most chunks are one word, which is about to be looked for in the vocabulary. */
function fetchWholeWords(firstChunk: i32, count: i32): void {
  for (let at = 0; at < count; at++) {
    const chunk = firstChunk + read(NEW_CHUNKS, at);
    write(CUTS, at, i32(firstSlotOf(boundAt(chunk), boundAt(chunk + 1))));
  }
  fetchAll(CUTS, count);
}

function splitChunk(start: usize, end: usize, target: usize): void {
  const firstPiece = pieces;
  for (let at = start; at < end; ) {
    for (const sectionEnd = endOfSection(at, end); at < sectionEnd; ) {
      const wordEnd = endOfWord(at, sectionEnd);
      splitWord(at, wordEnd);
      at = wordEnd;
    }
  }
  if (pieces === firstPiece + 1 && usize(read(PIECE_STARTS, firstPiece)) === start) {
    pieces = firstPiece;
    takeWord(start, end, WORDS, target);
  } else {
    v128.store(target, markedValue(IN_PIECES, firstPiece, pieces));
  }
}

function splitWord(start: usize, end: usize): void {
  if (end - start <= MAX_INLINE_BYTES || (triesWholeWord && findToken(start, end) >= 0)) {
    addPiece(start | WORDS, end);
    return;
  }
  const parts = findCuts(start, end, CUTS);
  if (parts === 1 && mayKeep(start, end, WORDS)) addPiece(start | WORDS, end);
  else for (let part = 0, at = start; part < parts; at = read(CUTS, part++)) addPiece(at | PART, read(CUTS, part));
}

function addPiece(startAndKind: usize, end: usize): void {
  write(PIECE_STARTS, pieces, i32(startAndKind));
  write(PIECE_ENDS, pieces++, i32(end));
}

/** Lists a piece's symbols, to be merged with the others'. A long or odd piece is left to be encoded on its own. */
function takeWord(start: usize, end: usize, kind: usize, target: usize): void {
  v128.store(target, markedValue(UNKNOWN, 0, 0));
  if (!mayKeep(start, end, kind)) return;
  const wholeId = triesWholeWord && kind === WORDS ? findToken(start, end) : -1;
  if (wholeId >= 0) {
    addToken(wholeId, 0, countUnits(start, end));
    keepLastTokens(start, end, kind, tokenCount - 1, target);
    return;
  }
  const first = 1 + words * PLACES_PER_WORD;
  const last = readSymbols(start, end, first, MAX_SYMBOLS);
  if (last === 0) return;
  endWord(first, last, MAX_SYMBOLS);
  write(STARTS, words, i32(start | kind));
  write(ENDS, words, i32(end));
  write(TARGETS, words, i32(target));
  write(LASTS, words, last);
  write(UNFINISHED, words, first);
  width = max(width, last - first);
  if (++words === MAX_WORDS) finishWords();
}

function finishWords(): void {
  rankFirstPairs();
  for (let unfinished = words; unfinished > 0; ) unfinished = mergeOnceInEach(unfinished);
  for (let word = 0; word < words; word++) {
    const firstToken = tokenCount;
    const start = usize(read(STARTS, word));
    addSymbols(1 + word * PLACES_PER_WORD, read(LASTS, word));
    keepLastTokens(start & ~PART, read(ENDS, word), start & PART, firstToken, read(TARGETS, word));
  }
  words = 0;
  width = 0;
}

/** A value is made of tokens in the output, so they are added there, and here they are taken back. */
function keepLastTokens(start: usize, end: usize, kind: usize, firstToken: i32, target: usize): void {
  const origin = position;
  moveTo(tokenCount, origin + countUnits(start, end));
  const value = packTokens(start, end, firstToken, origin);
  moveTo(firstToken, origin);
  v128.store(target, value);
  keep(start, end, kind, value);
}

/** Returns how many of the words had a merge. */
function mergeOnceInEach(unfinished: i32): i32 {
  const places = width;
  let merged = 0;
  for (let at = 0; at < unfinished; at++) {
    const first = read(UNFINISHED, at);
    const place = inline.always(mergeLowest(first, first + places));
    if (place < 0) continue;
    inline.always(askForRanks(place, 2 * merged));
    write(UNFINISHED, merged++, first);
  }
  takeRanks(2 * merged);
  return merged;
}

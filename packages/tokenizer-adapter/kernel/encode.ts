// One window of text, from bytes to tokens. It is taken apart only as far as the cache makes necessary:
//
//   window → chunks (SIMD) → words (the split pattern) → parts (where no merge joins) → the model
//
// Each level asks the cache first, and tells it what the levels below have found.
import { BERT_SCANNER, NO_SCANNER, SEEDED_TOKENS, SPACE, WITH_WORD_IDS } from "../src/engine/kernel/protocol";
import { encodeByMerges, isBpe, triesWholeWord } from "./bpe";
import { bucketOfText, MAX_CACHED_BYTES, PART, prepareBatch, recall, recallBatch, remember, WORDS } from "./cache";
import { boundAt, findChunks, lastSureWordEnd } from "./chunks";
import { nextCut } from "./cuts";
import { referWord } from "./host";
import { BATCH_CHUNKS, BOUNDS, CUTS, fetchAll, PART_BUCKETS, read, TEXT, UNITS, write } from "./memory";
import { isReachable } from "./merges";
import { mergeNewWords } from "./new-words";
import { endOfRun, endOfSection, endOfWord, scanner } from "./scanners";
import { countUnits, isAscii, writeUtf8 } from "./text";
import { addToken, beginTokens, detail, markWord, moveTo, nextWord, position, tokenCount } from "./tokens";
import { encodeByBestPath } from "./unigram";
import { endOfToken, findToken, startOfToken, vocabularySize } from "./vocabulary";
import { encodeByLongestTokens, isWordPiece } from "./word-piece";

/** A longer chunk or word hardly ever comes again, though its parts do. */
const MAX_REPEATED_BYTES: usize = 40;

/**
 * Encodes the UTF-8 at `TEXT`, which starts at unit `origin` of the host's text, and returns the unit that it reached.
 * If the text goes on past the window, it stops at the last place where the rest cannot matter. There may be none.
 */
export function encodeText(bytes: usize, origin: i32, goesOn: bool): i32 {
  moveTo(tokenCount, origin);
  let chunks = findChunks(TEXT + bytes);
  if (goesOn && --chunks === 0) {
    const sureEnd = lastSureWordEnd(TEXT + bytes);
    if (sureEnd === TEXT) return origin;
    write(BOUNDS, ++chunks, i32(sureEnd));
  }
  if (detail === WITH_WORD_IDS) numberWords(boundAt(chunks), goesOn);
  else encodeChunks(chunks);
  return position;
}

/** Encodes a whole text that is at `TEXT`, in one call, and returns the number of its tokens. */
export function encodeWhole(bytes: usize, wantedDetail: i32): i32 {
  beginTokens(0, wantedDetail);
  if (bytes > 0) encodeText(bytes, 0, false);
  return tokenCount;
}

/** The same as `encodeText` for units `start` to `end` of the UTF-16 at `UNITS`. */
export function encodeUnits(start: usize, end: usize, origin: i32, goesOn: bool): i32 {
  return encodeText(writeUtf8(UNITS + 2 * start, UNITS + 2 * end, TEXT) - TEXT, origin, goesOn);
}

function encodeChunks(chunks: i32): void {
  for (let first = 0; first < chunks; first += BATCH_CHUNKS) {
    const count = min(BATCH_CHUNKS, chunks - first);
    prepareBatch(first, first + count);
    if (isBpe && scanner !== BERT_SCANNER) mergeNewWords(first, count);
    for (let index = recallBatch(0, count); index < count; index = recallBatch(index + 1, count)) {
      encodeChunk(boundAt(first + index), boundAt(first + index + 1));
    }
  }
}

/** A chunk and a word share their keys, since a word on its own is split into just that word. */
function encodeChunk(start: usize, end: usize): void {
  const mayRepeat = end - start <= MAX_REPEATED_BYTES;
  if (mayRepeat && recall(start, end, WORDS)) return;
  const firstToken = tokenCount;
  const origin = position;
  for (let at = start; at < end; ) {
    for (const sectionEnd = endOfSection(at, end); at < sectionEnd; ) {
      const wordEnd = endOfWord(at, sectionEnd);
      if (wordEnd - at === end - start) encodeNewWord(at, wordEnd);
      else encodeWord(at, wordEnd);
      at = wordEnd;
    }
  }
  if (mayRepeat) remember(start, end, WORDS, firstToken, origin);
}

/** The cache does not know where a chunk's words end, so word ids take the scanner over all the text. */
function numberWords(end: usize, goesOn: bool): void {
  for (let at = TEXT; at < end; ) {
    for (const sectionEnd = endOfSection(at, end); at < sectionEnd; ) {
      const wordEnd = endOfWord(at, sectionEnd);
      const firstToken = tokenCount;
      encodeWord(at, wordEnd);
      markWord(firstToken);
      const isUnfinished = goesOn && scanner === NO_SCANNER;
      if (!isUnfinished && afterDroppedSpaces(at, wordEnd) < wordEnd) nextWord();
      at = wordEnd;
    }
  }
}

function encodeWord(start: usize, end: usize): void {
  const mayRepeat = end - start <= MAX_REPEATED_BYTES;
  if (mayRepeat && recall(start, end, WORDS)) return;
  const firstToken = tokenCount;
  const origin = position;
  encodeNewWord(start, end);
  if (mayRepeat) remember(start, end, WORDS, firstToken, origin);
}

function encodeNewWord(spacesStart: usize, end: usize): void {
  const start = afterDroppedSpaces(spacesStart, end);
  advance(spacesStart, start);
  const wholeId = triesWholeWord && start < end ? findToken(start, end) : -1;
  if (wholeId >= 0) {
    addToken(wholeId, 0, countUnits(start, end));
    advance(start, end);
    return;
  }
  if (start === end) return;
  const firstCut = nextCut(start, end);
  if (firstCut === end && end - start <= MAX_REPEATED_BYTES) runModel(start, end);
  else encodeParts(start, firstCut, end);
}

function encodeParts(start: usize, firstCut: usize, end: usize): void {
  let count = 0;
  for (let at = start; at < end; count++) {
    const cut = at === start ? firstCut : nextCut(at, end);
    write(PART_BUCKETS, count, i32(bucketOfText(at, cut, PART)));
    write(CUTS, count, i32(cut));
    at = cut;
  }
  fetchAll(PART_BUCKETS, count);
  for (let index = 0, at = start; index < count; at = read(CUTS, index++)) encodePart(at, read(CUTS, index));
}

function encodePart(start: usize, end: usize): void {
  const fits = end - start <= MAX_CACHED_BYTES;
  if (fits && recall(start, end, PART)) return;
  const firstToken = tokenCount;
  const origin = position;
  runModel(start, end);
  if (fits) remember(start, end, PART, firstToken, origin);
}

function runModel(start: usize, end: usize): void {
  let isDone: bool;
  if (isBpe) isDone = encodeByMerges(start, end);
  else isDone = isWordPiece ? encodeByLongestTokens(start, end) : encodeByBestPath(start, end);
  if (!isDone) referWord(start, end);
  advance(start, end);
}

/** BERT's scanner leaves white space at the head of each word, which saves a lookup. */
function afterDroppedSpaces(start: usize, end: usize): usize {
  return scanner === BERT_SCANNER ? endOfRun(start, end, SPACE) : start;
}

function advance(start: usize, end: usize): void {
  moveTo(tokenCount, position + countUnits(start, end));
}

/**
 * Starts the cache of a byte-level model with the vocabulary's own words, since they are the likeliest to come, and
 * this takes a fraction of the time of merging them. The first are the commonest, and go in last, so that they stay.
 */
export function seedCache(): void {
  for (let id = min(SEEDED_TOKENS, vocabularySize) - 1; id >= 0; id--) {
    if (triesWholeWord || isReachable(id)) seedWord(id, startOfToken(id), endOfToken(id));
  }
}

function seedWord(id: i32, start: usize, end: usize): void {
  // Beyond ASCII, the host would be asked for the classes of characters that may never come.
  if (start === end || end - start > MAX_REPEATED_BYTES || !isAscii(start, end)) return;
  if (endOfWord(start, endOfSection(start, end)) < end) return;
  moveTo(0, 0);
  addToken(id, 0, i32(end - start));
  moveTo(1, i32(end - start));
  remember(start, end, WORDS, 0, 0);
}

// One window of text, from bytes to tokens. It is taken apart only as far as the cache makes necessary:
//
//   window → chunks (SIMD) → words (the split pattern) → parts (where no merge joins) → the model
//
// Each level asks the cache first, and tells it what the levels below have found.
import { BERT_SCANNER, IDS_ONLY, NO_SCANNER, SPACE, WITH_WORD_IDS } from "../src/engine/kernel/protocol";
import { encodeByMerges, mergedIds, triesWholeWord } from "./bpe";
import { BATCH_CHUNKS, MAX_CACHED_BYTES, PART, prepareBatch, recall, recallBatch, remember, WORDS } from "./cache";
import { boundAt, findChunks, lastSureWordEnd } from "./chunks";
import { nextCut } from "./cuts";
import { referWord } from "./host";
import { BOUNDS, TEXT, UNITS, write } from "./memory";
import { endOfRun, endOfSection, endOfWord, scanner } from "./scanners";
import { byteAt, countUnits, writeUtf8 } from "./text";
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
    const sureEnd = scanner === NO_SCANNER ? lastCut(TEXT + bytes) : lastSureWordEnd(TEXT + bytes);
    if (sureEnd === TEXT) return origin;
    write(BOUNDS, ++chunks, i32(sureEnd));
  }
  if (detail === WITH_WORD_IDS) numberWords(boundAt(chunks), goesOn);
  else encodeChunks(chunks);
  return position;
}

/** The same for units `start` to `end` of the UTF-16 at `UNITS`. */
export function encodeUnits(start: usize, end: usize, origin: i32, goesOn: bool): i32 {
  return encodeText(writeUtf8(UNITS + 2 * start, UNITS + 2 * end, TEXT) - TEXT, origin, goesOn);
}

function lastCut(end: usize): usize {
  let last = TEXT;
  // What followed the cut would pass for a whole word.
  if (triesWholeWord) return last;
  for (let at = nextCut(TEXT, end); at < end; at = nextCut(at, end)) last = at;
  return last;
}

function encodeChunks(chunks: i32): void {
  for (let first = 0; first < chunks; first += BATCH_CHUNKS) {
    const count = min(BATCH_CHUNKS, chunks - first);
    prepareBatch(first, first + count);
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
  for (let at = start; at < end; ) {
    const cut = nextCut(at, end);
    if (cut - at === end - start && end - start <= MAX_REPEATED_BYTES) runModel(at, cut);
    else encodePart(at, cut);
    at = cut;
  }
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
  if (mergedIds !== 0) isDone = encodeByMerges(start, end);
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
 * Encodes the vocabulary's own words, since they are the likeliest to come. They go through the real merges, because
 * a token need not be what its text merges to. The first are the commonest, and go in last, so that they stay.
 */
export function seedCache(tokens: i32): void {
  for (let id = min(tokens, vocabularySize) - 1; id >= 0; id--) {
    const start = startOfToken(id);
    const end = endOfToken(id);
    let bits: u32 = 0;
    for (let at = start; at < end; at++) bits |= byteAt(at);
    beginTokens(0, IDS_ONLY);
    if (start < end && end - start <= MAX_REPEATED_BYTES && bits < 0x80) encodeChunk(start, end);
  }
}

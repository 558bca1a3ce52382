// One window of text, from bytes to tokens. It is taken apart only as far as the cache makes necessary:
//
//   window → chunks (SIMD) → words (the split pattern) → parts (where no merge joins) → the model
//
// Each level asks the cache first, and tells it what the levels below have found. For BPE, `new-words.ts` does the
// same for a whole batch at once, and leaves to this file only what is long or odd.
import {
  BERT_SCANNER,
  GPT2_SCANNER,
  IDS_ONLY,
  NEEDS_STAGES,
  NO_SCANNER,
  SEEDING_BYTES,
  SPACE,
  SPACE_MARKER,
  WITH_WORD_IDS,
} from "../src/engine/kernel/protocol";
import { findAddedTokens } from "./added-tokens";
import { encodeByMerges, findAllReachableTokens, isBpe, triesWholeWord } from "./bpe";
import { lookUpAll, makeRoom, mayKeep, PART, recall, remember, WORDS } from "./cache";
import { boundAt, findChunks, lastSureWordEnd } from "./chunks";
import { findCuts } from "./cuts";
import { referWord } from "./host";
import {
  BATCH_CHUNKS,
  BOUNDS,
  CHUNK_VALUES,
  CUTS,
  MATCH_ENDS,
  MATCH_IDS,
  MATCH_PLACES,
  MATCH_STARTS,
  NEW_CHUNKS,
  PIECE_ENDS,
  PIECE_STARTS,
  PIECE_VALUES,
  read,
  TEXT,
  UNITS,
  write,
} from "./memory";
import { isReachable } from "./merges";
import { mergeNewChunks } from "./new-words";
import { endOfRun, endOfSection, endOfWord, scanner } from "./scanners";
import { BLANK, countUnits, isAscii, writeUtf8 } from "./text";
import { addToken, beginTokens, detail, markWord, moveTo, nextWord, position, tokenCount } from "./tokens";
import { encodeByBestPath } from "./unigram";
import { addValues, IN_PIECES, MAX_INLINE_BYTES, markedValue, tokensIn, UNKNOWN } from "./values";
import { endOfToken, findToken, marksSpaces, startOfToken, vocabularySize } from "./vocabulary";
import { encodeByLongestTokens, isWordPiece } from "./word-piece";

let maySeed = false;
/** The bytes that were encoded since the cache was last empty, until they reach `SEEDING_BYTES`. */
let bytesSeen = 0;

/**
 * Encodes the UTF-8 at `TEXT`, which starts at unit `origin` of the host's text, and returns the unit that it reached.
 * If the text goes on past the window, it stops at the last place where the rest cannot matter. There may be none.
 */
export function encodeText(bytes: usize, origin: i32, goesOn: bool): i32 {
  prepareCache(i32(bytes));
  moveTo(tokenCount, origin);
  let chunks = findChunks(TEXT, TEXT + bytes);
  if (goesOn && --chunks === 0) {
    const sureEnd = lastSureWordEnd(TEXT + bytes);
    if (sureEnd === TEXT) return origin;
    write(BOUNDS, ++chunks, i32(sureEnd));
  }
  if (detail === WITH_WORD_IDS) numberWords(TEXT, boundAt(chunks), goesOn);
  else encodeChunks(chunks);
  return position;
}

/** Encodes a whole text at `TEXT`, with its added tokens, and returns the number of tokens, or `NEEDS_STAGES`. */
export function encodeWhole(bytes: usize, wantedDetail: i32): i32 {
  const matches = findAddedTokens(TEXT, TEXT + bytes);
  if (matches === NEEDS_STAGES) return NEEDS_STAGES;
  prepareCache(i32(bytes));
  beginTokens(0, wantedDetail);
  moveTo(0, 0);
  write(MATCH_PLACES, 0, matches);
  let done = TEXT;
  for (let match = 0; match < matches; match++) {
    const start = usize(read(MATCH_STARTS, match));
    const end = usize(read(MATCH_ENDS, match));
    // These are counted first, since the search for the segment's chunks writes over the token's first byte.
    const units = countUnits(start, end);
    encodeSegment(done, start);
    write(MATCH_PLACES, 1 + match, tokenCount);
    addToken(read(MATCH_IDS, match), 0, units);
    markWord(tokenCount - 1);
    nextWord();
    moveTo(tokenCount, position + units);
    done = end;
  }
  encodeSegment(done, TEXT + bytes);
  return tokenCount;
}

function encodeSegment(start: usize, end: usize): void {
  if (start === end) return;
  if (detail === WITH_WORD_IDS) numberWords(start, end, false);
  else encodeChunks(findChunks(start, end));
}

/** The same as `encodeText` for units `start` to `end` of the UTF-16 at `UNITS`. */
export function encodeUnits(start: usize, end: usize, origin: i32, goesOn: bool): i32 {
  if (marksSpaces) {
    for (let at = UNITS + 2 * start; at < UNITS + 2 * end; at += 2) {
      store<u16>(at, select<u32>(BLANK, load<u16>(at), i32(load<u16>(at)) === SPACE_MARKER));
    }
  }
  return encodeText(writeUtf8(UNITS + 2 * start, UNITS + 2 * end, TEXT) - TEXT, origin, goesOn);
}

function encodeChunks(chunks: i32): void {
  for (let first = 0; first < chunks; first += BATCH_CHUNKS) {
    const count = min(BATCH_CHUNKS, chunks - first);
    const starts = BOUNDS + 4 * usize(first);
    const lacking = lookUpAll(starts, starts + 4, count, CHUNK_VALUES, NEW_CHUNKS);
    if (lacking > 0 && isBpe && scanner !== BERT_SCANNER) {
      mergeNewChunks(first, lacking);
    } else {
      for (let at = 0; at < lacking; at++) {
        v128.store(16 * usize(read(NEW_CHUNKS, at)), markedValue(UNKNOWN, 0, 0), CHUNK_VALUES);
      }
    }
    for (let index = 0; index < count; index++) {
      index = addValues(CHUNK_VALUES, index, count, detail !== IDS_ONLY);
      if (index === count) break;
      const value = v128.load(16 * usize(index), CHUNK_VALUES);
      if (tokensIn(value) === IN_PIECES) addPieces(boundAt(first + index), boundAt(first + index + 1), value);
      else encodeChunk(boundAt(first + index), boundAt(first + index + 1));
    }
  }
}

function addPieces(start: usize, end: usize, value: v128): void {
  const firstToken = tokenCount;
  const origin = position;
  const last = i32x4.extract_lane(value, 3);
  for (let piece = i32x4.extract_lane(value, 2); piece < last; piece++) {
    piece = addValues(PIECE_VALUES, piece, last, true);
    if (piece === last) break;
    const pieceStart = usize(read(PIECE_STARTS, piece));
    if (pieceStart & PART) encodePart(pieceStart & ~PART, read(PIECE_ENDS, piece));
    else encodeWord(pieceStart, read(PIECE_ENDS, piece));
  }
  remember(start, end, WORDS, firstToken, origin);
}

/** A chunk and a word share their keys, since a word on its own is split into just that word. */
function encodeChunk(start: usize, end: usize): void {
  if (recall(start, end, WORDS)) return;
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
  remember(start, end, WORDS, firstToken, origin);
}

/** The cache does not know where a chunk's words end, so word ids take the scanner over all the text. */
function numberWords(start: usize, end: usize, goesOn: bool): void {
  for (let at = start; at < end; ) {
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
  if (recall(start, end, WORDS)) return;
  const firstToken = tokenCount;
  const origin = position;
  encodeNewWord(start, end);
  remember(start, end, WORDS, firstToken, origin);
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
  const parts = findCuts(start, end, CUTS);
  if (parts === 1 && mayKeep(start, end, WORDS)) runModel(start, end);
  else for (let part = 0, at = start; part < parts; at = read(CUTS, part++)) encodePart(at, read(CUTS, part));
}

function encodePart(start: usize, end: usize): void {
  if (recall(start, end, PART)) return;
  const firstToken = tokenCount;
  const origin = position;
  runModel(start, end);
  remember(start, end, PART, firstToken, origin);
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

/** For a byte-level model whose words can be cut. */
export function allowSeeding(): void {
  maySeed = scanner >= GPT2_SCANNER;
}

function prepareCache(bytes: i32): void {
  if (makeRoom(0)) bytesSeen = 0;
  if (!maySeed || bytesSeen >= SEEDING_BYTES) return;
  bytesSeen += bytes;
  if (bytesSeen >= SEEDING_BYTES) seedCache();
}

/**
 * Puts the vocabulary's own words into the cache, since they are the likeliest to come, and this takes a fraction of
 * the time of merging them. The first are the commonest, and go in last, so that they stay.
 */
function seedCache(): void {
  if (!triesWholeWord) findAllReachableTokens();
  // A text this long will bring as many new words again, and it is cheaper to grow before they are in.
  makeRoom(2 * vocabularySize);
  const firstToken = tokenCount;
  for (let id = vocabularySize - 1; id >= 0; id--) {
    if (triesWholeWord || isReachable(id)) seedWord(id, startOfToken(id), endOfToken(id), firstToken);
  }
  moveTo(firstToken, 0);
}

function seedWord(id: i32, start: usize, end: usize, firstToken: i32): void {
  // Beyond ASCII, the host would be asked for the classes of characters that may never come.
  if (start === end || end - start > MAX_INLINE_BYTES || !isAscii(start, end)) return;
  if (endOfWord(start, endOfSection(start, end)) < end) return;
  moveTo(firstToken, 0);
  addToken(id, 0, i32(end - start));
  moveTo(firstToken + 1, i32(end - start));
  remember(start, end, WORDS, firstToken, 0);
}

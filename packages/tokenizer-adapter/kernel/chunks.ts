// Cuts a window into chunks: stretches of one or a few words, whose tokens do not depend on what is around them.
//
// A split pattern is a poor fit for SIMD, with its contractions, groups of digits and runs of white space. But three
// kinds of boundary hold under all of GPT-2's descendants, and each shows in three neighbouring bytes. So those are
// found sixteen bytes at a time, the cache is asked about the chunks between them, and the exact scanner runs only on
// a chunk that is new.
//
//   |It's| 42|%|    chunks: after a letter or a digit, and before the blank that starts a word
//   |It|'s| 42|%|   words
//
// BERT's and Metaspace's boundaries are found in the same way. Text that is not split at all is cut as in `cuts.ts`.
import {
  BERT_SCANNER,
  CODER_SCANNER,
  DEEPSEEK_SCANNER,
  METASPACE_SCANNER,
  NO_SCANNER,
  SPACE,
} from "../src/engine/kernel/protocol";
import { triesWholeWord } from "./bpe";
import { findCuts } from "./cuts";
import { BOUNDS, read, TEXT, write } from "./memory";
import { endOfSection, endOfWord, scanner } from "./scanners";
import { APOSTROPHE, BLANK, characterBefore, classesAt } from "./text";

/** No pattern looks further ahead than this many words. */
const WORDS_OF_LOOKAHEAD = 4;

/** Writes the bounds of the chunks of a text, and returns how many chunks there are. */
export function findChunks(start: usize, end: usize): i32 {
  write(BOUNDS, 0, i32(start));
  if (scanner !== NO_SCANNER) return findSafeBoundaries(start, end);
  // Each part of the one word is a chunk, unless a part could then pass for a whole word that is a token.
  write(BOUNDS, 1, i32(end));
  return triesWholeWord ? 1 : findCuts(start, end, BOUNDS + 4);
}

export function boundAt(index: i32): usize {
  return usize(read(BOUNDS, index));
}

function findSafeBoundaries(start: usize, end: usize): i32 {
  // No rule cuts before a blank that a zero follows.
  store<u8>(end, 0);
  let out = BOUNDS + 4;
  for (let block = start + 1; block < end; block += 64) {
    let bits: u64 = 0;
    for (let lane: usize = 0; lane < 64; lane += 16) bits |= u64(boundariesAt(block + lane)) << u64(lane);
    if (end - block < 64) bits &= (u64(1) << u64(end - block)) - 1;
    const blockEnd = out + 4 * usize(popcnt(bits));
    // Eight at a time, whether or not there are so many, as a loop that stops at the last is mispredicted.
    for (; out < blockEnd; out += 32) {
      bits = writeFourPlaces(out + 16, block, writeFourPlaces(out, block, bits));
    }
    out = blockEnd;
  }
  store<u32>(out, end);
  return i32((out - BOUNDS) >> 2);
}

/** Writes the places of the four lowest bits, and returns the other bits. */
function writeFourPlaces(out: usize, block: usize, bits: u64): u64 {
  return writePlace(
    out + 12,
    block,
    writePlace(out + 8, block, writePlace(out + 4, block, writePlace(out, block, bits))),
  );
}

function writePlace(out: usize, block: usize, bits: u64): u64 {
  store<u32>(out, block + usize(ctz(bits)));
  return bits & (bits - 1);
}

/** A bit for each of sixteen bytes, set if a chunk starts there. */
function boundariesAt(at: usize): u32 {
  const before = v128.load(at - 1);
  const here = v128.load(at);
  if (scanner === METASPACE_SCANNER) return i8x16.bitmask(areEqual(here, BLANK));
  if (scanner === CODER_SCANNER) return i8x16.bitmask(startCoderWords(before, here, v128.load(at + 1)));
  if (scanner === BERT_SCANNER) return i8x16.bitmask(startBertWords(before, here));
  const continuesLetters = v128.or(areLetters(here), areEqual(here, APOSTROPHE));
  const endsLetters = v128.andnot(areLetters(before), continuesLetters);
  const endsDigits = v128.andnot(areDigits(before), areDigits(here));
  // A byte beyond ASCII, which has its top bit set, may start a letter or a digit.
  const endsRun = v128.andnot(v128.or(endsLetters, endsDigits), here);
  const startsWord = v128.and(areEqual(here, BLANK), takeABlank(v128.load(at + 1)));
  return i8x16.bitmask(v128.or(endsRun, startsWord));
}

/** Around a line break, after a run of letters or a digit, and before the blank that a word of letters takes. */
function startCoderWords(before: v128, here: v128, after: v128): v128 {
  const endsRun = v128.or(v128.andnot(v128.andnot(areLetters(before), areLetters(here)), here), areDigits(before));
  const breaksLine = v128.or(areEqual(before, 0x0a), areEqual(here, 0x0a));
  return v128.or(v128.or(endsRun, breaksLine), v128.and(areEqual(here, BLANK), areLetters(after)));
}

/** After punctuation, and before a blank or punctuation. Blanks stay with the word that follows them. */
function startBertWords(before: v128, here: v128): v128 {
  const endsWord = v128.andnot(v128.or(areEqual(here, BLANK), arePunctuation(here)), areEqual(before, BLANK));
  return v128.or(arePunctuation(before), endsWord);
}

function arePunctuation(bytes: v128): v128 {
  return v128.andnot(areWithin(bytes, 0x21, 0x7e), v128.or(areLetters(bytes), areDigits(bytes)));
}

export function areEqual(bytes: v128, byte: u32): v128 {
  return i8x16.eq(bytes, i8x16.splat(i8(byte)));
}

/** The bytes before which a run of spaces surely gives up its last blank. */
function takeABlank(bytes: v128): v128 {
  const areVisibleAscii = i8x16.gt_s(bytes, i8x16.splat(i8(BLANK)));
  // To DeepSeek, spaces before a digit or an ideograph are at the end of their text.
  if (scanner === DEEPSEEK_SCANNER) return v128.andnot(areVisibleAscii, areDigits(bytes));
  // White space beyond ASCII starts with C2, E1, E2 or E3.
  return v128.or(areVisibleAscii, v128.or(areWithin(bytes, 0xc3, 0xe0), areWithin(bytes, 0xe4, 0xf4)));
}

function areLetters(bytes: v128): v128 {
  return areWithin(v128.or(bytes, i8x16.splat(0x20)), 0x61, 0x7a);
}

function areDigits(bytes: v128): v128 {
  return areWithin(bytes, 0x30, 0x39);
}

/** Moves the range to the bottom of the signed bytes, where one comparison finds it. */
export function areWithin(bytes: v128, lowest: i32, highest: i32): v128 {
  return i8x16.lt_s(i8x16.add(bytes, i8x16.splat(i8(0x80 - lowest))), i8x16.splat(i8(highest - lowest - 0x7f)));
}

/** Makes each word a chunk. */
function findWords(end: usize): i32 {
  let count = 0;
  for (let at = TEXT; at < end; ) {
    for (const sectionEnd = endOfSection(at, end); at < sectionEnd; ) {
      at = endOfWord(at, sectionEnd);
      write(BOUNDS, ++count, i32(at));
    }
  }
  return count;
}

/**
 * In a window that is all one chunk, the last end of a word that no later text can move, or else the window's start.
 * White space does not count, since it is split differently at the end of a text.
 */
export function lastSureWordEnd(end: usize): usize {
  for (let word = findWords(end) - WORDS_OF_LOOKAHEAD; word > 0; word--) {
    if (!(classesAt(characterBefore(boundAt(word)), end) & SPACE)) return boundAt(word);
  }
  return TEXT;
}

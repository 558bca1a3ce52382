// The bytes of text that each token stands for.
import {
  INDEX_ID_MASK,
  MARKED_ALPHABET,
  PLAIN_ALPHABET,
  SPACE_MARKER,
  SPELLING_HASH_FACTOR,
} from "../src/engine/kernel/protocol";
import { allocate, read, write } from "./memory";
import { BLANK, byteAt, equalBytes, firstBytes, lengthAt, pointAt } from "./text";

export let vocabularySize = 0;
let spellings: usize = 0;
/** Token `id` is spelled from entry `id` to entry `id + 1`. An id that no text can spell has no bytes. */
let bounds: usize = 0;
let indexSlots: usize = 0;
let indexBits = 0;
export let hasEqualTokens = false;
/** Whether a blank stands for `▁`, in tokens and in text. So a text needs no marking, and its words are shorter keys. */
export let marksSpaces = false;

export function loadVocabulary(size: i32, spellingsAddress: usize, boundsAddress: usize, alphabet: i32): void {
  vocabularySize = size;
  spellings = spellingsAddress;
  bounds = boundsAddress;
  marksSpaces = alphabet === MARKED_ALPHABET;
  if (alphabet !== PLAIN_ALPHABET) respell();
}

export function startOfToken(id: i32): usize {
  return spellings + usize(read(bounds, id));
}

export function endOfToken(id: i32): usize {
  return startOfToken(id + 1);
}

/** Turns each spelling into the bytes that it stands for, in place: `Ġa` or `▁a` becomes ` a`. */
function respell(): void {
  let out = spellings;
  for (let id = 0; id < vocabularySize; id++) {
    const start = startOfToken(id);
    write(bounds, id, i32(out - spellings));
    out = marksSpaces ? writeUnmarked(start, endOfToken(id), out) : writeBytes(start, endOfToken(id), out);
  }
  write(bounds, vocabularySize, i32(out - spellings));
}

/** No text has a true blank by the time that it reaches such a model, so a token with one gets no bytes. */
function writeUnmarked(start: usize, end: usize, target: usize): usize {
  let out = target;
  for (let at = start; at < end; out++) {
    if (byteAt(at) === BLANK) return target;
    const isMarker = byteAt(at) === 0xe2 && pointAt(at) === SPACE_MARKER;
    store<u8>(out, isMarker ? BLANK : byteAt(at));
    at += isMarker ? 3 : 1;
  }
  return out;
}

/** Returns the end of what it wrote, which is nothing if a character is not of the alphabet. */
function writeBytes(start: usize, end: usize, target: usize): usize {
  let out = target;
  for (let at = start; at < end; out++) {
    const byte = byteOfCharacter(pointAt(at));
    if (byte < 0) return target;
    at += lengthAt(at);
    store<u8>(out, byte);
  }
  return out;
}

/** A visible byte is its own character. The others, 0 to 20, 7F to A0 and AD, are those from U+0100 on. */
function byteOfCharacter(point: i32): i32 {
  if (point < 0x100) return (point > 0x20 && point < 0x7f) || (point > 0xa0 && point !== 0xad) ? point : -1;
  if (point <= 0x120) return point - 0x100;
  if (point <= 0x142) return point - 0x121 + 0x7f;
  return point === 0x143 ? 0xad : -1;
}

/**
 * Builds the hash table that `findToken` needs, and returns its address. A slot holds an id plus 1, under some bits of
 * the token's hash, so that a search seldom fetches the spelling of another token.
 */
export function indexTokens(): usize {
  indexBits = 32 - clz(vocabularySize + (vocabularySize >> 1));
  indexSlots = allocate(usize(4) << usize(indexBits));
  for (let id = 0; id < vocabularySize; id++) indexToken(id);
  return indexSlots;
}

function indexToken(id: i32): void {
  if (startOfToken(id) === endOfToken(id)) return;
  const hash = hashOf(startOfToken(id), endOfToken(id));
  const slot = slotOf(startOfToken(id), endOfToken(id), hash);
  if (read(indexSlots, slot) !== 0) hasEqualTokens = true;
  write(indexSlots, slot, (hash & ~INDEX_ID_MASK) | (id + 1));
}

/** The token that is spelled so, or -1. */
export function findToken(start: usize, end: usize): i32 {
  return (read(indexSlots, slotOf(start, end, inline.always(hashOf(start, end)))) & INDEX_ID_MASK) - 1;
}

/** The address that `findToken` reads first. */
export function firstSlotOf(start: usize, end: usize): usize {
  return indexSlots + 4 * usize(homeOf(inline.always(hashOf(start, end))));
}

export function isSpelled(id: i32, start: usize, end: usize): bool {
  return endOfToken(id) - startOfToken(id) === end - start && equalBytes(start, end, startOfToken(id));
}

/** The host reads the same table, in `models/vocabulary.ts`, so the hash is one that JavaScript can work out. */
function hashOf(start: usize, end: usize): i32 {
  let hash = i32(end - start);
  for (let at = start; at < end; at += 4) {
    hash = (hash ^ i32(firstBytes(load<u64>(at), end - at))) * SPELLING_HASH_FACTOR;
    hash ^= hash >>> 15;
  }
  return hash;
}

function homeOf(hash: i32): i32 {
  return ((hash * SPELLING_HASH_FACTOR) >>> 10) & ((1 << indexBits) - 1);
}

function slotOf(start: usize, end: usize, hash: i32): i32 {
  const lastSlot = (1 << indexBits) - 1;
  let slot = homeOf(hash);
  for (let entry = read(indexSlots, slot); entry !== 0; entry = read(indexSlots, slot)) {
    const mayBeIt = ((entry ^ hash) & ~INDEX_ID_MASK) === 0;
    if (mayBeIt && inline.always(isSpelled((entry & INDEX_ID_MASK) - 1, start, end))) break;
    slot = (slot + 1) & lastSlot;
  }
  return slot;
}

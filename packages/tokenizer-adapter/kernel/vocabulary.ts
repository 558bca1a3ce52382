// The bytes of text that each token stands for.
import { allocate, read, write } from "./memory";
import { equalBytes, hashBytes, lengthAt, pointAt } from "./text";

const HASH_MULTIPLIER: u64 = 0x9e3779b97f4a7c15;

export let vocabularySize = 0;
let spellings: usize = 0;
/** Token `id` is spelled from entry `id` to entry `id + 1`. An id that no text can spell has no bytes. */
let bounds: usize = 0;
let indexSlots: usize = 0;
let indexBits: u64 = 0;

export function loadVocabulary(size: i32, spellingsAddress: usize, boundsAddress: usize, isByteLevel: bool): void {
  vocabularySize = size;
  spellings = spellingsAddress;
  bounds = boundsAddress;
  if (isByteLevel) readByteAlphabet();
}

export function startOfToken(id: i32): usize {
  return spellings + usize(read(bounds, id));
}

export function endOfToken(id: i32): usize {
  return startOfToken(id + 1);
}

/** Turns each spelling in GPT-2's alphabet into the bytes that it stands for, in place: `Ġa` becomes ` a`. */
function readByteAlphabet(): void {
  let at = spellings;
  let out = spellings;
  for (let id = 0; id < vocabularySize; id++) {
    const tokenStart = out;
    let isInAlphabet = true;
    for (const end = endOfToken(id); at < end; out++) {
      const byte = byteOfCharacter(pointAt(at));
      at += lengthAt(at);
      if (byte < 0) isInAlphabet = false;
      store<u8>(out, byte);
    }
    if (!isInAlphabet) out = tokenStart;
    write(bounds, id, i32(tokenStart - spellings));
  }
  write(bounds, vocabularySize, i32(out - spellings));
}

/** A visible byte is its own character. The others, 0 to 20, 7F to A0 and AD, are those from U+0100 on. */
function byteOfCharacter(point: i32): i32 {
  if (point < 0x100) return (point > 0x20 && point < 0x7f) || (point > 0xa0 && point !== 0xad) ? point : -1;
  if (point <= 0x120) return point - 0x100;
  if (point <= 0x142) return point - 0x121 + 0x7f;
  return point === 0x143 ? 0xad : -1;
}

/** Builds the hash table that `findToken` needs. A slot holds an id plus 1. */
export function indexTokens(): void {
  indexBits = u64(33 - clz(vocabularySize));
  indexSlots = allocate(usize(4) << usize(indexBits));
  for (let id = 0; id < vocabularySize; id++) write(indexSlots, slotOf(startOfToken(id), endOfToken(id)), id + 1);
}

/** The token that is spelled so, or -1. */
export function findToken(start: usize, end: usize): i32 {
  return read(indexSlots, slotOf(start, end)) - 1;
}

function slotOf(start: usize, end: usize): i32 {
  let slot = i32(hashBytes(start, end, HASH_MULTIPLIER) >> (64 - indexBits));
  for (let id = read(indexSlots, slot) - 1; id >= 0; id = read(indexSlots, slot) - 1) {
    if (endOfToken(id) - startOfToken(id) === end - start && equalBytes(start, end, startOfToken(id))) break;
    slot = (slot + 1) & ((1 << i32(indexBits)) - 1);
  }
  return slot;
}

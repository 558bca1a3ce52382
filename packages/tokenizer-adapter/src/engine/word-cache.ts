import type { Symbols } from "./models/model.js";

/** Longer words hardly ever come again. */
export const MAX_CACHED_UNITS = 64;

const SLOT_BITS = 18;
const MAX_WORDS = 1 << (SLOT_BITS - 1);
const RECORD_SPACE = 1 << 21;

// Random, so that no text can be written to make its words collide. Results never depend on it.
const SEED = (Math.random() * 2 ** 32) | 0;

/**
 * The tokens of the words seen lately, in 10 MB of typed arrays, so that a lookup makes no string. It starts over when
 * it is full. A record is: the word's length and token count, its units in pairs, then each token's id and span.
 */
export class WordCache {
  readonly records: Int32Array = new Int32Array(RECORD_SPACE);
  private readonly recordUnits = new Uint16Array(this.records.buffer);
  /** A hash and the place of its record; 0 for a free slot. */
  private readonly slots = new Int32Array(2 << SLOT_BITS);
  private used = 1;
  private words = 0;
  private missedSlot = 0;
  private missedHash = 0;

  /** The place of the word's record, or 0. */
  find(units: Uint16Array, start: number, end: number): number {
    const { slots, recordUnits } = this;
    const length = end - start;
    let hash = SEED;
    for (let at = start; at < end; at++) hash = Math.imul(hash ^ units[at], 0x9e3779b1);
    for (let slot = 2 * (hash >>> (32 - SLOT_BITS)); ; slot = (slot + 2) & (slots.length - 1)) {
      const record = slots[slot + 1];
      if (record === 0) {
        this.missedSlot = slot;
        this.missedHash = hash;
        return 0;
      }
      if (slots[slot] !== hash || (this.records[record] & 0xffff) !== length) continue;
      let same = 0;
      while (same < length && recordUnits[2 * record + 2 + same] === units[start + same]) same++;
      if (same === length) return record;
    }
  }

  /** Stores the word that `find` has just missed. */
  store(units: Uint16Array, start: number, end: number, tokens: Symbols): void {
    const { records, recordUnits, slots } = this;
    const record = this.used;
    let at = firstToken(record, end - start);
    if (this.words === MAX_WORDS || at + 2 * tokens.length > RECORD_SPACE) {
      slots.fill(0);
      this.used = 1;
      this.words = 0;
      return;
    }
    records[record] = (end - start) | (tokens.length << 16);
    for (let index = 0; index < end - start; index++) recordUnits[2 * record + 2 + index] = units[start + index];
    for (let index = 0; index < tokens.length; index++) {
      records[at++] = tokens.values[index];
      records[at++] = tokens.starts[index] | (tokens.ends[index] << 16);
    }
    slots[this.missedSlot] = this.missedHash;
    slots[this.missedSlot + 1] = record;
    this.used = at;
    this.words++;
  }
}

/** The place of the first token in the record of a word of this length. */
export function firstToken(record: number, length: number): number {
  return record + 1 + ((length + 1) >> 1);
}

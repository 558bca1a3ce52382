// A few thousand words make up most of any text, so the TypeScript engine asks the model about each word only once.
import type { Symbols } from "./models/model.js";

/** Longer words hardly ever come again. */
export const MAX_CACHED_UNITS = 128;

// Random, so that no text can be written to make its words collide. Results never depend on it.
const SEED = (Math.random() * 2 ** 31) | 0;

/**
 * The tokens of the words seen lately, in 18 MB of typed arrays, so that a lookup makes no string. It starts
 * over when it is full. A record is: the word's length and token count, its units in pairs, then each token's id and span.
 */
export class WordCache {
  readonly records: Int32Array = new Int32Array(1 << 22);
  /** Each holds the place of a record in its low 22 bits, under 10 bits of its hash; 0 if it is free. */
  private readonly slots = new Int32Array(1 << 19);
  private used = 1;
  private words = 0;

  /** The place of the word's record, or 0. `view` is over the text's units, and reads two at a time. */
  find(view: DataView, start: number, end: number): number {
    const { slots, records } = this;
    const length = end - start;
    const last = lastPair(view, start, end);
    const hash = hashOf(view, start, end, last);
    for (let slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      const entry = slots[slot];
      if (entry === 0) return 0;
      const record = entry & 0x3fffff;
      if ((entry ^ hash) >>> 22 !== 0 || (records[record] & 0xffff) !== length) continue;
      let place = record + 1;
      let differences = 0;
      for (let at = start; at < end - 2; at += 2) differences |= records[place++] ^ view.getInt32(2 * at, true);
      if (differences === 0 && records[place] === last) return record;
    }
  }

  store(view: DataView, start: number, end: number, tokens: Symbols): void {
    const { records, slots } = this;
    const isFull = 2 * this.words >= slots.length || this.used + MAX_CACHED_UNITS + 2 * tokens.length > records.length;
    if (isFull) this.clear();
    const record = this.used;
    let place = record;
    records[place++] = (end - start) | (tokens.length << 16);
    for (let at = start; at < end - 2; at += 2) records[place++] = view.getInt32(2 * at, true);
    records[place++] = lastPair(view, start, end);
    for (let index = 0; index < tokens.length; index++) {
      records[place++] = tokens.values[index];
      records[place++] = tokens.starts[index] | (tokens.ends[index] << 16);
    }
    this.used = place;
    this.words++;
    const hash = hashOf(view, start, end, lastPair(view, start, end));
    let slot = hash & (slots.length - 1);
    while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
    slots[slot] = (hash & ~0x3fffff) | record;
  }

  private clear(): void {
    this.slots.fill(0);
    this.used = 1;
    this.words = 0;
  }
}

/** The last two units of a word of even length, or the last one of an odd one. It may read one unit past the word. */
function lastPair(view: DataView, start: number, end: number): number {
  const isOdd = (end - start) & 1;
  return view.getInt32(2 * (end - 2 + isOdd), true) & (-1 >>> (16 * isOdd));
}

function hashOf(view: DataView, start: number, end: number, last: number): number {
  let hash = SEED;
  for (let at = start; at < end - 2; at += 2)
    hash = Math.imul(hash ^ view.getInt32(2 * at, true), 0x9e3779b1) ^ (hash >>> 15);
  hash = Math.imul(hash ^ last ^ (last >>> 11), 0x85ebca6b);
  return hash ^ (hash >>> 15);
}

/** The place of the first token in the record of a word of this length. */
export function firstToken(record: number, length: number): number {
  return record + 1 + ((length + 1) >> 1);
}

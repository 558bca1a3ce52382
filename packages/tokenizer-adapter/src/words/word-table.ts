// A hash table from short words, in UTF-8, to numbers. A slot holds the word itself, so a lookup waits for memory once.
// All the slots of a row's words are fetched together, so that those waits overlap.
import { withRoom } from "@x/contracts";

/** A key is four integers: the word's bytes, filled up with zeros, and then a byte for its length and its kind. */
export const LONGEST_KEY = 15;
/** A slot has a key and a value. So has an entry of `keys`, with the slot at which the search starts for its value. */
const SLOT_INTS = 5;
const [FEWEST_SLOTS, MOST_SLOTS] = [2 ** 12, 2 ** 18];

/** For each length, the bits of a key that are the word's. */
const MASKS = Int32Array.from({ length: 4 * (LONGEST_KEY + 1) }, (_, at) => {
  const bytes = (at >> 2) - 4 * (at & 3);
  return 2 ** (8 * Math.min(4, Math.max(0, bytes))) - 1;
});

// Random, so that no text can be written to make its words collide. Results never depend on it.
const SEED = (Math.random() * 2 ** 30) | 0;

const USUAL_BYTES = new Uint8Array(2 ** 14);
const USUAL_VIEW = new DataView(USUAL_BYTES.buffer);
const USUAL_KEYS = new Int32Array(2 ** 10 * SLOT_INTS);

export class WordTable {
  private slots = new Int32Array(FEWEST_SLOTS * SLOT_INTS);
  private keys: Int32Array = USUAL_KEYS;
  private words = 0;
  /** What was fetched. It is kept only so that the compiler cannot leave the fetching out. */
  fetched = 0;

  get isFull(): boolean {
    return 2 * this.words * SLOT_INTS >= this.slots.length;
  }

  /** Takes the words that `get` and `set` will name by their index. A first word that is set apart has its own value. */
  open(bytes: Uint8Array, bounds: Int32Array, setsFirstApart: boolean): void {
    const padded = withRoom(USUAL_BYTES, bytes.length + LONGEST_KEY + 1);
    padded.set(bytes);
    const view = padded === USUAL_BYTES ? USUAL_VIEW : new DataView(padded.buffer);
    const size = (bounds.length >> 1) * SLOT_INTS;
    const keys = withRoom(USUAL_KEYS, size);
    const { slots } = this;
    const masks = MASKS;
    const lastSlot = slots.length / SLOT_INTS - 1;
    for (let at = 0, key = 0, kind = Number(setsFirstApart); key < size; at += 2, key += SLOT_INTS, kind = 0) {
      const start = bounds[at];
      const length = (bounds[at + 1] - start) & LONGEST_KEY;
      const a = view.getInt32(start, true) & masks[4 * length];
      const b = view.getInt32(start + 4, true) & masks[4 * length + 1];
      const c = view.getInt32(start + 8, true) & masks[4 * length + 2];
      const d = (view.getInt32(start + 12, true) & masks[4 * length + 3]) | ((2 * length + kind) << 24);
      keys[key] = a;
      keys[key + 1] = b;
      keys[key + 2] = c;
      keys[key + 3] = d;
      keys[key + 4] = (mix(mix(mix(mix(SEED, a), b), c), d) & lastSlot) * SLOT_INTS;
    }
    let fetched = 0;
    for (let key = 0; key < size; key += SLOT_INTS) fetched |= slots[keys[key + 4]] | slots[keys[key + 4] + 4];
    this.keys = keys;
    this.fetched = fetched;
  }

  /** The value of a word of at most `LONGEST_KEY` bytes, or 0. */
  get(word: number): number {
    return this.slots[this.slotOf(word) + 4];
  }

  /** Gives a new word a value other than 0, if there is room. */
  set(word: number, value: number): void {
    if (this.isFull) return;
    const slot = this.slotOf(word);
    for (let at = 0; at < 4; at++) this.slots[slot + at] = this.keys[word * SLOT_INTS + at];
    this.slots[slot + 4] = value;
    this.words++;
  }

  /** Forgets all words, and makes room for more than before. */
  startOver(): void {
    this.slots = new Int32Array(Math.min(8 * this.slots.length, MOST_SLOTS * SLOT_INTS));
    this.words = 0;
  }

  /** The slot that has the word, or the free one that would. */
  private slotOf(word: number): number {
    const { slots, keys } = this;
    const key = word * SLOT_INTS;
    for (let slot = keys[key + 4]; ; slot = (slot + SLOT_INTS) % slots.length) {
      const differences =
        (slots[slot] ^ keys[key]) |
        (slots[slot + 1] ^ keys[key + 1]) |
        (slots[slot + 2] ^ keys[key + 2]) |
        (slots[slot + 3] ^ keys[key + 3]);
      if (differences === 0 || slots[slot + 4] === 0) return slot;
    }
  }
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

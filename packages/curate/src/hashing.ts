// Small hashes of 32 bits. They spread ordinary data well, and are no defence against data made to collide.

/** Makes every bit of the result depend on every bit of `value`. No two values give one result. */
export function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}

/** Adds one more value to a hash. The order of the values matters. */
export function combine(hash: number, value: number): number {
  return mix(Math.imul(hash, 0x9e3779b1) + value + 1);
}

const EMPTY = -1;

/**
 * Whole numbers filed under hashes. It is one typed array, since a `Map` takes ten times the memory and ends at 2^24
 * entries. It keeps no keys: the caller walks a hash's slots, and tells its own numbers from their neighbours.
 *
 * @example
 * let slot = table.firstSlot(hash);
 * while (table.isTaken(slot) && !isMatch(table.slots[slot])) slot = table.nextSlot(slot);
 */
export class HashSlots {
  readonly slots: Int32Array;

  /** A third of the slots stay empty, which keeps walks short. */
  constructor(capacity: number) {
    this.slots = new Int32Array(Math.ceil(capacity * 1.5) + 1).fill(EMPTY);
  }

  firstSlot(hash: number): number {
    return (hash >>> 1) % this.slots.length;
  }

  nextSlot(slot: number): number {
    return slot + 1 === this.slots.length ? 0 : slot + 1;
  }

  isTaken(slot: number): boolean {
    return this.slots[slot] !== EMPTY;
  }
}

/**
 * For each of some keys, the places in the list that have it, in order. They lie side by side in `places`, since each
 * step along a linked list would wait for memory. Other keys share the stretch, so compare `keys[place]`.
 *
 * @example
 * for (let at = index.start(key); at < index.end(key); at++) console.log(index.keys[index.places[at]] === key);
 */
export class KeyIndex {
  readonly places: Int32Array;
  private readonly starts: Int32Array;
  private readonly shift: number;

  /** A key of 0 is left out. */
  constructor(readonly keys: Int32Array) {
    const shift = Math.clz32(Math.max(keys.length >> 1, 2 ** 12));
    const starts = new Int32Array(2 ** (32 - shift) + 1);
    const places = new Int32Array(keys.length);
    // Each stretch is counted, and then filled from its end.
    for (let at = 0; at < keys.length; at++) if (keys[at] !== 0) starts[keys[at] >>> shift]++;
    for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
    for (let at = keys.length - 1; at >= 0; at--) if (keys[at] !== 0) places[--starts[keys[at] >>> shift]] = at;
    [this.shift, this.starts, this.places] = [shift, starts, places];
  }

  start(key: number): number {
    return this.starts[key >>> this.shift];
  }

  end(key: number): number {
    return this.starts[(key >>> this.shift) + 1];
  }
}

/** Roughly how often each hash has been seen, in a byte each. A count is never too low, and ends at 255. */
export class RoughCounts {
  private readonly counts: Uint8Array;
  private readonly shift: number;
  private found = new Uint8Array(0);

  constructor(bytes: number) {
    this.shift = Math.clz32(Math.min(Math.max(bytes, 2 ** 20), 2 ** 28) - 1);
    this.counts = new Uint8Array(2 ** (32 - this.shift));
  }

  add(hash: number): void {
    const slot = hash >>> this.shift;
    const count = this.counts[slot] + 1;
    this.counts[slot] = count - (count >> 8);
  }

  addAll(hashes: Int32Array): void {
    for (let at = 0; at < hashes.length; at++) this.add(hashes[at]);
  }

  get(hash: number): number {
    return this.counts[hash >>> this.shift];
  }

  /**
   * It starts with a count for each hash, which the next call overwrites. In a loop that does nothing else, the waits
   * for memory overlap.
   */
  getAll(hashes: Int32Array): Uint8Array {
    if (hashes.length > this.found.length) this.found = new Uint8Array(2 * hashes.length);
    const { counts, shift, found } = this;
    for (let at = 0; at < hashes.length; at++) found[at] = counts[hashes[at] >>> shift];
    return found;
  }
}

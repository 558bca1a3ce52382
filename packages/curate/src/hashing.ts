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

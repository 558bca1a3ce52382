const FIELDS = 3;

/** A hash table from two whole numbers to a third, in one typed array. */
export class PairTable {
  private slots: Int32Array;
  private shift: number;
  private count = 0;

  constructor(expected: number) {
    const bits = Math.max(4, Math.ceil(Math.log2(2 * expected + 1)));
    this.shift = 32 - bits;
    this.slots = new Int32Array(FIELDS << bits).fill(-1);
  }

  /** The pair's value, or -1. */
  get(first: number, second: number): number {
    return this.slots[this.find(first, second) + 2];
  }

  set(first: number, second: number, value: number): void {
    const at = this.find(first, second);
    const { slots } = this;
    if (slots[at] < 0) this.count++;
    slots[at] = first;
    slots[at + 1] = second;
    slots[at + 2] = value;
    if (2 * FIELDS * this.count > slots.length) this.grow();
  }

  private find(first: number, second: number): number {
    const { slots } = this;
    let at = FIELDS * ((Math.imul(first, 0x9e3779b1) ^ Math.imul(second, 0x85ebca6b)) >>> this.shift);
    while (slots[at] >= 0 && (slots[at] !== first || slots[at + 1] !== second)) {
      at += FIELDS;
      if (at === slots.length) at = 0;
    }
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Int32Array(2 * old.length).fill(-1);
    this.shift--;
    this.count = 0;
    for (let at = 0; at < old.length; at += FIELDS) if (old[at] >= 0) this.set(old[at], old[at + 1], old[at + 2]);
  }
}

// A hash table from two numbers of 21 bits to one of 22, in eight bytes an entry. It holds the ranks of BPE's merges,
// or the edges of a trie.
import { allocate } from "./memory";

const VALUE_BITS: u64 = 22;
/** The value of a pair that is not in the table. It is higher than any other. */
export const ABSENT = (1 << 22) - 1;

let slots: usize = 0;
let slotBits: u64 = 0;

export function createPairTable(pairs: i32): void {
  slotBits = u64(32 - clz(pairs + (pairs >> 1) + 8));
  slots = allocate(usize(8) << usize(slotBits));
}

export function getPair(first: i32, second: i32): i32 {
  const entry = load<u64>(inline.always(findSlot(keyOf(first, second))));
  return entry === 0 ? ABSENT : i32(entry) & ABSENT;
}

export function setPair(first: i32, second: i32, value: i32): void {
  const key = keyOf(first, second);
  store<u64>(findSlot(key), (key << VALUE_BITS) | u64(value));
}

/** It is never 0, which marks a free slot. */
function keyOf(first: i32, second: i32): u64 {
  return (u64(first + 1) << 21) | u64(second);
}

/** The slot that has the key, or else the free one where it belongs. */
function findSlot(key: u64): usize {
  const mask = (usize(8) << usize(slotBits)) - 1;
  let offset = usize((key * 0x9e3779b97f4a7c15) >> (64 - slotBits)) << 3;
  for (let entry = load<u64>(slots + offset); entry !== 0 && entry >> VALUE_BITS !== key; ) {
    offset = (offset + 8) & mask;
    entry = load<u64>(slots + offset);
  }
  return slots + offset;
}

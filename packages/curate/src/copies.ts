// Exact duplicates. Each row is reduced to a fingerprint of 128 bits, so a hundred million rows fit in memory, and the
// chance that two different ones among them share a fingerprint is negligible.
import { check } from "./curate-error.js";
import { HashSlots, mix } from "./hashing.js";

/** The numbers in a fingerprint. */
export const FINGERPRINT_LENGTH = 4;
const SEEDS = [0x243f6a88, 0x13198a2e, 0x03707344, 0x299f31d0];
const NO_UNITS = new Int32Array(0);

/**
 * Four numbers that stand for some lists of token ids, or texts. Where each list ends counts too.
 *
 * @example
 * fingerprint(promptIds, chosenIds, rejectedIds);
 */
export function fingerprint(...parts: readonly (ArrayLike<number> | string)[]): Int32Array {
  const lanes = new Int32Array(FINGERPRINT_LENGTH);
  for (let at = 0; at < FINGERPRINT_LENGTH; at++) lanes[at] = SEEDS[at];
  for (const part of parts) absorb(lanes, typeof part === "string" ? unitsOf(part) : part);
  for (let at = 0; at < FINGERPRINT_LENGTH; at++) lanes[at] = mix(lanes[at]);
  return lanes;
}

function unitsOf(text: string): Int32Array {
  if (text === "") return NO_UNITS;
  const units = new Int32Array(text.length);
  for (let at = 0; at < text.length; at++) units[at] = text.charCodeAt(at);
  return units;
}

function absorb(lanes: Int32Array, values: ArrayLike<number>): void {
  const { length } = values;
  let a = lanes[0];
  let b = lanes[1];
  let c = lanes[2];
  let d = lanes[3];
  // The length goes in last.
  for (let at = 0; at <= length; at++) {
    const value = at < length ? values[at] : length;
    // Multiplying carries bits upwards only, so each lane also folds its high bits down.
    a = (Math.imul(a ^ (a >>> 15) ^ value, 0x9e3779b1) + 1) | 0;
    b = (Math.imul((b ^ (b >>> 13)) + value, 0x85ebca6b) + a) | 0;
    c = (Math.imul(c ^ (c >>> 17) ^ value, 0xc2b2ae35) + b) | 0;
    d = (Math.imul((d ^ (d >>> 14)) + value, 0x27d4eb2f) + c) | 0;
  }
  lanes[0] = a;
  lanes[1] = b;
  lanes[2] = c;
  lanes[3] = d;
}

/**
 * For each row, the number of the first row with its fingerprint. A row that copies none has its own number. The
 * fingerprints are a list, or lie end to end in one array.
 *
 * @example
 * findCopies(["a", "b", "a"].map((text) => fingerprint(text))); // Int32Array [0, 1, 0]
 */
export function findCopies(fingerprints: Int32Array | readonly Int32Array[]): Int32Array {
  const all = ArrayBuffer.isView(fingerprints)
    ? fingerprints
    : Int32Array.from(fingerprints.flatMap((one) => [...one]));
  if (all.length % FINGERPRINT_LENGTH !== 0) check.fail("fingerprints", fingerprints, "what fingerprint() returns");
  const firsts = new Int32Array(all.length / FINGERPRINT_LENGTH);
  const table = new HashSlots(firsts.length);

  function areEqual(row: number, other: number): boolean {
    for (let at = 0; at < FINGERPRINT_LENGTH; at++) {
      if (all[row * FINGERPRINT_LENGTH + at] !== all[other * FINGERPRINT_LENGTH + at]) return false;
    }
    return true;
  }

  for (let row = 0; row < firsts.length; row++) {
    let slot = table.firstSlot(all[row * FINGERPRINT_LENGTH]);
    while (table.isTaken(slot) && !areEqual(row, table.slots[slot])) slot = table.nextSlot(slot);
    if (!table.isTaken(slot)) table.slots[slot] = row;
    firsts[row] = table.slots[slot];
  }
  return firsts;
}

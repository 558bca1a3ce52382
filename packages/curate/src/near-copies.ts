// Near duplicates: texts whose sets of five-word shingles have a Jaccard similarity of 0.8 or more.
//
// Comparing every pair would take for ever, so there are three sieves, each finer and dearer than the last:
//
//   1. Rows that agree on a whole band of their MinHash signatures are candidates (locality-sensitive hashing).
//   2. The share of the signatures that agrees estimates the similarity, which ranks the candidates.
//   3. The best few are compared shingle by shingle.
//
// The last sieve is exact, so no row is called a copy in error. The first misses about 1 in 3,000 pairs at 0.8.
import { check } from "./curate-error.js";
import { combine, HashSlots, mix } from "./hashing.js";
import { readWords } from "./words.js";

const SHINGLE_WORDS = 5;
const LEAST_SIMILARITY = 0.8;
const BANDS = 20;
const BAND_LENGTH = 5;
const SIGNATURE_LENGTH = BANDS * BAND_LENGTH;
/** Four standard deviations under what two rows at the least similarity agree on. */
const LEAST_AGREEMENT = 64;
/** Rows that share boilerplate crowd a few buckets. These two bounds keep the work for each row constant. */
const ROWS_PER_BUCKET = 8;
const COMPARED_CANDIDATES = 4;

/** Each stands for one random order of all shingles. */
const MULTIPLIERS = Int32Array.from({ length: SIGNATURE_LENGTH }, (_, at) => mix(at + 1) | 1);

/**
 * The hashes of every five words in a row, sorted and without repeats. A shorter text is one shingle, and a text with
 * no word has none. Texts with different `group`s share no shingle.
 */
export function shingles(text: string, group = ""): Int32Array {
  const { letters, starts } = readWords(text);
  const words = new Int32Array(starts.length - 1);
  for (let word = 0; word < words.length; word++) {
    let hash = 0;
    for (let at = starts[word]; at < starts[word + 1]; at++) hash = Math.imul(hash ^ letters[at], 0x01000193) + 1;
    words[word] = hash;
  }
  let seed = 0;
  for (let at = 0; at < group.length; at++) seed = combine(seed, group.charCodeAt(at));

  const width = Math.min(SHINGLE_WORDS, words.length);
  const hashes = new Int32Array(width === 0 ? 0 : words.length - width + 1);
  for (let first = 0; first < hashes.length; first++) {
    let hash = seed;
    for (let at = first; at < first + width; at++) hash = combine(hash, words[at]);
    hashes[first] = hash;
  }
  let distinct = 0;
  for (const hash of hashes.sort()) if (distinct === 0 || hash !== hashes[distinct - 1]) hashes[distinct++] = hash;
  return hashes.slice(0, distinct);
}

/**
 * A signature of 100 bytes. Each byte stands for the shingle that comes first in one random order, so two signatures
 * agree in about the same share of their bytes as the texts do in their shingles.
 */
export function minHash(hashes: Int32Array): Uint8Array {
  const signature = new Uint8Array(SIGNATURE_LENGTH);
  for (let order = 0; order < SIGNATURE_LENGTH; order++) {
    const multiplier = MULTIPLIERS[order];
    let least = 0x7fffffff;
    for (let at = 0; at < hashes.length; at++) {
      const rank = Math.imul(hashes[at], multiplier);
      if (rank < least) least = rank;
    }
    signature[order] = mix(least);
  }
  return signature;
}

/** The rows that `findNearCopies` looks through. */
export interface NearCopyOptions {
  /** A row's `shingles`. They may stay on disk if `signatures` is given, since few rows are then asked for. */
  shinglesOf(row: number): Int32Array;
  /** Every row's `minHash`, end to end. Default: made from the shingles. */
  readonly signatures?: Uint8Array;
  /** Rows that are left out already, and so are neither copies nor originals. */
  isLeftOut?(row: number): boolean;
}

/** A row that is nearly the same as an earlier one. */
export interface NearCopy {
  readonly row: number;
  /** An earlier row that is not itself a copy. */
  readonly original: number;
  /** The Jaccard similarity, from 0.8 to 1. */
  readonly similarity: number;
}

/**
 * The near copies among `rowCount` rows, in order. It holds about 220 bytes for each row.
 *
 * @example
 * const copies = [...findNearCopies(texts.length, { shinglesOf: (row) => shingles(texts[row]) })];
 */
export function* findNearCopies(rowCount: number, options: NearCopyOptions): Generator<NearCopy> {
  check.count("rowCount", rowCount, 0);
  const { shinglesOf, isLeftOut, signatures = signAll(rowCount, shinglesOf) } = options;
  if (signatures.length !== rowCount * SIGNATURE_LENGTH) check.fail("signatures", signatures, "one for each row");
  const tables = Array.from({ length: BANDS }, () => new HashSlots(rowCount));
  /** For the row in hand, the slot that it would take in each table; -1 where its bucket is full. */
  const freeSlots = new Int32Array(BANDS);

  function countAgreeing(row: number, other: number, from: number, to: number): number {
    const [own, others] = [row * SIGNATURE_LENGTH, other * SIGNATURE_LENGTH];
    let agreeing = 0;
    for (let at = from; at < to; at++) if (signatures[own + at] === signatures[others + at]) agreeing++;
    return agreeing;
  }

  function findCandidates(row: number): Set<number> {
    const candidates = new Set<number>();
    for (let band = 0; band < BANDS; band++) {
      const [table, from, to] = [tables[band], band * BAND_LENGTH, (band + 1) * BAND_LENGTH];
      let hash = 0;
      for (let at = from; at < to; at++) hash = combine(hash, signatures[row * SIGNATURE_LENGTH + at]);
      let [slot, inBucket] = [table.firstSlot(hash), 0];
      for (; table.isTaken(slot); slot = table.nextSlot(slot)) {
        if (countAgreeing(row, table.slots[slot], from, to) < BAND_LENGTH) continue;
        candidates.add(table.slots[slot]);
        inBucket++;
      }
      freeSlots[band] = inBucket < ROWS_PER_BUCKET ? slot : -1;
    }
    return candidates;
  }

  function findOriginal(row: number): NearCopy | undefined {
    const likely = [...findCandidates(row)]
      .map((other) => ({ other, agreeing: countAgreeing(row, other, 0, SIGNATURE_LENGTH) }))
      .filter(({ agreeing }) => agreeing >= LEAST_AGREEMENT)
      .sort((first, second) => second.agreeing - first.agreeing || first.other - second.other);
    if (likely.length === 0) return undefined;
    const own = shinglesOf(row);
    for (const { other } of likely.slice(0, COMPARED_CANDIDATES)) {
      const similarity = jaccard(own, shinglesOf(other));
      if (similarity >= LEAST_SIMILARITY) return { row, original: other, similarity };
    }
    return undefined;
  }

  for (let row = 0; row < rowCount; row++) {
    if (isLeftOut?.(row)) continue;
    const copy = findOriginal(row);
    if (copy) yield copy;
    else for (let band = 0; band < BANDS; band++) if (freeSlots[band] >= 0) tables[band].slots[freeSlots[band]] = row;
  }
}

function signAll(rowCount: number, shinglesOf: NearCopyOptions["shinglesOf"]): Uint8Array {
  const signatures = new Uint8Array(rowCount * SIGNATURE_LENGTH);
  for (let row = 0; row < rowCount; row++) signatures.set(minHash(shinglesOf(row)), row * SIGNATURE_LENGTH);
  return signatures;
}

/** What two sorted sets share, as a part of all that they hold: {1, 2, 3} and {2, 3, 4} give 2/4. */
function jaccard(first: Int32Array, second: Int32Array): number {
  let shared = 0;
  for (let at = 0, otherAt = 0; at < first.length && otherAt < second.length; ) {
    const difference = first[at] - second[otherAt];
    if (difference === 0) shared++;
    if (difference <= 0) at++;
    if (difference >= 0) otherAt++;
  }
  return shared === 0 ? 0 : shared / (first.length + second.length - shared);
}

// Near copies among many rows. Comparing every pair would take for ever, so there are three sieves:
//
//   1. Each row is filed under a few keys, and rows with a key in common are neighbours. Half of the keys are the row's
//      rarest runs of words, which lead to its copies even among a million rows with one rubric. The others come from
//      its MinHash signature, and lead to the rows that share most of its text.
//   2. The share of two signatures that agrees rules most neighbours out.
//   3. The best few are compared word by word, and the other neighbours show which of those words are common property.
import { comparedTurns, compareRows, isAlikeBeyond, type Likeness } from "./compare-rows.js";
import { check } from "./curate-error.js";
import { combine, KeyIndex, mix, RoughCounts } from "./hashing.js";
import { groupOf, type TurnWords } from "./shingles.js";
import { countWords, hashRuns } from "./words.js";

const RUN_WORDS = 4;
const SIGNATURE_LENGTH = 100;
const RARE_KEYS = 6;
const BANDS = 6;
/** The last key stands for all of the row's words. */
const KEYS = RARE_KEYS + BANDS + 1;
/** Near copies agree on about 70 bytes of their signatures at least, give or take 5, or more if they are short. */
const LEAST_AGREEMENT = 45;
/** A row that agrees on fewer shares too little to change a verdict. */
const LEAST_WITNESS_AGREEMENT = 25;
/** Rows that share boilerplate crowd a few keys. These three bounds keep the work for each row constant. */
const ROWS_PER_KEY = 12;
const COMPARED_ROWS = 4;
const WITNESSES = 5;

const SCRATCH = new Int32Array(2 ** 14);

/** A hash for each run of words. The next call overwrites them. */
function runsOf(row: Int32Array): Int32Array {
  const runs = countWords(row) > SCRATCH.length ? new Int32Array(countWords(row)) : SCRATCH;
  let end = 0;
  for (const { words } of comparedTurns(row)) {
    hashRuns(words, RUN_WORDS, runs, end);
    end += countWords(words);
  }
  return runs.subarray(0, end);
}

const NO_RUN = 0x7fffffff;
const LEAST = new Int32Array(SIGNATURE_LENGTH);

/**
 * A signature of 100 bytes for a row's `shingles`. Two signatures agree in about the same share of their bytes as the
 * rows do in their runs of words.
 */
export function minHash(row: Int32Array): Uint8Array {
  // One-permutation hashing: a run competes for one byte, and not for all, so the work is one step for each word.
  const runs = runsOf(row);
  const signature = new Uint8Array(SIGNATURE_LENGTH);
  LEAST.fill(NO_RUN);
  let lender = 0;
  for (let at = 0; at < runs.length; at++) {
    lender = ((runs[at] & 0xffff) * SIGNATURE_LENGTH) >> 16;
    LEAST[lender] = Math.min(LEAST[lender], runs[at]);
  }
  // A byte for which no run competed borrows the run of the byte before it.
  for (let step = 0, at = lender; step < SIGNATURE_LENGTH; step++, at = at + 1 === SIGNATURE_LENGTH ? 0 : at + 1) {
    if (LEAST[at] !== NO_RUN) lender = at;
    signature[at] = mix(LEAST[lender] + at + row[0]);
  }
  return signature;
}

/** The rows that `findNearCopies` looks through. */
export interface NearCopyOptions {
  /** A row's `shingles`. They may stay on disk: all are asked for twice in order, and a few again out of order. */
  shinglesOf(row: number): Int32Array;
  /** Every row's `minHash`, end to end, if they have been made on other threads. Default: made from the shingles. */
  readonly signatures?: Uint8Array;
  /** Rows that are left out already, and so are neither copies nor originals. */
  isLeftOut?(row: number): boolean;
}

/** A row that is nearly the same as an earlier one. */
export interface NearCopy {
  readonly row: number;
  /** An earlier row that is not itself a copy. */
  readonly original: number;
  /** The share of the words that are the same, with the same two words on each side. From 0.8 to 1. */
  readonly similarity: number;
}

interface Neighbour {
  readonly row: number;
  readonly agreement: number;
  /** How many rare keys it shares. Among rows with one rubric, signatures all agree and only these tell. */
  rareKeys: number;
}

/**
 * The near copies among `rowCount` rows, in order. It holds about 300 bytes for each row.
 *
 * @example
 * const copies = [...findNearCopies(texts.length, { shinglesOf: (row) => shingles(texts[row]) })];
 */
export function* findNearCopies(rowCount: number, options: NearCopyOptions): Generator<NearCopy> {
  check.count("rowCount", rowCount, 0);
  check.known(options, { shinglesOf: true, signatures: true, isLeftOut: true });
  const { shinglesOf, signatures = new Uint8Array(rowCount * SIGNATURE_LENGTH) } = options;
  if (signatures.length !== rowCount * SIGNATURE_LENGTH) check.fail("signatures", signatures, "one for each row");
  const index = new KeyIndex(makeKeys(rowCount, options, signatures));
  const isCopy = new Uint8Array(rowCount);
  const lastMetIn = new Int32Array(rowCount);
  let search = 0;
  const signatureView = new DataView(signatures.buffer, signatures.byteOffset, signatures.length);

  /** Those of a row's neighbours that come before the row `end`. */
  function findNeighbours(row: number, end: number): Neighbour[] {
    const neighbours: Neighbour[] = [];
    lastMetIn[row] = ++search;
    for (let at = 0; at < KEYS; at++) {
      const key = index.keys[row * KEYS + at];
      if (key === 0) continue;
      const weight = at === KEYS - 1 ? KEYS : at < RARE_KEYS ? 1 : 0;
      const start = index.start(key);
      const stop = Math.min(index.end(key), start + ROWS_PER_KEY);
      for (let slot = start; slot < stop && index.places[slot] < end * KEYS; slot++) {
        const place = index.places[slot];
        if (index.keys[place] !== key) continue;
        const other = Math.floor(place / KEYS);
        if (lastMetIn[other] === search) {
          for (const known of neighbours) if (known.row === other) known.rareKeys += weight;
          continue;
        }
        lastMetIn[other] = search;
        const agreement = countAgreeing(signatureView, row, other);
        if (agreement >= LEAST_WITNESS_AGREEMENT) neighbours.push({ row: other, agreement, rareKeys: weight });
      }
    }
    return neighbours;
  }

  /** Most of the witnesses decide, since one may have a slip of its own in the very same place. */
  function isBorneOut(likeness: Likeness, others: readonly Neighbour[]): boolean {
    const count = Math.min(WITNESSES, others.length);
    let against = 0;
    for (let at = 0; at < count; at++) {
      const witness = others[Math.floor(((at + 0.5) * others.length) / count)];
      if (!isAlikeBeyond(likeness, comparedTurns(shinglesOf(witness.row))) && 2 * ++against >= count) return false;
    }
    return true;
  }

  function findOriginal(row: number): NearCopy | undefined {
    const likely = findNeighbours(row, row)
      .filter((other) => !isCopy[other.row] && other.agreement >= LEAST_AGREEMENT)
      .sort((one, other) => other.rareKeys - one.rareKeys || other.agreement - one.agreement || one.row - other.row);
    if (likely.length === 0) return undefined;
    const own = shinglesOf(row);
    const turns: TurnWords[] = comparedTurns(own);
    for (const candidate of likely.slice(0, COMPARED_ROWS)) {
      const theirs = shinglesOf(candidate.row);
      const likeness = groupOf(own) === groupOf(theirs) && compareRows(turns, comparedTurns(theirs));
      if (!likeness) continue;
      const others = (): Neighbour[] => findNeighbours(row, rowCount).filter((other) => other.row !== candidate.row);
      if (likeness.similarity === 1 || isBorneOut(likeness, others())) {
        return { row, original: candidate.row, similarity: likeness.similarity };
      }
    }
    return undefined;
  }

  for (let row = 0; row < rowCount; row++) {
    const copy = findOriginal(row);
    if (!copy) continue;
    isCopy[row] = 1;
    yield copy;
  }
}

/** How many bytes of two rows' signatures are the same. It compares four at a time. */
function countAgreeing(signatures: DataView, row: number, other: number): number {
  const own = row * SIGNATURE_LENGTH;
  const theirs = other * SIGNATURE_LENGTH;
  let agreeing = 0;
  for (let at = 0; at < SIGNATURE_LENGTH; at += 4) {
    agreeing += countZeroBytes(signatures.getInt32(own + at, true) ^ signatures.getInt32(theirs + at, true));
    // Most neighbours share a phrase and no more, which shows early.
    if (at === 28 && agreeing < 4) break;
  }
  return agreeing;
}

function countZeroBytes(bits: number): number {
  // The sum carries into the top bit of each byte that has a lower one, and the product adds four flags up.
  const isZero = ~(((bits & 0x7f7f7f7f) + 0x7f7f7f7f) | bits) & 0x80808080;
  return Math.imul(isZero >>> 7, 0x01010101) >>> 24;
}

/** Every row's keys, end to end. It also fills in the signatures, unless they are given. */
function makeKeys(rowCount: number, options: NearCopyOptions, signatures: Uint8Array): Int32Array {
  const { shinglesOf, isLeftOut } = options;
  const counts = new RoughCounts(64 * rowCount);
  for (let row = 0; row < rowCount; row++) {
    if (isLeftOut?.(row)) continue;
    const own = shinglesOf(row);
    if (!options.signatures) signatures.set(minHash(own), row * SIGNATURE_LENGTH);
    counts.addAll(runsOf(own));
  }

  const keys = new Int32Array(rowCount * KEYS);
  for (let row = 0; row < rowCount; row++) {
    if (isLeftOut?.(row)) continue;
    const own = shinglesOf(row);
    const runs = runsOf(own);
    if (runs.length === 0) continue;
    const first = row * KEYS;
    writeRareKeys(runs, counts.getAll(runs), own[0], keys, first);
    for (let band = 0; band < BANDS; band++) {
      // Bytes that lie far apart seldom borrow the same run.
      const at = row * SIGNATURE_LENGTH + 5 * band;
      keys[first + RARE_KEYS + band] = combine(
        band,
        signatures[at] | (signatures[at + 33] << 8) | (signatures[at + 66] << 16),
      );
    }
    keys[first + KEYS - 1] = hashAll(runs, own[0]);
  }
  return keys;
}

const RANKS = new Int32Array(RARE_KEYS);

/** Writes from `first` on a key for each of the rarest runs, the rarest first. `counts` has one for each run. */
function writeRareKeys(runs: Int32Array, counts: Uint8Array, group: number, keys: Int32Array, first: number): void {
  RANKS.fill(NO_RUN);
  for (let at = 0; at < runs.length; at++) {
    // A run that is seen once leads to no other row, so its count wraps round to the last rank.
    const rank = (((counts[at] - 2) & 0xff) << 22) | (runs[at] & 0x3fffff);
    if (rank >= RANKS[RARE_KEYS - 1] || rank >> 22 === 0xff) continue;
    let place = 0;
    while (RANKS[place] < rank) place++;
    if (RANKS[place] === rank) continue;
    for (let later = RARE_KEYS - 1; later > place; later--) {
      RANKS[later] = RANKS[later - 1];
      keys[first + later] = keys[first + later - 1];
    }
    RANKS[place] = rank;
    keys[first + place] = combine(runs[at], group);
  }
}

function hashAll(runs: Int32Array, group: number): number {
  let hash = group;
  for (let at = 0; at < runs.length; at++) hash = (Math.imul(hash, 31) + runs[at]) | 0;
  return mix(hash);
}

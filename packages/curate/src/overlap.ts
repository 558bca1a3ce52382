// Decontamination: does a text hold 13 words in a row of an evaluation question, or all of a shorter one?
//
// Every such run of a question's words is a window. Windows are compared by their letters alone, so "e-mail" meets
// "email" and "1,000" meets "1000", but a match must start and end at the edges of the text's words.
//
// Windows differ in length, and trying every length at every word would be slow. So a window is filed under its opening
// letters, which give the few lengths to try, and a rolling hash tells the hash of any stretch in constant time.
import { check } from "./curate-error.js";
import { HashSlots, mix } from "./hashing.js";
import { readWords } from "./words.js";

/** Options of `createOverlapFinder`. */
export interface OverlapOptions {
  /** How many words in a row make an overlap. Default: 13. */
  readonly words?: number;
}

/** Gives the number of a question that the text overlaps, or `undefined` if it overlaps none. */
export type OverlapFinder = (text: string) => number | undefined;

const OPENING_LETTERS = 13;
const BASE = 0x01000193;

/** Some letters, and the hashes of all their beginnings. */
interface Hashed {
  readonly letters: Uint16Array;
  readonly prefixes: Int32Array;
}

/**
 * Indexes evaluation questions. Case, spacing and punctuation do not hide an overlap. A question with no word is ignored.
 *
 * @example
 * const findOverlap = createOverlapFinder(["What is 2+2?"]);
 * findOverlap("Tell me: WHAT is 2 + 2"); // 0
 */
export function createOverlapFinder(questions: readonly string[], { words = 13 }: OverlapOptions = {}): OverlapFinder {
  check.count("words", words, 1);
  const read = questions.map(readWords);
  const capacity = read.reduce((sum, { starts }) => sum + Math.max(1, starts.length - words), 0);
  const [questionOf, startOf, lengthOf, hashOf] = Array.from({ length: 4 }, () => new Int32Array(capacity));
  const windows = new HashSlots(capacity);
  const lengthsByOpening = new Map<number, number[]>();
  /** Just `OPENING_LETTERS`, unless some questions are shorter than that. */
  const openingLengths = new Set<number>();
  const powers = [1];

  function hashAt({ prefixes }: Hashed, start: number, length: number): number {
    // Two bits are dropped so that the engine keeps the hash as a small integer.
    return mix(prefixes[start + length] - Math.imul(prefixes[start], powers[length])) >> 2;
  }

  /** The slot of the window with these letters, or the free slot where it belongs. */
  function slotOf(text: Hashed, start: number, length: number): number {
    const hash = hashAt(text, start, length);
    let slot = windows.firstSlot(hash);
    for (; windows.isTaken(slot); slot = windows.nextSlot(slot)) {
      const window = windows.slots[slot];
      if (hashOf[window] !== hash || lengthOf[window] !== length) continue;
      const letters = read[questionOf[window]].letters.subarray(startOf[window], startOf[window] + length);
      if (letters.every((letter, at) => letter === text.letters[start + at])) break;
    }
    return slot;
  }

  let windowCount = 0;
  for (const [question, { letters, starts }] of read.entries()) {
    const text = withPrefixes(letters);
    const width = Math.min(words, starts.length - 1);
    for (let word = 0; width > 0 && word + width < starts.length; word++) {
      const [start, length] = [starts[word], starts[word + width] - starts[word]];
      while (powers.length <= length) powers.push(Math.imul(powers[powers.length - 1], BASE));
      const slot = slotOf(text, start, length);
      if (windows.isTaken(slot)) continue;
      questionOf[windowCount] = question;
      startOf[windowCount] = start;
      lengthOf[windowCount] = length;
      hashOf[windowCount] = hashAt(text, start, length);
      windows.slots[slot] = windowCount++;

      const openingLength = Math.min(length, OPENING_LETTERS);
      const opening = hashAt(text, start, openingLength);
      const lengths = lengthsByOpening.get(opening);
      if (!lengths) lengthsByOpening.set(opening, [length]);
      else if (!lengths.includes(length)) lengths.push(length);
      openingLengths.add(openingLength);
    }
  }

  return (given: string): number | undefined => {
    const { letters, starts } = readWords(given);
    const text = withPrefixes(letters);
    const isEdge = new Uint8Array(letters.length + 1);
    for (const start of starts) isEdge[start] = 1;
    for (const start of starts) {
      for (const openingLength of openingLengths) {
        if (start + openingLength > letters.length) continue;
        for (const length of lengthsByOpening.get(hashAt(text, start, openingLength)) ?? []) {
          if (!isEdge[start + length]) continue;
          const slot = slotOf(text, start, length);
          if (windows.isTaken(slot)) return questionOf[windows.slots[slot]];
        }
      }
    }
    return undefined;
  };
}

function withPrefixes(letters: Uint16Array): Hashed {
  const prefixes = new Int32Array(letters.length + 1);
  for (let at = 0; at < letters.length; at++) prefixes[at + 1] = Math.imul(prefixes[at], BASE) + letters[at];
  return { letters, prefixes };
}

// tiktoken and SentencePiece list no merges: any two neighbours that spell a token may merge, the best token first.
// Wherever a token arises, its symbols merged as they would on their own. So it has only one last step, and that is
// its merge.
//
//   ranks    bc < ab < abc
//   merging  a b c  →  a bc  →  abc      so "a bc" is a merge, and "ab c" is not
import type { Merges } from "./merges.js";
import { PairTable } from "./pair-table.js";

/** Token `id` starts as the tokens from `symbols[bounds[id]]` up to `symbols[bounds[id + 1]]`. */
export interface SpelledTokens {
  readonly symbols: Int32Array;
  readonly bounds: Int32Array;
}

const NO_MERGE = 2 ** 31 - 1;

/**
 * The merges, in the order of the ids that they make, and whether every token has one. The lowest rank merges first,
 * and the leftmost of equal ones. Without `ranks`, a token's rank is its id.
 */
export function deriveMerges({ symbols, bounds }: SpelledTokens, ranks?: Int32Array): Merges & { isComplete: boolean } {
  const size = bounds.length - 1;
  const order = sortByLength(bounds);
  const longest = order.length > 0 ? bounds[order[order.length - 1] + 1] - bounds[order[order.length - 1]] : 0;
  const merged = new PairTable(size);
  const [lefts, rights] = [new Int32Array(size), new Int32Array(size)];
  const [parts, pairs] = [new Int32Array(longest), new Int32Array(longest)];

  /** The place of the pair that merges first, or -1. */
  function firstToMerge(length: number): number {
    let lowest = NO_MERGE;
    let place = -1;
    for (let at = 0; at + 1 < length; at++) {
      const rank = pairs[at] < 0 ? NO_MERGE : ranks ? ranks[pairs[at]] : pairs[at];
      if (rank >= lowest) continue;
      lowest = rank;
      place = at;
    }
    return place;
  }

  /** Finds the token's last step, and says whether it has one. */
  function derive(id: number): boolean {
    let length = bounds[id + 1] - bounds[id];
    for (let at = 0; at < length; at++) parts[at] = symbols[bounds[id] + at];
    for (let at = 0; at + 1 < length; at++) pairs[at] = merged.get(parts[at], parts[at + 1]);
    while (length > 2) {
      const place = firstToMerge(length--);
      if (place < 0) return false;
      parts[place] = pairs[place];
      for (let at = place + 1; at < length; at++) {
        parts[at] = parts[at + 1];
        pairs[at] = pairs[at + 1];
      }
      if (length === 2) break;
      if (place > 0) pairs[place - 1] = merged.get(parts[place - 1], parts[place]);
      if (place + 1 < length) pairs[place] = merged.get(parts[place], parts[place + 1]);
    }
    merged.set(parts[0], parts[1], id);
    lefts[id] = parts[0];
    rights[id] = parts[1];
    return true;
  }

  // Shorter tokens come first, so the merges inside a token are known by the time that it comes.
  const mergedIds = order.filter(derive).sort();
  const [leftIds, rightIds] = [lefts, rights].map((column) => mergedIds.map((id) => column[id]));
  return { leftIds, rightIds, mergedIds, isComplete: mergedIds.length === order.length };
}

/** The tokens of at least two symbols, by a counting sort. */
function sortByLength(bounds: Int32Array): Int32Array {
  const places: number[] = [0, 0, 0];
  for (let id = 0; id + 1 < bounds.length; id++) {
    const length = bounds[id + 1] - bounds[id];
    while (places.length <= length + 1) places.push(0);
    if (length > 1) places[length + 1]++;
  }
  for (let length = 1; length < places.length; length++) places[length] += places[length - 1];
  const order = new Int32Array(places[places.length - 1]);
  for (let id = 0; id + 1 < bounds.length; id++) {
    const length = bounds[id + 1] - bounds[id];
    if (length > 1) order[places[length]++] = id;
  }
  return order;
}

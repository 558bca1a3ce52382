import { withRoom } from "../text/buffers.js";
import type { MergeTable } from "./merge-table.js";
import type { Symbols } from "./model.js";

/** Up to this length, scanning for the best pair beats a heap. */
const MAX_SCANNED = 40;
const FIRST_WINDOW = 2048;
/** A heap entry is `rank * POSITIONS + position`, which a double holds exactly. */
const POSITIONS = 2 ** 29;

/** Runs byte-pair merges: always the pair of lowest rank, and the leftmost of those. */
export class Merger {
  // A linked list over the stretch that is being merged. A merged token keeps the place of its left part.
  private ids: Int32Array = new Int32Array(4096);
  private next: Int32Array = new Int32Array(4096);
  private previous: Int32Array = new Int32Array(4096);
  /** The rank of the pair that starts at each place, or -1. */
  private ranks: Int32Array = new Int32Array(4096);
  private heap: Float64Array = new Float64Array(3 * 4096);
  private heapSize = 0;

  constructor(private readonly table: MergeTable) {}

  merge(symbols: Symbols, tokens: Symbols): void {
    for (let window = FIRST_WINDOW; !this.mergeInWindows(symbols, window, tokens); window *= 4) tokens.clear();
  }

  /**
   * Windows keep a long word's time linear. Tokens are right exactly if each two neighbours, merged on their own, give
   * the same two. That holds within a window, so only the seams need checking; the result says whether all held.
   */
  private mergeInWindows(symbols: Symbols, window: number, tokens: Symbols): boolean {
    let lastToken = -1;
    for (let start = 0; start < symbols.length; ) {
      const length = Math.min(window, symbols.length - start);
      const trusted = start + length === symbols.length ? length : length - (length >> 2);
      const beforeSeam = lastToken;
      this.mergeStretch(symbols, start, length);
      const { ids, next } = this;
      let at = 0;
      for (; at < trusted; at = next[at]) {
        lastToken = start + at;
        tokens.add(ids[at], symbols.starts[lastToken], symbols.ends[start + next[at] - 1]);
      }
      if (beforeSeam >= 0) {
        const pairLength = start + next[0] - beforeSeam;
        this.mergeStretch(symbols, beforeSeam, pairLength);
        if (this.next[0] !== start - beforeSeam || this.next[this.next[0]] !== pairLength) return false;
      }
      start += at;
    }
    return true;
  }

  private mergeStretch({ values }: Symbols, start: number, length: number): void {
    if (length >= this.ids.length) this.reserve(length + 1);
    const { ids, next, previous, ranks, table } = this;
    for (let at = 0; at < length; at++) {
      ids[at] = values[start + at];
      next[at] = at + 1;
      previous[at] = at - 1;
      ranks[at] = at + 1 < length ? table.ranks.get(ids[at], values[start + at + 1]) : -1;
    }
    if (length <= MAX_SCANNED) this.mergeByScanning(length);
    else this.mergeByHeap(length);
  }

  private mergeByScanning(length: number): void {
    const { ranks } = this;
    for (;;) {
      let best = -1;
      let bestRank = 0x7fffffff;
      for (let at = 0; at < length - 1; at++) {
        const rank = ranks[at] & 0x7fffffff;
        if (rank >= bestRank) continue;
        best = at;
        bestRank = rank;
      }
      if (best < 0) return;
      this.join(best, length);
    }
  }

  private mergeByHeap(length: number): void {
    const { ranks, previous, heap } = this;
    this.heapSize = 0;
    for (let at = 0; at < length; at++) this.enqueue(at);
    while (this.heapSize > 0) {
      const rank = Math.floor(heap[0] / POSITIONS);
      const at = (heap[0] - rank * POSITIONS) | 0;
      this.dropTop();
      if (ranks[at] !== rank) continue;
      this.join(at, length);
      this.enqueue(at);
      if (at > 0) this.enqueue(previous[at]);
    }
  }

  private join(at: number, length: number): void {
    const { ids, next, previous, ranks, table } = this;
    const id = table.mergedIds[ranks[at]];
    const following = next[next[at]];
    ranks[next[at]] = -1;
    ids[at] = id;
    next[at] = following;
    previous[following] = at;
    ranks[at] = following < length ? table.ranks.get(id, ids[following]) : -1;
    if (at > 0) ranks[previous[at]] = table.ranks.get(ids[previous[at]], id);
  }

  private enqueue(at: number): void {
    if (this.ranks[at] < 0) return;
    const { heap } = this;
    const entry = this.ranks[at] * POSITIONS + at;
    let hole = this.heapSize++;
    for (; hole > 0 && heap[(hole - 1) >> 1] > entry; hole = (hole - 1) >> 1) heap[hole] = heap[(hole - 1) >> 1];
    heap[hole] = entry;
  }

  private dropTop(): void {
    const { heap } = this;
    const size = --this.heapSize;
    const entry = heap[size];
    let hole = 0;
    for (let child = 1; child < size; child = 2 * hole + 1) {
      if (child + 1 < size && heap[child + 1] < heap[child]) child++;
      if (heap[child] >= entry) break;
      heap[hole] = heap[child];
      hole = child;
    }
    heap[hole] = entry;
  }

  private reserve(size: number): void {
    this.ids = withRoom(this.ids, size);
    this.next = withRoom(this.next, size);
    this.previous = withRoom(this.previous, size);
    this.ranks = withRoom(this.ranks, size);
    this.heap = withRoom(this.heap, 3 * this.ids.length);
  }
}

import { withRoom } from "@x/contracts";
import type { Symbols } from "./model.js";
import type { PairTable } from "./pair-table.js";
import { NO_RANK, RankTree } from "./rank-tree.js";

const FIRST_WINDOW = 2048;

/** Runs byte-pair merges: always the pair of lowest rank, and the leftmost of those. */
export class Merger {
  // A linked list over the stretch that is being merged. A merged token keeps the place of its left part.
  private ids: Int32Array = new Int32Array(64);
  private next: Int32Array = new Int32Array(64);
  private previous: Int32Array = new Int32Array(64);
  /** The rank of the pair that starts at each place. */
  private readonly tree = new RankTree();

  /** `ranks` has the rank of each pair of ids that merges, and `mergedIds` the token that each rank makes. */
  constructor(
    private readonly ranks: PairTable,
    private readonly mergedIds: Int32Array,
  ) {}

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
    const { ids, next, previous, tree, ranks, mergedIds } = this;
    tree.reset(length);
    for (let at = 0; at < length; at++) {
      ids[at] = values[start + at];
      next[at] = at + 1;
      previous[at] = at - 1;
      if (at > 0) tree.put(at - 1, ranks.get(ids[at - 1], ids[at]) & NO_RANK);
    }
    tree.build();
    while (tree.lowest !== NO_RANK) {
      const id = mergedIds[tree.lowest];
      const at = tree.findLowest();
      const following = next[next[at]];
      const after = following < length ? ranks.get(id, ids[following]) & NO_RANK : NO_RANK;
      if (at > 0) tree.update(previous[at], ranks.get(ids[previous[at]], id) & NO_RANK);
      tree.update(next[at], NO_RANK);
      tree.update(at, after);
      ids[at] = id;
      next[at] = following;
      previous[following] = at;
    }
  }

  private reserve(size: number): void {
    this.ids = withRoom(this.ids, size);
    this.next = withRoom(this.next, size);
    this.previous = withRoom(this.previous, size);
  }
}

import { withRoom } from "@x/contracts";

/** The rank of a place where no pair merges. It is all ones, so `rank & NO_RANK` turns -1 into it. */
export const NO_RANK = 0x3fffffff;

/**
 * A rank for each place, in a binary tree whose nodes hold the lowest rank below them. Unlike a heap or a scan, it
 * never branches on a rank, which the processor cannot predict.
 */
export class RankTree {
  private nodes: Int32Array = new Int32Array(128);
  private leaves = 0;

  get lowest(): number {
    return this.nodes[1];
  }

  /** Starts over with `length` places. `put` each rank, then `build`. */
  reset(length: number): void {
    this.leaves = 1 << (32 - Math.clz32(length - 1));
    this.nodes = withRoom(this.nodes, 2 * this.leaves);
    const { nodes, leaves } = this;
    for (let at = leaves + length - 1; at < 2 * leaves; at++) nodes[at] = NO_RANK;
  }

  put(place: number, rank: number): void {
    this.nodes[this.leaves + place] = rank;
  }

  build(): void {
    const { nodes } = this;
    for (let at = this.leaves - 1; at > 0; at--) nodes[at] = lower(nodes[2 * at], nodes[2 * at + 1]);
  }

  /** The first place that has the lowest rank. */
  findLowest(): number {
    const { nodes, leaves, lowest } = this;
    let at = 1;
    while (at < leaves) at = 2 * at - ((lowest - nodes[2 * at]) >> 31);
    return at - leaves;
  }

  update(place: number, rank: number): void {
    const { nodes } = this;
    let at = this.leaves + place;
    let lowest = rank;
    for (; at > 1; at >>= 1) {
      nodes[at] = lowest;
      lowest = lower(lowest, nodes[at ^ 1]);
    }
    nodes[1] = lowest;
  }
}

function lower(first: number, second: number): number {
  const difference = (first - second) | 0;
  return (second + (difference & (difference >> 31))) | 0;
}

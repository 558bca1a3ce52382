import { PairTable } from "./pair-table.js";

/** A prefix tree over code points. Node 0 is its root. */
export class Trie {
  private readonly edges: PairTable;
  private readonly values: number[] = [-1];

  constructor(expectedTexts: number) {
    this.edges = new PairTable(2 * expectedTexts);
  }

  add(text: string, value: number): void {
    let node = 0;
    for (let at = 0; at < text.length; at++) {
      const point = text.codePointAt(at) as number;
      if (point > 0xffff) at++;
      let child = this.edges.get(node, point);
      if (child < 0) {
        child = this.values.push(-1) - 1;
        this.edges.set(node, point, child);
      }
      node = child;
    }
    this.values[node] = value;
  }

  /** The node that `point` leads to, or -1. */
  step(node: number, point: number): number {
    return this.edges.get(node, point);
  }

  /** The value of the text that ends at the node, or -1. */
  valueAt(node: number): number {
    return this.values[node];
  }
}

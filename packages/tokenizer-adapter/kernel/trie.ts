// A prefix tree of the vocabulary's tokens, by character. Its edges are in the pair table.
import { allocate, read, write } from "./memory";
import { ABSENT, createPairTable, getPair, setPair } from "./pair-table";
import { countUnits, lengthAt, pointAt } from "./text";
import { endOfToken, startOfToken, vocabularySize } from "./vocabulary";

export const ROOT = 0;

/** The token that ends at each node, plus 1. */
let nodeTokens: usize = 0;

export function buildTrie(): void {
  const mostNodes = 1 + countUnits(startOfToken(0), startOfToken(vocabularySize));
  createPairTable(mostNodes);
  nodeTokens = allocate(4 * usize(mostNodes));
  let nodes = 1;
  for (let id = 0; id < vocabularySize; id++) {
    let node = ROOT;
    for (let at = startOfToken(id); at < endOfToken(id); at += lengthAt(at)) {
      if (step(node, at) === ABSENT) setPair(node, pointAt(at), nodes++);
      node = step(node, at);
    }
    write(nodeTokens, node, id + 1);
  }
}

/** The node that the character at `at` leads to, or `ABSENT`. */
export function step(node: i32, at: usize): i32 {
  return inline.always(getPair(node, inline.always(pointAt(at))));
}

/** The token that ends at the node, or -1. */
export function tokenAt(node: i32): i32 {
  return read(nodeTokens, node) - 1;
}

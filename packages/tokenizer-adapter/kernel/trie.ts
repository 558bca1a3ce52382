// A prefix tree of the vocabulary's tokens, by character.
//
// The nodes that a token adds lie side by side, so most steps go to the very next node, and wait for no memory. Only
// the edge by which a token leaves the earlier ones is in the pair table.
//
//   root → c → a → t   r → d      After `cat`, the token `card` adds `r` and `d`, and the edge from `a` to `r`.
//   0      1   2   3   4   5
import { allocate } from "./memory";
import { ABSENT, createPairTable, getPair, setPair } from "./pair-table";
import { countUnits, lengthAt, pointAt } from "./text";
import { endOfToken, startOfToken, vocabularySize } from "./vocabulary";

export const ROOT = 0;

// A node has the character that leads to the next node, and then the token that ends here, each plus 1.
const NODE_BYTES: usize = 8;
const TOKEN: usize = 4;
/** Set beside the character: the pair table has edges from this node. */
const BRANCHES = 1 << 30;

let nodes: usize = 0;
let lastNode = ROOT;

export function buildTrie(): void {
  createPairTable(vocabularySize);
  nodes = allocate(NODE_BYTES * usize(1 + countUnits(startOfToken(0), startOfToken(vocabularySize))));
  for (let id = 0; id < vocabularySize; id++) addToTrie(id);
}

function addToTrie(id: i32): void {
  let node = ROOT;
  for (let at = startOfToken(id); at < endOfToken(id); at += lengthAt(at)) {
    const child = step(node, at);
    if (child === ABSENT) {
      const isLast = node === lastNode++;
      store<i32>(addressOf(node), load<i32>(addressOf(node)) | (isLast ? pointAt(at) + 1 : BRANCHES));
      if (!isLast) setPair(node, pointAt(at), lastNode);
    }
    node = child === ABSENT ? lastNode : child;
  }
  store<i32>(addressOf(node), id + 1, TOKEN);
}

/** The node that the character at `at` leads to, or `ABSENT`. */
export function step(node: i32, at: usize): i32 {
  const point = inline.always(pointAt(at));
  const edges = load<i32>(addressOf(node));
  if ((edges & ~BRANCHES) === point + 1) return node + 1;
  return edges & BRANCHES ? inline.always(getPair(node, point)) : ABSENT;
}

/** The token that ends at the node, or -1. */
export function tokenAt(node: i32): i32 {
  return load<i32>(addressOf(node), TOKEN) - 1;
}

function addressOf(node: i32): usize {
  return nodes + NODE_BYTES * usize(node);
}

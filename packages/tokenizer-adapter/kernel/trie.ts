// A prefix tree of the vocabulary's tokens, by byte, as a double array: a step is one load, at the node's base plus the
// byte. No two nodes share a base, so the byte that the entry there names tells whether it is this node's child.
//
//   entry   base of its children (23 bits) | in use (1) | the byte that leads to it (8),   then its token plus 1
//
// Nodes are placed depth first, so the rest of a token mostly lies close together.
import { allocate, read, write } from "./memory";
import { byteAt } from "./text";
import { endOfToken, startOfToken, vocabularySize } from "./vocabulary";

/** No text leads to it. */
export const NO_NODE: usize = 0;
const ENTRY_BYTES: usize = 8;
const TOKEN: usize = 4;
const IN_USE: u32 = 256;
const BASE_SHIFT: u32 = 9;
/** A node with several children looks for room only this far back, which keeps building linear. */
const SEARCH_WINDOW = 512;

export let root: usize = 0;
let entries: usize = 0;

// For building.
let takenBases: usize = 0;
/** The tokens under a node are a list: for each id the next, plus 1. */
let nextTokens: usize = 0;
/** The list of tokens for each byte that may come next, and the bytes that have one. */
let lists: usize = 0;
let labels: usize = 0;
/** The nodes whose children are still to be placed: an entry, its list and its depth. */
let waiting: usize = 0;
let waitingCount = 0;
let firstFree = 0;
let lastUsed = 0;

/** Says whether the tree fits, as that of any real vocabulary does several times over. */
export function buildTrie(): bool {
  const bytes = startOfToken(vocabularySize) - startOfToken(0);
  const most = usize(min(4 * i32(bytes) + (1 << 16), (1 << 23) - 512));
  entries = allocate(ENTRY_BYTES * (most + 512));
  takenBases = allocate(most + 512);
  nextTokens = allocate(4 * usize(vocabularySize));
  lists = allocate(4 * 256);
  labels = allocate(4 * 256);
  waiting = allocate(12 * usize(vocabularySize + 1));
  // A node without children has the base 0, so no entry below 256 is in use.
  root = entries;
  firstFree = lastUsed = 257;
  let list = 0;
  for (let id = 0; id < vocabularySize; id++) {
    write(nextTokens, id, list);
    if (startOfToken(id) < endOfToken(id)) list = id + 1;
  }
  wait(0, list, 0);
  while (waitingCount > 0 && usize(lastUsed) < most) {
    const at = 3 * --waitingCount;
    placeChildren(read(waiting, at), read(waiting, at + 1), read(waiting, at + 2));
  }
  return waitingCount === 0;
}

function wait(index: i32, list: i32, depth: i32): void {
  write(waiting, 3 * waitingCount, index);
  write(waiting, 3 * waitingCount + 1, list);
  write(waiting, 3 * waitingCount++ + 2, depth);
}

function placeChildren(index: i32, list: i32, depth: i32): void {
  const node = entries + ENTRY_BYTES * usize(index);
  let children = 0;
  for (let id = list - 1, next = 0; id >= 0; id = next) {
    next = read(nextTokens, id) - 1;
    const at = startOfToken(id) + usize(depth);
    if (at === endOfToken(id)) {
      // Of two equal tokens, the later is found.
      store<i32>(node, max(load<i32>(node, TOKEN), id + 1), TOKEN);
      continue;
    }
    if (read(lists, byteAt(at)) === 0) write(labels, children++, byteAt(at));
    write(nextTokens, id, read(lists, byteAt(at)));
    write(lists, byteAt(at), id + 1);
  }
  if (children === 0) return;

  const base = findBase(children);
  store<u8>(takenBases + usize(base), 1);
  store<u32>(node, load<u32>(node) | (u32(base) << BASE_SHIFT));
  for (let child = 0; child < children; child++) {
    const label = read(labels, child);
    store<u32>(entries + ENTRY_BYTES * usize(base + label), IN_USE | label);
    lastUsed = max(lastUsed, base + label);
    wait(base + label, read(lists, label), depth + 1);
    write(lists, label, 0);
  }
}

function isFree(index: i32): bool {
  return load<u32>(entries + ENTRY_BYTES * usize(index)) === 0;
}

function findBase(children: i32): i32 {
  firstFree = max(firstFree, lastUsed - SEARCH_WINDOW);
  while (!isFree(firstFree)) firstFree++;
  let base = -1;
  for (let index = firstFree, misfits = 0, child = 0; child < children; index++) {
    if (!isFree(index)) continue;
    base = index - read(labels, 0);
    child = byteAt(takenBases + usize(base)) === 0 ? 1 : 0;
    while (child > 0 && child < children && base + read(labels, child) >= 256 && isFree(base + read(labels, child)))
      child++;
    // A hole that not even one child can take is given up.
    if (children === 1 && ++misfits === 4) firstFree = index;
  }
  return base;
}

/** The node that the byte at `at` leads to, or `NO_NODE`. */
export function step(node: usize, at: usize): usize {
  const child = entries + ENTRY_BYTES * usize((load<u32>(node) >> BASE_SHIFT) + byteAt(at));
  return (load<u32>(child) & (2 * IN_USE - 1)) === (IN_USE | byteAt(at)) ? child : NO_NODE;
}

/** The token that ends at the node, or -1. */
export function tokenAt(node: usize): i32 {
  return load<i32>(node, TOKEN) - 1;
}

// Finds added tokens, such as `<|im_start|>`, leftmost and longest first. The host builds their trie, in
// `src/engine/kernel/added-token-trie.ts`, and marks those that need more than a comparison of bytes.
import { NEEDS_STAGES, NO_TOKEN } from "../src/engine/kernel/protocol";
import { MATCH_ENDS, MATCH_IDS, MATCH_STARTS, TOKEN_TRIE, write } from "./memory";
import { byteAt } from "./text";

// The trie starts with the set of the tokens' first bytes. A node is four numbers, and the root is the first.
const NODE_BYTES: usize = 16;
const ROOT = TOKEN_TRIE + NODE_BYTES;
const BYTE: usize = 0;
const SIBLING: usize = 4;
const CHILD: usize = 8;
const TOKEN: usize = 12;

/** Lists the matches in a text and returns their number, or `NEEDS_STAGES`. */
export function findAddedTokens(start: usize, end: usize): i32 {
  let matches = 0;
  for (let at = nextCandidate(start, end); at < end; at = nextCandidate(at, end)) {
    let id = NO_TOKEN;
    let matchEnd = at + 1;
    for (let next = at, node = childOf(ROOT, next++); node !== 0; node = next < end ? childOf(node, next++) : 0) {
      if (load<i32>(node, TOKEN) === NO_TOKEN) continue;
      id = load<i32>(node, TOKEN);
      matchEnd = next;
    }
    if (id === NEEDS_STAGES) return NEEDS_STAGES;
    write(MATCH_IDS, matches, id);
    write(MATCH_STARTS, matches, i32(at));
    write(MATCH_ENDS, matches, i32(matchEnd));
    matches += i32(id !== NO_TOKEN);
    at = matchEnd;
  }
  return matches;
}

/** The node that the byte at `at` leads to, or 0. */
function childOf(node: usize, at: usize): usize {
  for (let index = load<u32>(node, CHILD); index !== 0; index = load<u32>(NODE_BYTES * index, TOKEN_TRIE + SIBLING)) {
    if (load<u32>(NODE_BYTES * index, TOKEN_TRIE + BYTE) === byteAt(at)) return TOKEN_TRIE + NODE_BYTES * index;
  }
  return 0;
}

/** A byte may start a token if the set, at the byte's low four bits, has the bit for its next three. */
function nextCandidate(start: usize, end: usize): usize {
  const firstBytes = v128.load(TOKEN_TRIE);
  const bits = i64x2.splat(0x8040201008040201);
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const row = i8x16.swizzle(firstBytes, v128.and(bytes, i8x16.splat(15)));
    const bit = i8x16.swizzle(bits, v128.and(i16x8.shr_u(bytes, 4), i8x16.splat(7)));
    const candidates = i8x16.bitmask(i8x16.eq(v128.and(row, bit), bit));
    if (candidates !== 0) return at + usize(ctz(candidates));
  }
  return end;
}

// The added tokens, laid out as `kernel/added-tokens.ts` reads them.
import type { AddedToken } from "../../tokenizer.js";
import { MAX_TRIE_NODES, NEEDS_STAGES, NO_TOKEN } from "./protocol.js";

const [BYTE, SIBLING, CHILD, TOKEN, FIELDS] = [0, 1, 2, 3, 4];
const ROOT = 1;
const ENCODER = new TextEncoder();

/**
 * The trie for texts that the normalizer leaves as they are, or nothing if it is too large. The kernel takes the tokens
 * that are just their bytes. Where some are looked for after the others, in the normalized text, it leaves those too.
 */
export function buildTokenTrie(
  tokens: readonly AddedToken[],
  normalize: (text: string) => string,
): Int32Array | undefined {
  const hasRawTokens = tokens.some(({ normalized }) => !normalized);
  const firstBytes = new Uint8Array(16);
  const nodes = [0, 0, 0, 0, 0, 0, 0, NO_TOKEN];

  function childOf(node: number, byte: number): number {
    let child = nodes[FIELDS * node + CHILD];
    while (child !== 0 && nodes[FIELDS * child + BYTE] !== byte) child = nodes[FIELDS * child + SIBLING];
    if (child !== 0) return child;
    child = nodes.push(byte, nodes[FIELDS * node + CHILD], 0, NO_TOKEN) / FIELDS - 1;
    nodes[FIELDS * node + CHILD] = child;
    return child;
  }

  for (const { id, text, normalized, lstrip, rstrip, singleWord } of tokens) {
    const spelling = normalized ? normalize(text) : text;
    const bytes = ENCODER.encode(spelling);
    const place = FIELDS * bytes.reduce(childOf, ROOT) + TOKEN;
    if (nodes.length > FIELDS * MAX_TRIE_NODES) return undefined;
    const hasRules = lstrip || rstrip || singleWord || (normalized && hasRawTokens);
    nodes[place] =
      !hasRules && spelling === text && text.isWellFormed() && nodes[place] === NO_TOKEN ? id : NEEDS_STAGES;
    firstBytes[bytes[0] & 15] |= 1 << ((bytes[0] >> 4) & 7);
  }
  const trie = Int32Array.from(nodes);
  new Uint8Array(trie.buffer).set(firstBytes);
  return trie;
}

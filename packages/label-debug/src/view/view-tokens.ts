import type { Tokenizer } from "@x/tokenizer-adapter";
import { IGNORED, type Sequence, type TokenRange } from "../rows/sequence.js";
import type { TokenKind, ViewToken } from "./row-view.js";

// Decoding starts this far before a range, so that its first token keeps its space and its whole character.
const LEAD_IN = 4;

const specialIdCache: WeakMap<Tokenizer, ReadonlySet<number>> = new WeakMap();

/** The ids of a tokenizer's control tokens. */
export function specialIds(tokenizer: Tokenizer): ReadonlySet<number> {
  const ids =
    specialIdCache.get(tokenizer) ??
    new Set(tokenizer.addedTokens.filter(({ special }) => special).map(({ id }) => id));
  specialIdCache.set(tokenizer, ids);
  return ids;
}

/** The tokens in a range of a sequence, each with its own share of the decoded text. */
export function viewTokens(tokenizer: Tokenizer, sequence: Sequence, { start, end }: TokenRange): ViewToken[] {
  const specials = specialIds(tokenizer);
  const from = Math.max(0, start - LEAD_IN);
  const texts = decodeEach(tokenizer, sequence.ids.subarray(from, end + LEAD_IN));
  return Array.from(sequence.ids.subarray(start, end), (id, index) => {
    const label = sequence.labels?.[start + index];
    const text = texts[start - from + index];
    const kind = text === undefined ? "odd" : kindOf(id, label, sequence.attentionMask?.[start + index] === 0);
    return { id, ...(label !== undefined && { label }), text: text ?? `<id ${id}>`, kind, special: specials.has(id) };
  });
}

function kindOf(id: number, label: number | undefined, isPadding: boolean): TokenKind {
  if (isPadding) return label === undefined || label === IGNORED ? "padding" : "odd";
  if (label === undefined) return "plain";
  if (label === IGNORED) return "masked";
  return label === id ? "trained" : "odd";
}

/** The text of each id, and undefined for one outside the vocabulary. */
function decodeEach(tokenizer: Tokenizer, ids: Int32Array): (string | undefined)[] {
  const texts: (string | undefined)[] = [];
  let decoder = tokenizer.createDecoder();
  function flush(): void {
    const rest = decoder.end();
    if (rest !== "") texts[texts.length - 1] += rest;
    decoder = tokenizer.createDecoder();
  }
  for (const id of ids) {
    const known = tokenizer.idToToken(id) !== undefined;
    if (!known) flush();
    texts.push(known ? decoder.push(id) : undefined);
  }
  flush();
  return texts;
}

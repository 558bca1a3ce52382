// The short ways through the engine. A text goes into the kernel by one call, either because no normalizer changes it,
// or because it has no added token and the kernel can rewrite it as they would.
//
// The stages would give the same. But the kernel needs only microseconds for a text, and beside that it costs much to
// call two dozen small functions, and for the runtime to compile them.
import type { AddedToken, EncodeOptions } from "../../tokenizer.js";
import { staysText } from "../added-tokens.js";
import { TokenList } from "../token-list.js";
import { buildTokenTrie } from "./added-token-trie.js";
import { takeTokens } from "./kernel-encoder.js";
import type { Kernel } from "./load-kernel.js";
import { NEEDS_STAGES, NO_PREFIX, WINDOW_UNITS, WITH_WORD_IDS } from "./protocol.js";
import type { Rewriting } from "./rewriting.js";

/** Half a window, which leaves room for a rewriting to grow, and for the post-processor's tokens. */
export const MAX_WHOLE_UNITS: number = WINDOW_UNITS / 2;
/** A stretch between seams is longer than anything that the cache keeps, since its tokens may depend on those before. */
const LEAST_STRETCH = 1024;

const ENCODER = new TextEncoder();

/** Its tokens are read where the kernel wrote them. It gives nothing for a text that needs the stages, or is ill-formed. */
export type WholeTextEncoder = (text: string, detail: number, options: EncodeOptions) => TokenList | undefined;

/** Adds the tokens of the stretch of `text` between two added tokens, or says that it needs the stages. */
export type SegmentEncoder = (text: string, start: number, end: number, tokens: TokenList) => boolean;

/** For a tokenizer whose normalizer is NFC, or none. `isNormalized` is asked only about a text that NFC might change. */
export function createPlainEncoder(
  kernel: Kernel,
  addedTokens: readonly AddedToken[],
  normalize: (text: string) => string,
  isNormalized: (text: string) => boolean,
): WholeTextEncoder | undefined {
  const { exports, text: bytes, ids, offsets, matchPlaces, useTokenTrie } = kernel;
  const { encodeWhole, isLatin } = exports;
  const trie = buildTokenTrie(addedTokens, normalize);
  const specialIds = new Set(addedTokens.filter(({ special }) => special).map(({ id }) => id));
  const listOf = listInKernel(kernel);

  function tookTextForToken(asText: EncodeOptions["specialTokensAsText"]): boolean {
    for (let match = 1; match <= matchPlaces[0]; match++) {
      const at = matchPlaces[match];
      if (staysText(asText, offsets[2 * at], offsets[2 * at + 1]) && specialIds.has(ids[at])) return true;
    }
    return false;
  }

  if (!trie) return undefined;
  return (text, detail, { specialTokensAsText: asText }) => {
    const { written } = ENCODER.encodeInto(text, bytes);
    const isPlain = written === text.length || isLatin(bytes.byteOffset, bytes.byteOffset + written);
    if (!isPlain && !(text.isWellFormed() && isNormalized(text))) return undefined;
    useTokenTrie(trie);
    const count = encodeWhole(written, detail);
    return count === NEEDS_STAGES || (asText && tookTextForToken(asText)) ? undefined : listOf(count, detail);
  };
}

export function createRewritingEncoder(
  kernel: Kernel,
  rewriting: Rewriting,
  mayHaveAddedToken: (text: string) => boolean,
): WholeTextEncoder {
  const { exports, source } = kernel;
  const listOf = listInKernel(kernel);
  return (text, detail) => {
    if (mayHaveAddedToken(text) || rewriting.mayHaveSymbol(text) || !text.isWellFormed()) return undefined;
    const count = exports.encodeSource(ENCODER.encodeInto(text, source).written, 0, rewriting.prefix, false, detail);
    return count === NEEDS_STAGES ? undefined : listOf(count, detail);
  };
}

function listInKernel({ ids, offsets, wordIds }: Kernel): (count: number, detail: number) => TokenList {
  let tokens = new TokenList(ids, offsets, wordIds);
  return (count, detail) => {
    // A list that had to grow has left the kernel's memory.
    if (tokens.ids !== ids) tokens = new TokenList(ids, offsets, wordIds);
    tokens.length = count;
    tokens.detail = detail;
    return tokens;
  };
}

export function createSegmentEncoder(kernel: Kernel, rewriting: Rewriting): SegmentEncoder {
  const { exports, source } = kernel;
  return (text, start, end, tokens) => {
    if (tokens.detail === WITH_WORD_IDS || rewriting.mayHaveSymbol(text.slice(start, end))) return false;
    const firstToken = tokens.length;
    for (let at = start, next = end; at < end; at = next) {
      next = end - at <= MAX_WHOLE_UNITS ? end : kernel.hasSeams() ? lastSeam(text, at, end) : at;
      const prefix = at > start || (rewriting.prefixesOnce && at > 0) ? NO_PREFIX : rewriting.prefix;
      const { written } = ENCODER.encodeInto(text.slice(at, next), source);
      if (exports.encodeSource(written, at, prefix, at > start, tokens.detail) === NEEDS_STAGES) {
        tokens.length = firstToken;
        return false;
      }
      takeTokens(kernel, tokens);
    }
    return true;
  };
}

/** The place of a blank between two letters, at which the first stretch of a long text can end; else `start`. */
function lastSeam(text: string, start: number, end: number): number {
  const isLetter = (at: number): boolean => ((text.charCodeAt(at) | 0x20) - 0x61) >>> 0 < 26;
  for (let at = Math.min(start + MAX_WHOLE_UNITS, end - LEAST_STRETCH); at > start + LEAST_STRETCH; at--) {
    if (text.charCodeAt(at) === 0x20 && isLetter(at - 1) && isLetter(at + 1)) return at;
  }
  return start;
}

// The short ways through the engine. A text without added tokens goes into the kernel by one call, either because no
// normalizer changes it, or because the kernel can rewrite it as they would.
//
// The stages would give the same. But the kernel needs only microseconds for a text, and beside that it costs much to
// call two dozen small functions, and for the runtime to compile them.
import { TokenList } from "../token-list.js";
import { takeTokens } from "./kernel-encoder.js";
import type { Kernel } from "./load-kernel.js";
import { NO_PREFIX, WINDOW_UNITS, WITH_WORD_IDS } from "./protocol.js";
import type { Rewriting } from "./rewriting.js";

/** Half a window, which leaves room for a rewriting to grow, and for the post-processor's tokens. */
export const MAX_WHOLE_UNITS: number = WINDOW_UNITS / 2;
/** A stretch between seams is longer than anything that the cache keeps, since its tokens may depend on those before. */
const LEAST_STRETCH = 1024;

const ENCODER = new TextEncoder();

/** Its tokens are read where the kernel wrote them. It gives nothing for a text that needs the stages. */
export type WholeTextEncoder = (text: string, detail: number) => TokenList | undefined;

/** Adds the tokens of the stretch of `text` between two added tokens, or says that it needs the stages. */
export type SegmentEncoder = (text: string, start: number, end: number, tokens: TokenList) => boolean;

/** `isNormalized` is asked only about a text that is not ASCII, which its length in UTF-8 tells for free. */
export function createWholeTextEncoder(kernel: Kernel, isNormalized: (text: string) => boolean): WholeTextEncoder {
  const { exports, text: bytes, source, ids, offsets, wordIds, rewriting } = kernel;
  const { encodeWhole, encodeSource } = exports;
  let tokens = new TokenList(ids, offsets, wordIds);
  return (text, detail) => {
    let count = -1;
    if (!rewriting) {
      const { written } = ENCODER.encodeInto(text, bytes);
      if (written === text.length || isNormalized(text)) count = encodeWhole(written, detail);
    } else if (!rewriting.mayHaveSymbol(text)) {
      count = encodeSource(ENCODER.encodeInto(text, source).written, 0, rewriting.prefix, false, detail);
    }
    if (count < 0) return undefined;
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
      if (exports.encodeSource(written, at, prefix, at > start, tokens.detail) < 0) {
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

// The short way through the engine, for the commonest case: a text of no great length, without added tokens, that no
// normalizer changes. It goes into the kernel by one call, and its tokens are read where the kernel wrote them.
//
// The stages would do no more work than this on such a text. But the kernel needs only microseconds for it, and beside
// that it costs much to call two dozen small functions, and for the runtime to compile them.
import { TokenList } from "../token-list.js";
import type { Kernel } from "./load-kernel.js";
import { WINDOW_UNITS } from "./protocol.js";

/** Half a window, which leaves the post-processor room for its tokens. */
export const MAX_WHOLE_UNITS: number = WINDOW_UNITS / 2;

/** Gives nothing for a text that must be normalized. */
export type WholeTextEncoder = (text: string, detail: number) => TokenList | undefined;

/** `isNormalized` is asked only about a text that is not ASCII, which its length in UTF-8 tells for free. */
export function createWholeTextEncoder(kernel: Kernel, isNormalized: (text: string) => boolean): WholeTextEncoder {
  const { exports, text: bytes, ids, offsets, wordIds } = kernel;
  const { encodeWhole } = exports;
  const encoder = new TextEncoder();
  let tokens = new TokenList(ids, offsets, wordIds);
  return (text, detail) => {
    const { written } = encoder.encodeInto(text, bytes);
    if (written > text.length && !isNormalized(text)) return undefined;
    // A list that had to grow has left the kernel's memory.
    if (tokens.ids !== ids) tokens = new TokenList(ids, offsets, wordIds);
    tokens.length = encodeWhole(written, detail);
    tokens.detail = detail;
    return tokens;
  };
}

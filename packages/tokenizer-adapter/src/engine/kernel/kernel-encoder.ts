// Feeds pieces of text to the kernel, a window at a time, and copies its tokens out.
//
// The kernel's memory is laid out once. So a huge text needs no more of it, and our views of it never detach.
import { type Pieces, type PreTokenizer, preTokenize, wholePiece } from "../pre-tokenizers/pre-tokenizer.js";
import type { AlignedText } from "../text/aligned-text.js";
import { isLowSurrogate } from "../text/code-points.js";
import type { TokenList } from "../token-list.js";
import type { PieceEncoder } from "../word-encoder.js";
import type { Kernel } from "./load-kernel.js";
import { IDS_ONLY, WINDOW_UNITS, WITH_WORD_IDS } from "./protocol.js";

const ENCODER = new TextEncoder();

export class KernelEncoder implements PieceEncoder {
  private readonly rest = wholePiece();

  /** `scanned` are the pre-tokenizers that the kernel's scanner replaces. They serve where a word fills a window. */
  constructor(
    private readonly kernel: Kernel,
    private readonly scanned: readonly PreTokenizer[],
    private readonly fallback: () => PieceEncoder,
  ) {}

  /** Text that no stage has changed goes in by one native call, and JavaScript never looks at its characters. */
  encodeOriginal(text: AlignedText, start: number, end: number, tokens: TokenList): void {
    const { exports } = this.kernel;
    const string = text.toString();
    for (let at = start; at < end; ) {
      const windowEnd = endOfWindow(text, at, end);
      const { written } = ENCODER.encodeInto(string.slice(at, windowEnd), this.kernel.text);
      exports.beginTokens(tokens.word, tokens.detail);
      const reached = exports.encodeText(written, text.origin + at, windowEnd < end) - text.origin;
      takeTokens(this.kernel, tokens);
      at = reached > at ? reached : this.encodeRest(text, at, end, tokens);
    }
  }

  /** All the pieces that fit in a window are copied in at once, and their tokens are copied out at once. */
  encode({ text, spans: { bounds, size } }: Pieces, tokens: TokenList): void {
    const { exports, units } = this.kernel;
    for (let index = 0, at = bounds[0]; index < size; ) {
      const windowStart = at;
      const windowEnd = endOfWindow(text, at, bounds[size - 1]);
      units.set(text.units.subarray(windowStart, windowEnd));
      exports.beginTokens(tokens.word, tokens.detail);
      for (; index < size && bounds[index + 1] <= windowEnd; index += 2, at = bounds[index]) {
        exports.encodeUnits(at - windowStart, bounds[index + 1] - windowStart, at, false);
      }
      const fillsWindow = index < size && at === windowStart;
      if (fillsWindow) at = exports.encodeUnits(0, windowEnd - windowStart, at, true);
      const firstToken = tokens.length;
      takeTokens(this.kernel, tokens);
      if (tokens.detail !== IDS_ONLY) text.alignOffsets(tokens.offsets, 2 * firstToken, 2 * tokens.length);
      if (!fillsWindow || at > windowStart) continue;
      this.encodeRest(text, at, bounds[index + 1], tokens);
      index += 2;
      at = bounds[index];
    }
  }

  /** Has the TypeScript engine finish a piece, and returns its end. */
  private encodeRest(text: AlignedText, start: number, end: number, tokens: TokenList): number {
    this.fallback().encode(preTokenize(this.rest(text, start, end), this.scanned), tokens);
    return end;
  }
}

/** Adds what the kernel has just encoded to `tokens`. */
export function takeTokens({ exports, ids, offsets, wordIds }: Kernel, tokens: TokenList): void {
  const count = exports.countTokens();
  const first = tokens.extend(count);
  tokens.ids.set(ids.subarray(0, count), first);
  if (tokens.detail !== IDS_ONLY) tokens.offsets.set(offsets.subarray(0, 2 * count), 2 * first);
  if (tokens.detail !== WITH_WORD_IDS) return;
  tokens.wordIds.set(wordIds.subarray(0, count), first);
  tokens.word = exports.currentWord();
}

function endOfWindow(text: AlignedText, start: number, end: number): number {
  const limit = start + WINDOW_UNITS;
  if (end <= limit) return end;
  return isLowSurrogate(text.unitAt(limit)) ? limit - 1 : limit;
}

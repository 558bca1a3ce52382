// A pre-tokenizer splits pieces of text into smaller ones, and may rewrite them. The last one's pieces are the words,
// and no token crosses the edge of a word.
import type { Pattern } from "../patterns/pattern.js";
import { AlignedText } from "../text/aligned-text.js";
import { Spans } from "../text/buffers.js";

/** A text, and the stretches of it that are still to be encoded. None is empty. */
export interface Pieces {
  text: AlignedText;
  readonly spans: Spans;
}

export interface PreTokenizer {
  (pieces: Pieces): Pieces;
  /** Names how it splits, so that the kernel can tell whether one of its scanners does the same. */
  readonly rule?: string;
}

export function withRule(rule: string, preTokenizer: PreTokenizer): PreTokenizer {
  return Object.assign(preTokenizer, { rule });
}

export function preTokenize(whole: Pieces, preTokenizers: readonly PreTokenizer[]): Pieces {
  let pieces = whole;
  for (const split of preTokenizers) pieces = split(pieces);
  return pieces;
}

/** Makes one piece of a stretch of text, in a list that the next call reuses. */
export function wholePiece(): (text: AlignedText, start: number, end: number) => Pieces {
  const pieces: Pieces = { text: new AlignedText(), spans: new Spans() };
  return (text, start, end) => {
    pieces.text = text;
    pieces.spans.clear().add(start, end);
    return pieces;
  };
}

export const BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"] as const;

/** What becomes of the matches at which a text is split. */
export type Behavior = (typeof BEHAVIORS)[number];

/** Replaces each piece by the matches within it. */
export function keepMatches(pattern: Pattern): PreTokenizer {
  const output: Pieces = { text: new AlignedText(), spans: new Spans() };
  return ({ text, spans: { bounds, size } }) => {
    output.text = text;
    output.spans.clear();
    for (let index = 0; index < size; index += 2) pattern(text, bounds[index], bounds[index + 1], output.spans);
    return output;
  };
}

/** Replaces each piece by what `write` adds to the output for it. */
export function rewritePieces(
  write: (text: AlignedText, start: number, end: number, output: AlignedText) => void,
): PreTokenizer {
  const output: Pieces = { text: new AlignedText(), spans: new Spans() };
  return ({ text, spans: { bounds, size } }) => {
    output.text.begin(text);
    output.spans.clear();
    for (let index = 0; index < size; index += 2) {
      const start = output.text.length;
      write(text, bounds[index], bounds[index + 1], output.text);
      output.spans.add(start, output.text.length);
    }
    return output;
  };
}

export function splitAt(pattern: Pattern, behavior: Behavior, inverts = false): PreTokenizer {
  const matches = new Spans();
  let pieceStart = 0;
  let wasDelimiter = false;

  function joinsPrevious(isDelimiter: boolean): boolean {
    if (behavior === "MergedWithPrevious") return isDelimiter && !wasDelimiter;
    if (behavior === "MergedWithNext") return wasDelimiter && !isDelimiter;
    return behavior === "Contiguous" && isDelimiter === wasDelimiter;
  }

  /** Takes the next match, or the stretch between two. */
  function take(start: number, end: number, isDelimiter: boolean, pieces: Spans): void {
    if (!joinsPrevious(isDelimiter)) {
      if (pieceStart < start) pieces.add(pieceStart, start);
      pieceStart = behavior === "Removed" && isDelimiter ? end : start;
    }
    wasDelimiter = isDelimiter;
  }

  return keepMatches((text, start, end, pieces) => {
    pattern(text, start, end, matches.clear());
    const { bounds, size } = matches;
    pieceStart = start;
    wasDelimiter = false;
    let at = start;
    for (let index = 0; index < size; index += 2) {
      if (at < bounds[index]) take(at, bounds[index], inverts, pieces);
      at = bounds[index + 1];
      take(bounds[index], at, !inverts, pieces);
    }
    if (at < end) take(at, end, inverts, pieces);
    if (pieceStart < end) pieces.add(pieceStart, end);
  });
}

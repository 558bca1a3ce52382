// Both renderers draw the same thing: stretches of tokens that look alike, each made of pieces of printable text.
import type { TokenKind, ViewToken } from "../view/row-view.js";
import { grouped, visibleText } from "./wording.js";

/** The tokens that make one piece of text: one token, all those that a character takes, or a picture's run. */
export interface Piece {
  readonly tokens: readonly ViewToken[];
  /** Safe to print, with white space made visible. Every `\n` is a real line break. */
  readonly text: string;
  readonly special: boolean;
}

/** Neighbouring pieces that look alike. */
export interface Stretch {
  readonly kind: TokenKind;
  readonly flagged: boolean;
  readonly marked?: boolean;
  readonly pieces: readonly Piece[];
}

/** A stretch as its two ends, and the middle that is folded away; the middle is empty where nothing is. */
export interface Folded {
  readonly head: readonly Piece[];
  readonly middle: readonly Piece[];
  readonly tail: readonly Piece[];
}

/** The length in tokens over which a masked stretch is folded, unless an option says otherwise. */
export const DEFAULT_FOLD = 80;

/** Groups tokens for drawing. With `allSpaces`, even a single space between two words becomes a dot. */
export function toStretches(tokens: readonly ViewToken[], allSpaces = false): Stretch[] {
  const stretches: Stretch[] = [];
  let start = 0;
  for (let end = 1; end <= tokens.length; end++) {
    const { kind, flagged = false, marked } = tokens[start];
    const next = tokens[end];
    if (next?.kind === kind && !next.flagged === !flagged && !next.marked === !marked) continue;
    stretches.push({ kind, flagged, marked, pieces: toPieces(tokens.slice(start, end), allSpaces) });
    start = end;
  }
  return stretches;
}

function toPieces(tokens: readonly ViewToken[], allSpaces: boolean): Piece[] {
  // A dot is as long as a space, so the tokens' lengths still cut the dotted text in the right places.
  const dotted = tokens
    .map(({ text }) => text)
    .join("")
    .replace(allSpaces ? / /g : /(?<!\S) | (?!\S)/g, "·");
  const pieces: Piece[] = [];
  let first = 0;
  let offset = 0;
  tokens.forEach(({ id, text, special, picture }, at) => {
    if (text === "" && at < tokens.length - 1) return;
    if (picture && tokens[at + 1]?.id === id) {
      offset += text.length;
      return;
    }
    const times = picture && at > first ? `×${grouped(at + 1 - first)}` : "";
    const classes = tokens.slice(first, at + 1).map(({ kind, label }) => (kind === "tagged" ? `/${label}` : ""));
    const lines = dotted.slice(offset, offset + text.length).split("\n");
    // Tokens whose character ends in the next stretch still need something to colour.
    pieces.push({
      tokens: tokens.slice(first, at + 1),
      text: (lines.map(visibleText).join("↵\n") || "◌") + times + classes.join(""),
      special,
    });
    first = at + 1;
    offset += text.length;
  });
  return pieces;
}

/** Folds padding, and a masked stretch of more than `limit` tokens. */
export function fold({ kind, flagged, pieces }: Stretch, limit: number): Folded {
  const kept = kind === "padding" ? 1 : Math.ceil(limit / 3);
  const isLong = kind === "padding" ? pieces.length > 4 : kind === "masked" && pieces.flatMap(numbersOf).length > limit;
  if (!isLong || flagged || limit === Number.POSITIVE_INFINITY || pieces.length <= 2 * kept) {
    return { head: pieces, middle: [], tail: [] };
  }
  return { head: pieces.slice(0, kept), middle: pieces.slice(kept, -kept), tail: pieces.slice(-kept) };
}

/** The ids and labels of a piece. A picture's run repeats one pair, which is given once. */
export function numbersOf({ tokens }: Piece): readonly ViewToken[] {
  return tokens[0]?.picture ? tokens.slice(0, 1) : tokens;
}

/** How many tokens some pieces hold. */
export function countTokens(pieces: readonly Piece[]): number {
  return pieces.reduce((sum, piece) => sum + piece.tokens.length, 0);
}

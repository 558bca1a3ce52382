// Cuts a text into chunks that each fit a number of tokens. A stretch that is somewhat too long is encoded, and its
// offsets say where the room ends. The cut goes at the best boundary before that. A chunk on its own may give other
// tokens than it did inside the stretch, so it is encoded again, and cut again if need be. No step looks much past one
// chunk, so the time is linear in the output.
import { option, phrase } from "@x/contracts";
import type { Tokenizer, Utf16Span } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import type { CountOptions } from "./count-tokens.js";

/** Options of `chunkText`. */
export interface ChunkOptions extends CountOptions {
  /** The most tokens in a chunk, as `countTokens` counts them. */
  readonly maxTokens: number;
  /** How many of a chunk's last tokens, at most, the next one starts with. Default: 0. */
  readonly overlap?: number;
}

/** A piece of a text, and where it stands in it. */
export interface Chunk extends Utf16Span {
  readonly text: string;
}

/** A first guess, a little above that of English. A stretch that proves too short is doubled. */
const UNITS_PER_TOKEN = 5;
/** Whether a full stop ends a sentence depends on what follows it. */
const LOOKAHEAD_UNITS = 32;

/**
 * A text in chunks of at most `maxTokens` tokens. A chunk ends at a paragraph, a sentence or a word if one ends in its
 * second half, and never inside a character as users see it. Without `overlap`, the chunks joined are the text.
 *
 * @example
 * chunkText(gpt2, "One two. Three four five.", { maxTokens: 5 }); // "One two. " and "Three four five."
 */
export function chunkText(tokenizer: Tokenizer, text: string, options: ChunkOptions): Chunk[] {
  check.text("text", text);
  const { addSpecialTokens = true, specialTokensAsText } = options ?? {};
  const framing = addSpecialTokens ? tokenizer.layout.single.filter(({ kind }) => kind === "token").length : 0;
  const room = check.count("maxTokens", options?.maxTokens, framing + 1) - framing;
  const overlap = check.count("overlap", options.overlap ?? 0, 0, room - 1);

  /** The start and the end of each token of a stretch, counted from the start of the stretch. */
  function offsetsOf(start: number, end: number): Uint32Array {
    const stretch = text.slice(start, end).toWellFormed();
    return tokenizer.encode(stretch, { addSpecialTokens: false, specialTokensAsText, offsets: true }).offsets;
  }

  /** The chunk from `start`, if one fits that goes past `covered`. */
  function fit(start: number, covered: number): { end: number; offsets: Uint32Array } | undefined {
    let end = start;
    let offsets: Uint32Array = new Uint32Array();
    for (let size = UNITS_PER_TOKEN * (room + 1); end < text.length && offsets.length <= 2 * room; size *= 2) {
      end = Math.min(start + size, text.length);
      offsets = offsetsOf(start, end);
    }
    while (offsets.length > 2 * room) {
      const least = Math.max(offsets[2 * ((overlap + room) >> 1)], covered - start + 1);
      const most = Math.min(offsets[2 * room], end - start - 1);
      end = start + bestCut(text.slice(start, start + most + LOOKAHEAD_UNITS), least, most);
      if (end <= covered) return undefined;
      offsets = offsetsOf(start, end);
    }
    return { end, offsets };
  }

  const chunks: Chunk[] = [];
  for (let start = 0, covered = 0; covered < text.length; ) {
    const found = fit(start, covered);
    if (!found && start === covered) {
      const message = phrase`The character at index ${start} takes more tokens than a chunk has room for. Raise ${option("maxTokens")}.`;
      throw new TokenizerError("window-too-small", message);
    }
    if (!found) {
      // The overlap gives way to the next character.
      start = covered;
      continue;
    }
    const chunk = { text: text.slice(start, found.end), start, end: found.end };
    chunks.push(chunk);
    covered = chunk.end;
    const repeated = Math.min(overlap, found.offsets.length / 2 - 1);
    start =
      repeated > 0 ? start + overlapStart(chunk.text, found.offsets[found.offsets.length - 2 * repeated]) : covered;
  }
  return chunks;
}

/** Each gives the last boundary of its kind at or before `most`; 0 if there is none. The best kind comes first. */
const BOUNDARIES: readonly ((text: string, most: number) => number)[] = [
  (text, most): number => lastMatchEnd(text, most, /\n[^\S\n]*\n|\u2029/g),
  // A line break before a small letter only wraps a sentence.
  (text, most): number => segmentAt("sentence", text.replace(/\r(?=\n\p{Ll})|\n(?=\p{Ll})/gu, " "), most).index,
  (text, most): number => lastMatchEnd(text, most, /\n/g),
  (text, most): number => lastMatchEnd(text, most, /[^\S\u00a0\u202f]/g),
  // For scripts without spaces.
  (text, most): number => segmentAt("word", text, most).index,
];

function bestCut(text: string, least: number, most: number): number {
  for (const lastBoundary of BOUNDARIES) {
    const cut = lastBoundary(text, most);
    // A space with a combining mark after it is one character.
    if (cut >= least && segmentAt("grapheme", text, cut).index === cut) return cut;
  }
  return segmentAt("grapheme", text, most).index;
}

/** The start of the first word at or after `least`; else of the first character. */
function overlapStart(chunk: string, least: number): number {
  const from = Math.max(least, 1);
  const space = chunk.slice(from - 1).search(/\s\S/);
  const at = space < 0 ? from : from + space;
  const { index, segment } = segmentAt("grapheme", chunk, at - 1);
  return index + segment.length;
}

function lastMatchEnd(text: string, most: number, pattern: RegExp): number {
  const head = text.slice(0, most);
  let end = 0;
  while (pattern.test(head)) end = pattern.lastIndex;
  return end;
}

const segmenters: Partial<Record<string, Intl.Segmenter>> = {};

function segmentAt(granularity: "grapheme" | "word" | "sentence", text: string, at: number): Intl.SegmentData {
  // One locale, so that every machine cuts alike.
  segmenters[granularity] ??= new Intl.Segmenter("en", { granularity });
  return segmenters[granularity].segment(text).containing(at) as Intl.SegmentData;
}

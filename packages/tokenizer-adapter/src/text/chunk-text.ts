// Cuts a text into chunks that each fit a number of tokens. A stretch that is somewhat too long is encoded, and its
// offsets say where the room ends. The cut goes at the best boundary before that. A chunk on its own may give other
// tokens than it did inside the stretch, so it is encoded again, and cut again if need be. No step looks much past one
// chunk, so the time is linear in the output.
import { type OptionNames, option, phrase } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { Tokenizer, Utf16Span } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { cutCode, cutMarkdown, cutProse, wordStart } from "./boundaries.js";
import type { CountOptions } from "./count-tokens.js";
import { readSections, type Section } from "./markdown.js";

/** Options of `chunkText`. */
export interface ChunkOptions extends CountOptions {
  /** The most tokens in a chunk, as `countTokens` counts them. */
  readonly maxTokens: number;
  /** How many of a chunk's last tokens, at most, the next one starts with. Default: 0. */
  readonly overlap?: number;
  /**
   * In `"markdown"`, a heading starts a chunk, and a fence or a table stays whole where it fits. `"code"` is cut at the
   * end of a line. Default: `"text"`.
   */
  readonly format?: "text" | "markdown" | "code";
}

/** A piece of a text, and where it stands in it. */
export interface Chunk extends Utf16Span {
  readonly text: string;
  /** The lines of its first and its last character, counted from 1. */
  readonly startLine: number;
  readonly endLine: number;
  /** In Markdown, the headings that it stands under, the outermost first and without their `#`. Else empty. */
  readonly headings: readonly string[];
}

const CHUNK_OPTIONS: OptionNames<ChunkOptions> = {
  addSpecialTokens: true,
  specialTokensAsText: true,
  maxTokens: true,
  overlap: true,
  format: true,
};

/** A first guess, a little above that of English. A stretch that proves too short is doubled. */
const UNITS_PER_TOKEN = 5;
/** Whether a full stop ends a sentence depends on what follows it, and so does the indentation of a line. */
const LOOKAHEAD_UNITS = 64;

/**
 * A text in chunks of at most `maxTokens` tokens. A chunk ends at a paragraph, a sentence or a word if one ends in its
 * second half, and never inside a character as users see it. Without `overlap`, the chunks joined are the text.
 *
 * @example
 * chunkText(gpt2, "One two. Three four five.", { maxTokens: 5 }); // "One two. " and "Three four five."
 */
export function chunkText(tokenizer: Tokenizer, text: string, options: ChunkOptions): Chunk[] {
  checkTokenizer(tokenizer);
  check.text("text", text);
  const { addSpecialTokens = true, specialTokensAsText } = check.known(options ?? {}, CHUNK_OPTIONS);
  const framing = addSpecialTokens ? tokenizer.layout.single.filter(({ kind }) => kind === "token").length : 0;
  const room = check.count("maxTokens", options?.maxTokens, framing + 1) - framing;
  const overlap = check.count("overlap", options.overlap ?? 0, 0, room - 1);
  const format = check.choice("format", options.format ?? "text", ["text", "markdown", "code"]);

  /** The start and the end of each token of a stretch, counted from its start. The next call overwrites them. */
  function offsetsOf(start: number, end: number): Uint32Array {
    const stretch = text.slice(start, end).toWellFormed();
    return tokenizer.encode(stretch, { addSpecialTokens: false, specialTokensAsText, offsets: true, borrow: true })
      .offsets;
  }

  /** The chunk from `start`, if one fits that goes past `covered`. */
  function fit(section: Section, start: number, covered: number): { end: number; offsets: Uint32Array } | undefined {
    let end = start;
    let offsets: Uint32Array = new Uint32Array();
    for (let size = UNITS_PER_TOKEN * (room + 1); end < section.end && offsets.length <= 2 * room; size *= 2) {
      end = Math.min(start + size, section.end);
      offsets = offsetsOf(start, end);
    }
    while (offsets.length > 2 * room) {
      const half = start + offsets[2 * ((overlap + room) >> 1)];
      end = chooseEnd(section, { start, end }, covered, half, Math.min(start + offsets[2 * room], end - 1));
      if (end <= covered) return undefined;
      offsets = offsetsOf(start, end);
    }
    return { end, offsets };
  }

  /** Where a stretch that is too long had best end: at `most` or before, and past `half` unless a block is at stake. */
  function chooseEnd(section: Section, { start, end }: Utf16Span, covered: number, half: number, most: number): number {
    // A heading keeps some of its text with it, even if that cuts a block.
    const floor = Math.max(covered, section.bodyStart);
    const least = Math.max(half, floor + 1);
    const block = blockAround(section, most);
    if (block && block.start >= covered && offsetsOf(block.start, block.end).length <= 2 * room) {
      if (block.start > floor || (block.start === covered && start < covered)) return block.start;
      if (end > block.end) return block.end;
    }
    const head = text.slice(start, most + LOOKAHEAD_UNITS);
    const cut =
      block || format === "code"
        ? start + cutCode(head, floor - start, least - start, most - start)
        : start + (format === "markdown" ? cutMarkdown : cutProse)(head, least - start, most - start);
    const passed = blockAround(section, cut);
    return passed && passed !== block ? passed.end : cut;
  }

  /** Where the chunk after this one starts. In code, that is at a line. */
  function nextStart(section: Section, chunk: Chunk, offsets: Uint32Array): number {
    const repeated = Math.min(overlap, offsets.length / 2 - 1);
    if (repeated <= 0) return chunk.end;
    const least = Math.max(offsets[offsets.length - 2 * repeated], 1);
    if (format !== "code" && !blockAround(section, chunk.start + least))
      return chunk.start + wordStart(chunk.text, least);
    return chunk.start + (chunk.text.indexOf("\n", least - 1) + 1 || wordStart(chunk.text, least));
  }

  const whole: Section = { start: 0, end: text.length, bodyStart: 0, headings: [], blocks: [] };
  const [startLineOf, endLineOf] = [lineCounter(text), lineCounter(text)];
  const chunks: Chunk[] = [];
  for (const section of format === "markdown" ? readSections(text) : [whole]) {
    for (let start = section.start, covered = start; covered < section.end; ) {
      const found = fit(section, start, covered);
      if (!found && start === covered) {
        const message = phrase`The character at index ${start} takes more tokens than a chunk has room for. Raise ${option("maxTokens")}.`;
        throw new TokenizerError("window-too-small", message);
      }
      if (!found) {
        // The overlap gives way to the next character or block.
        start = covered;
        continue;
      }
      const { end, offsets } = found;
      const lines = { startLine: startLineOf(start), endLine: endLineOf(end - 1) };
      const chunk = { text: text.slice(start, end), start, end, ...lines, headings: section.headings };
      chunks.push(chunk);
      covered = end;
      start = nextStart(section, chunk, offsets);
    }
  }
  return chunks;
}

/** The block that a cut at `at` would split. */
function blockAround({ blocks }: Section, at: number): Utf16Span | undefined {
  let low = 0;
  for (let high = blocks.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (blocks[middle].end <= at) low = middle + 1;
    else high = middle;
  }
  return low < blocks.length && blocks[low].start < at ? blocks[low] : undefined;
}

/** Gives the line of each place, for places that never go back. */
function lineCounter(text: string): (at: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");
  return (at) => {
    for (; nextBreak >= 0 && nextBreak < at; line++) nextBreak = text.indexOf("\n", nextBreak + 1);
    return line;
  };
}

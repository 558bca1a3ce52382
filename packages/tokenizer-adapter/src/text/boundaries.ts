// Where to cut a text that is too long. Each function takes the text from the start of the chunk, with a little to
// spare past `most`, and gives its best place from `least` up to `most`.

/** Gives the last boundary of its kind at or before `most`; 0 if there is none. */
type Boundary = (text: string, most: number) => number;

const paragraph: Boundary = (text, most) => lastMatchEnd(text, most, /\n[^\S\n]*\n|\u2029/g);
const listItem: Boundary = (text, most) => lastMatchEnd(text, most, /\n(?=[ \t]*(?:[-+*]|\d{1,9}[.)])[ \t])/g);
/** A line break before a small letter only wraps a sentence. */
const sentence: Boundary = (text, most) =>
  segmentAt("sentence", text.replace(/\r(?=\n\p{Ll})|\n(?=\p{Ll})/gu, " "), most).index;
const line: Boundary = (text, most) => lastMatchEnd(text, most, /\n/g);
const space: Boundary = (text, most) => lastMatchEnd(text, most, /[^\S\u00a0\u202f]/g);
/** For scripts without spaces. */
const word: Boundary = (text, most) => segmentAt("word", text, most).index;

export function cutProse(text: string, least: number, most: number): number {
  return firstThatFits([paragraph, sentence, line, space, word], text, least, most);
}

export function cutMarkdown(text: string, least: number, most: number): number {
  return firstThatFits([paragraph, listItem, sentence, line, space, word], text, least, most);
}

/** A line that belongs with the one above it, and one that belongs with the one below. */
const CONTINUES = /^\s*(?:$|[)\]}.*]|(?:else|elif|except|catch|finally|end)\b)/;
const INTRODUCES = /^\s*(?:[@#*]|\/[/*]|--)/;

/**
 * Code is cut between lines: before the least indented, which most often starts a definition, and after a blank line
 * if there is a choice. Where no line ends past `least`, any past `floor` will do.
 */
export function cutCode(text: string, floor: number, least: number, most: number): number {
  let best = 0;
  let lowestCost = Number.POSITIVE_INFINITY;
  let above = "";
  let at = 0;
  for (const below of text.split("\n")) {
    if (at > most) break;
    const isAttached = CONTINUES.test(below) || INTRODUCES.test(above);
    const cost = (isAttached ? 2 * text.length : 2 * below.search(/\S/)) + (above.trim() === "" ? 0 : 1);
    if (at > floor && (best < least || cost <= lowestCost)) [best, lowestCost] = [at, cost];
    above = below;
    at += below.length + 1;
  }
  return best || firstThatFits([space, word], text, least, most);
}

function firstThatFits(boundaries: readonly Boundary[], text: string, least: number, most: number): number {
  for (const lastBoundary of boundaries) {
    const cut = lastBoundary(text, most);
    // A space with a combining mark after it is one character.
    if (cut >= least && (text[cut - 1] === "\n" || segmentAt("grapheme", text, cut).index === cut)) return cut;
  }
  return segmentAt("grapheme", text, most).index;
}

/** The start of the first word at or after `least`; else of the first character. */
export function wordStart(chunk: string, least: number): number {
  const from = Math.max(least, 1);
  const space = chunk.slice(from - 1).search(/\s\S/);
  const at = space < 0 ? from : from + space;
  const { index, segment } = segmentAt("grapheme", chunk, at - 1);
  return index + segment.length;
}

function lastMatchEnd(text: string, most: number, pattern: RegExp): number {
  let end = 0;
  while (pattern.test(text) && pattern.lastIndex <= most) end = pattern.lastIndex;
  return end;
}

const segmenters: Partial<Record<string, Intl.Segmenter>> = {};

function segmentAt(granularity: "grapheme" | "word" | "sentence", text: string, at: number): Intl.SegmentData {
  // One locale, so that every machine cuts alike.
  segmenters[granularity] ??= new Intl.Segmenter("en", { granularity });
  return segmenters[granularity].segment(text).containing(at) as Intl.SegmentData;
}

// How the grammar sees a text: as numbers, words and punctuation, where what stands in brackets is one opaque token.
import { distinct, sum } from "./field.js";

export const LETTER = "\\p{L}\\p{M}";
export const ALPHANUMERIC = `${LETTER}\\p{Nd}`;
/** Stands for each character after an opening bracket, up to and with its closing one. */
export const HIDDEN = "\uffff";
export const TOKEN: RegExp = new RegExp(`\\p{Nd}+|\\p{Lu}+\\p{Ll}*|[${LETTER}]+|.${HIDDEN}*`, "gsu");
const SYMBOLS = new RegExp(`[^${ALPHANUMERIC}${HIDDEN}]`, "gu");

const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}", "<": ">", '"': '"', "'": "'" };

/** How many brackets may stay open inside a pair, as the `<` does in `(a < b)`. */
const MAX_UNCLOSED = 8;
const MAX_REMEMBERED = 4000;
const MAX_REMEMBERED_LENGTH = 300;

/** A search asks about the same pieces of text over and over. */
function remembering<Result>(work: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    let result = known.get(text);
    if (result !== undefined) return result;
    if (known.size >= MAX_REMEMBERED) known.clear();
    result = work(text);
    if (text.length <= MAX_REMEMBERED_LENGTH) known.set(text, result);
    return result;
  };
}

export const searchFor: (source: string) => RegExp = /* @__PURE__ */ remembering((source) => new RegExp(source, "u"));

export function isWord(text: string): boolean {
  return /^[\p{L}\p{M}\p{Nd}]*$/u.test(text);
}

/** The text with its brackets' contents hidden, and of the same length. A bracket with no partner is mere punctuation. */
export function withBracketsHidden(text: string): string {
  const open: number[] = [];
  const pairs: [start: number, end: number][] = [];
  for (const { 0: mark, index } of text.matchAll(/[()[\]{}<>"']/g)) {
    const last = open.slice(-MAX_UNCLOSED);
    const level = last.findLastIndex((at) => CLOSERS[text[at]] === mark);
    if (level >= 0) {
      const [start] = open.splice(level - last.length);
      while ((pairs.at(-1)?.[0] ?? -1) > start) pairs.pop();
      pairs.push([start, index + 1]);
    } else if (mark in CLOSERS && !(CLOSERS[mark] === mark && /[\p{L}\p{N}]/u.test(text[index - 1] ?? ""))) {
      open.push(index);
    }
  }
  let hidden = "";
  for (const [start, end] of pairs) hidden += text.slice(hidden.length, start + 1) + HIDDEN.repeat(end - start - 1);
  // The `://` of an address is one token too.
  return (hidden + text.slice(hidden.length)).replaceAll("://", `:${HIDDEN}${HIDDEN}`);
}

/** A text's kinds of token: `AB-12x` gives `A-0a`. */
export const outlineOf: (text: string) => string = /* @__PURE__ */ remembering((text) =>
  text.replace(/(\p{Nd}+)|(\p{Lu}+\p{Ll}*)|[\p{L}\p{M}]+/gu, (_, number, capital) =>
    number ? "0" : capital ? "A" : "a",
  ),
);

/** A source that matches this character alone, under the `u` flag. */
export function literally(text: string): string {
  return "\\^$.*+?()[]{}|".includes(text) ? `\\${text}` : text;
}

/**
 * A quick guess at what it costs to describe some outlines: how many different tokens follow each token, and how evenly.
 * Values that are in step cost little, so it tells which cuts are worth reading in full.
 */
export function disorderOf(outlines: readonly string[]): number {
  if (!outlines.some(Boolean)) return 0;
  const [steps, tokens] = [new Map<number, number>(), new Map<number, number>()];
  for (const outline of outlines) {
    for (let at = 0, previous = 0; at <= outline.length; at++) {
      const code = outline.charCodeAt(at) || 0;
      steps.set(previous * 0x10000 + code, (steps.get(previous * 0x10000 + code) ?? 0) + 1);
      tokens.set(previous, (tokens.get(previous) ?? 0) + 1);
      previous = code;
    }
  }
  const weigh = (counts: Map<number, number>): number => sum([...counts.values()].map((n) => n * Math.log(n)));
  const asSteps = 1.5 * (steps.size - 1) + weigh(tokens) - weigh(steps);
  // A row of fields that never varies needs no loop, however often its tokens come back.
  return outlines.every((outline) => outline === outlines[0]) ? Math.min(asSteps, 1.5 * outlines[0].length) : asSteps;
}

/** From the punctuation that binds the most tightly to that which parts the items of a list. */
const BINDINGS = ["_", ".-", "/:@+#", "=", " ,;&|"];

/** How loosely the loosest punctuation of a text binds: -1 if it has none. */
export function loosenessOf(text: string): number {
  return BINDINGS.findLastIndex((marks) => [...marks].some((mark) => text.includes(mark)));
}

/** The punctuation of some texts, in the order in which it first comes. */
export function marksOf(texts: readonly string[]): string[] {
  return distinct(texts.join("").match(SYMBOLS) ?? []);
}

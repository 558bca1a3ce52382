// A pattern is a piece of a template's own text, as a row of units. Models write other white space than their templates,
// so any may stand before a unit.
import { escapePattern } from "@x/contracts";
import { isToken, TOKEN_START, withoutFences } from "./reply-text.js";
import type { Reading, Source } from "./source.js";

export type Slot = "name" | "id" | "key" | "number";
export type Captures = { [Name in Slot]?: string };

export interface Unit {
  /** Empty for a slot. */
  readonly text: string;
  readonly slot?: Slot;
  /** A slot goes on up to the first character that this matches. A word must be followed by one. */
  readonly end?: RegExp;
  /** A control token, or the start of something like `<call>`, as opposed to words and signs that any text may have. */
  readonly isTag: boolean;
}

export type Pattern = readonly Unit[];

const SLOT = /\{(name|id|key)\}/;
const UNIT = /\ud800[^\ud801]*\ud801|<[^<>\s]*>|<[^<>\s="]+|\[\/?[A-Z_]+\]|[\p{L}\p{N}_]+|\S/gu;
const NOT_DIGIT = /\D/g;
const NOT_WORD = /[^\p{L}\p{N}_]/gu;
const LINE_END = /[\r\n]/g;
/** OpenAI allows 64 characters in a name. The limit bounds how far the parser looks ahead. */
const LONGEST_SLOT = 200;

/** `text` is fenced. */
export function compilePattern(text: string): Pattern {
  const pieces = text.split(SLOT);
  const units = pieces.flatMap((piece, at): Unit[] => {
    if (at % 2 === 1)
      return [{ text: "", slot: piece as Slot, end: slotEnd(pieces[at - 1], pieces[at + 1]), isTag: false }];
    return Array.from(piece.matchAll(UNIT), ({ 0: unit, index }): Unit => {
      if (/^\d+$/.test(unit)) return { text: "", slot: "number", end: NOT_DIGIT, isTag: false };
      const endsWord = /^[\p{L}_]/u.test(unit) && /\s/.test(piece.charAt(index + unit.length));
      return { text: unit, isTag: unit.length > 1 && /^[<[\ud800]/u.test(unit), end: endsWord ? NOT_WORD : undefined };
    });
  });
  // A word on a line of its own is a marker, but the same word in a sentence is not.
  const isLine = units.length === 1 && units[0].end === NOT_WORD && text.endsWith("\n");
  return isLine ? [{ ...units[0], end: LINE_END }] : units;
}

/** Between two delimiters a name may have nearly any sign. Elsewhere it must look like a name. */
function slotEnd(before: string, after: string): RegExp {
  const [next = " "] = after;
  const isEnclosed = /[<>"\ud801]/u.test(before) && /[<>"\ud800]/u.test(next);
  const signs = isEnclosed ? "" : `${/[:=]/.test(next) ? "" : "\\s"}'(){}[\\],=`;
  return new RegExp(`[\\r\\n<>"${TOKEN_START}${signs}]|${escapePattern(next === " " ? "\n" : next)}`, "gu");
}

export function hasTag(pattern: Pattern): boolean {
  return pattern.some(({ isTag }) => isTag);
}

export function startsWithToken(pattern: Pattern): boolean {
  return pattern.length > 0 && isToken(pattern[0].text);
}

/** A global pattern for the characters at which one of these patterns may start. */
export function firstCharacters(patterns: readonly Pattern[]): RegExp {
  const firsts = patterns.flatMap((pattern) => [...(pattern.at(0)?.text ?? "")].slice(0, 1));
  return new RegExp([...new Set(firsts)].map(escapePattern).join("|") || "(?!)", "gu");
}

/** Starting a generator costs more than most matches do. */
function takeNow(source: Source, { text, end }: Unit): boolean | undefined {
  return end ? undefined : source.takeNow(text);
}

function* matchUnit(source: Source, { text, slot, end }: Unit, captures: Captures): Reading<boolean> {
  yield* source.skipSpace();
  if (slot === undefined) {
    if (!(yield* source.take(text))) return false;
    const next = end && (yield* source.peek());
    return !end || !next || next.search(end) === 0;
  }
  const start = source.position;
  while (!source.advanceTo(end as RegExp) && source.position - start <= LONGEST_SLOT)
    if (!(yield* source.more())) break;
  const value = source.position - start > LONGEST_SLOT ? "" : withoutFences(source.since(start)).trimEnd();
  if (slot === "number") return value !== "";
  captures[slot] ??= value;
  return value !== "" && captures[slot] === value;
}

/** Takes the whole pattern and gives its slots, or takes nothing. A slot that `known` has must have that value. */
export function* match(source: Source, pattern: Pattern, known?: Captures): Reading<Captures | undefined> {
  const start = source.position;
  const captures = { ...known };
  for (const unit of pattern) {
    if (takeNow(source, unit) ?? (yield* matchUnit(source, unit, captures))) continue;
    source.seek(start);
    return undefined;
  }
  return captures;
}

/** Whether the pattern comes next. It takes nothing. */
export function* comes(source: Source, pattern: Pattern, known?: Captures): Reading<Captures | undefined> {
  const start = source.position;
  const captures = yield* match(source, pattern, known);
  source.seek(start);
  return captures;
}

/**
 * Takes closing text, of which a model may leave out any part, and gives the indices of the units that are there.
 * A word counts only after the unit before it, since alone it may be the start of the reply's text.
 */
export function* matchSome(source: Source, pattern: Pattern, known?: Captures): Reading<number[]> {
  const found: number[] = [];
  const captures = { ...known };
  for (let at = 0; at < pattern.length; at++) {
    const start = source.position;
    const isLoose = !pattern[at].isTag && at > 0 && found.at(-1) !== at - 1 && !/^[\])}]$/.test(pattern[at].text);
    if (!isLoose && (takeNow(source, pattern[at]) ?? (yield* matchUnit(source, pattern[at], captures)))) found.push(at);
    else source.seek(start);
  }
  return found;
}

// Added tokens, such as `<|im_start|>`, are matched whole, before any other stage sees the text.
import type { AddedToken, EncodeOptions } from "../tokenizer.js";
import { Trie } from "./models/trie.js";
import type { Vocabulary } from "./models/vocabulary.js";
import type { StageConfig } from "./stage-config.js";
import { isLowSurrogate, widthOf } from "./text/code-points.js";
import { WHITE_SPACE, WORD_CHARACTER } from "./text/unicode.js";

/** A pattern of more would take longer than the search that it saves. */
const MAX_TESTED_HEADS = 64;

export type UnnumberedToken = Omit<AddedToken, "id">;

export function readAddedToken(config: StageConfig): UnnumberedToken {
  const special = config.flag("special", false);
  return {
    text: config.text("content"),
    special,
    lstrip: config.flag("lstrip", false),
    rstrip: config.flag("rstrip", false),
    singleWord: config.flag("single_word", false),
    normalized: config.flag("normalized", !special),
  };
}

export function writeAddedToken({ id, text, singleWord, lstrip, rstrip, normalized, special }: AddedToken): object {
  return { id, content: text, single_word: singleWord, lstrip, rstrip, normalized, special };
}

/** Python ignores the ids in the file: a token has the model's id where there is one, and else the next free id. */
export function numberTokens(tokens: readonly UnnumberedToken[], vocabulary: Vocabulary): AddedToken[] {
  const byText = new Map<string, AddedToken>();
  let nextId = vocabulary.count;
  for (const token of tokens) {
    if (token.text === "") continue;
    const knownId = byText.get(token.text)?.id ?? vocabulary.idOf(token.text);
    const id = knownId >= 0 ? knownId : nextId;
    nextId = Math.max(nextId, id + 1);
    byText.set(token.text, { ...token, id });
  }
  return [...byText.values()];
}

/** Whether the option `specialTokensAsText` has a special token in this place read as text. */
export function staysText(asText: EncodeOptions["specialTokensAsText"], start: number, end: number): boolean {
  if (typeof asText !== "object" || asText === null) return asText === true;
  let low = 0;
  for (let high = asText.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (asText[middle].end <= start) low = middle + 1;
    else high = middle;
  }
  return low < asText.length && asText[low].start < end;
}

export interface TokenMatch {
  readonly id: number;
  readonly start: number;
  readonly end: number;
  /** How many times the token stands there in a row. `start` and `end` are those of the first. */
  readonly copies: number;
}

/** Finds added tokens, leftmost and longest first. `isText` is asked about each match of a special token. */
export type TokenFinder = (text: string, isText: (start: number, end: number) => boolean) => TokenMatch[];

/** `spellings` has the text by which each token is found. */
export function createTokenFinder(tokens: readonly AddedToken[], spellings: readonly string[]): TokenFinder {
  const trie = new Trie(tokens.length);
  // Where two are spelled alike, Python takes a special one, and then the earlier one.
  for (const special of [false, true]) {
    for (let index = tokens.length - 1; index >= 0; index--) {
      if (tokens[index].special === special && spellings[index] !== "") trie.add(spellings[index], index);
    }
  }
  const nextCandidate = candidateFinder(spellings.filter((spelling) => spelling !== ""));

  return (text, isText) => {
    const matches: TokenMatch[] = [];
    let taken = 0;
    for (let from = nextCandidate(text, 0), resume = 0; from >= 0; from = nextCandidate(text, resume)) {
      let start = from;
      let end = start;
      let token: AddedToken | undefined;
      let at = start;
      for (let node = 0; at < text.length; ) {
        const point = text.codePointAt(at) as number;
        node = trie.step(node, point);
        if (node < 0) break;
        at += widthOf(point);
        if (trie.valueAt(node) < 0) continue;
        token = tokens[trie.valueAt(node)];
        end = at;
      }
      resume = Math.max(end, start + 1);
      if (!token) continue;
      if ((token.special && isText(start, end)) || (token.singleWord && touchesWord(text, start, end))) continue;
      if (at === end && text[end] === text[start] && !token.lstrip && !token.rstrip && !token.singleWord) {
        // A picture is hundreds of one token. The trie has just refused to go on into a second copy, so each copy that
        // another follows is a match too.
        const copies = countCopies(text, start, end) - 1;
        const last = start + copies * (end - start);
        if (copies > 1 && !(token.special && isText(start, last))) {
          matches.push({ id: token.id, start, end, copies });
          resume = taken = last;
          continue;
        }
      }
      while (token.lstrip && start > taken && WHITE_SPACE.of(text.charCodeAt(start - 1))) start--;
      while (token.rstrip && end < text.length && WHITE_SPACE.of(text.charCodeAt(end))) end++;
      if (token.lstrip) start = Math.max(start, taken);
      if (start < end) matches.push({ id: token.id, start, end, copies: 1 });
      taken = end;
    }
    return matches;
  };
}

/** The bound keeps the work linear where a run is counted and then cannot be taken whole. */
const MAX_COPIES = 256;

/** How many times a stretch of text stands in a row. Steps double, then halve, so few comparisons are made. */
function countCopies(text: string, start: number, end: number): number {
  const length = end - start;
  let copies = 1;
  for (let step = 1; step >= 1 && copies < MAX_COPIES; ) {
    const from = start + copies * length;
    const isCopy = text.slice(from, from + step * length) === text.slice(start, start + step * length);
    if (isCopy) copies += step;
    step = isCopy && copies === 2 * step ? copies : step >> 1;
  }
  return copies;
}

/**
 * Finds the next place where one of the texts may start, or -1. This search sees every character of every text, so it
 * is native: `indexOf` where all start alike, as with `<`, and else a pattern of the first two units.
 */
function candidateFinder(texts: readonly string[]): (text: string, from: number) => number {
  if (texts.length === 0) return () => -1;
  const first = texts[0][0];
  if (texts.every((text) => text[0] === first)) return (text, from) => text.indexOf(first, from);
  function unitsAt(place: number): string {
    const units = new Set(texts.map((text) => text.charCodeAt(place).toString(16).padStart(4, "0")));
    return `[${Array.from(units, (unit) => `\\u${unit}`).join("")}]`;
  }
  const pattern = new RegExp(
    texts.some((text) => text.length === 1) ? unitsAt(0) : `${unitsAt(0)}(?=${unitsAt(1)})`,
    "g",
  );
  return (text, from) => {
    pattern.lastIndex = from;
    return pattern.test(text) ? pattern.lastIndex - 1 : -1;
  };
}

/** Whether a text has the first three units of any of the spellings. A lone `<` in a text is not enough. */
export function createTokenTest(spellings: readonly string[]): (text: string) => boolean {
  const heads = [...new Set(spellings.filter((spelling) => spelling !== "").map((spelling) => spelling.slice(0, 3)))];
  if (heads.length === 0) return () => false;
  if (heads.length > MAX_TESTED_HEADS) return () => true;
  const pattern = new RegExp(heads.map((head) => head.replace(/./gs, escapeUnit)).join("|"));
  const first = heads.every((head) => head[0] === heads[0][0]) ? heads[0][0] : "";
  return (text) => text.includes(first) && pattern.test(text);
}

function escapeUnit(text: string): string {
  return `\\u${text.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function touchesWord(text: string, start: number, end: number): boolean {
  const before = text.codePointAt(isLowSurrogate(text.charCodeAt(start - 1)) ? start - 2 : start - 1);
  return WORD_CHARACTER.of(before ?? 0) + WORD_CHARACTER.of(text.codePointAt(end) ?? 0) > 0;
}

// A document as a model is pre-trained on it: its usual special tokens, then its end. For fill-in-the-middle (FIM),
// some documents are cut at two random characters, and the middle moves to the end, where the model learns to write it:
//
//   PSM   <prefix> def f( <suffix> ): pass <middle> x, y EOS
//   SPM   <prefix> <suffix> ): pass <middle> def f(x, y EOS
import { type OptionNames, option, phrase, quote } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { Tokenizer } from "../tokenizer.js";
import { check, TokenizerError, type TokenizerNotice } from "../tokenizer-error.js";
import { type DocumentEnd, findDocumentEnd } from "./document-end.js";

/** Options of `createDocumentEncoder`. */
export interface DocumentOptions {
  /** The token that ends each document. Default: EOS or, where that ends a chat's turn, the model's end of text. */
  readonly eosToken?: string;
  /** The share of documents, from 0 to 1, that are rearranged for fill-in-the-middle. Default: 0. */
  readonly fimRate?: number;
  /** The share of those that have the suffix first (SPM), and not the prefix (PSM). Default: 0. */
  readonly fimSpmRate?: number;
  /** The tokens that stand before the prefix, the suffix and the middle. Default: the model's own. */
  readonly fimTokens?: readonly string[];
  /** With the text, it decides each random choice, so that the order of documents does not. Default: 0. */
  readonly seed?: number;
  /** Whether the spelling of a special token in a document stays text. Default: true. */
  readonly specialTokensAsText?: boolean;
}

/** The tokens of one document. */
export interface EncodedDocument {
  readonly ids: Int32Array;
  /** How it was rearranged, if it was. */
  readonly fim?: "psm" | "spm";
}

/** Encodes documents for pre-training. */
export interface DocumentEncoder {
  /** The token that ends each document. */
  readonly endToken: DocumentEnd;
  /** Says so where that is not the tokenizer's EOS, and nobody chose it. */
  readonly notices: readonly TokenizerNotice[];
  encode(text: string): EncodedDocument;
}

const DOCUMENT_OPTIONS: OptionNames<DocumentOptions> = {
  eosToken: true,
  fimRate: true,
  fimSpmRate: true,
  fimTokens: true,
  seed: true,
  specialTokensAsText: true,
};

interface FimTokens {
  readonly prefix: string;
  readonly suffix: string;
  readonly middle?: string;
  /** What ends the middle, where that is not EOS alone. */
  readonly end?: string;
  /** The model knows one order only: <suffix> suffix <prefix> prefix <middle> middle. */
  readonly isSuffixFirst?: true;
}

const named = (spell: (part: string) => string): FimTokens => ({
  prefix: spell("prefix"),
  suffix: spell("suffix"),
  middle: spell("middle"),
});

const KNOWN_FIM_TOKENS: readonly FimTokens[] = [
  named((part) => `<|fim_${part}|>`), // Qwen, CodeGemma, cl100k
  named((part) => `<fim_${part}>`), // StarCoder, Granite
  named((part) => `<fim-${part}>`), // SantaCoder
  named((part) => `<|code_${part}|>`), // GLM
  { prefix: "<｜fim▁begin｜>", suffix: "<｜fim▁hole｜>", middle: "<｜fim▁end｜>" }, // DeepSeek
  { prefix: "▁<PRE>", suffix: "▁<SUF>", middle: "▁<MID>", end: "▁<EOT>" }, // Code Llama
  { ...named((part) => `<[fim-${part}]>`), isSuffixFirst: true }, // Seed-Coder
  { prefix: "[PREFIX]", suffix: "[SUFFIX]", isSuffixFirst: true }, // Codestral
];

/**
 * Encodes documents for pre-training: each with its usual special tokens and an end token, and some for fill-in-the-middle.
 *
 * @example
 * createDocumentEncoder(gpt2).encode("Hello").ids; // 15496, 50256
 */
export function createDocumentEncoder(tokenizer: Tokenizer, options: DocumentOptions = {}): DocumentEncoder {
  checkTokenizer(tokenizer);
  check.known(options, DOCUMENT_OPTIONS);
  const fimRate = check.number("fimRate", options.fimRate ?? 0, 0, 1);
  const spmRate = check.number("fimSpmRate", options.fimSpmRate ?? 0, 0, 1);
  const seed = check.count("seed", options.seed ?? 0, 0);
  if (options.fimRate === undefined && (spmRate > 0 || options.fimTokens)) {
    check.fail("fimRate", undefined, "the share of documents for fill-in-the-middle, such as 0.5");
  }
  const ending = findDocumentEnd(tokenizer, options.eosToken);
  const { before, after } = edgeIds(tokenizer, ending.endToken.id);
  const encoding = { addSpecialTokens: false, specialTokensAsText: options.specialTokensAsText ?? true };
  const encode = (text: string): Int32Array => tokenizer.encode(text, encoding).ids;
  const whole = (text: string): EncodedDocument => ({ ids: join([before, encode(text), after]) });
  if (fimRate === 0) return { ...ending, encode: whole };

  const tokens = findFimTokens(tokenizer, options.fimTokens);
  const markers = [tokens.prefix, tokens.suffix, tokens.middle, tokens.end];
  const [PREFIX, SUFFIX, MIDDLE, END] = markers.map((text) => (text ? [tokenizer.tokenToId(text) as number] : []));
  const markerIds = [...PREFIX, ...SUFFIX, ...MIDDLE];
  const encodeRest = continuationEncoder(tokenizer, encode);

  function rearrange(text: string): EncodedDocument {
    const random = randomFrom(seed, check.text("text", text));
    if (random() >= fimRate) return whole(text);
    const [start, end] = [cutAt(text, random()), cutAt(text, random())].sort((first, second) => first - second);
    const prefix = encode(text.slice(0, start));
    const middle = (start === 0 ? encode : encodeRest)(text.slice(start, end));
    const suffix = (end === 0 ? encode : encodeRest)(text.slice(end));
    // Where a marker is not special, as in Qwen, a text can spell it, and the parts could not be told apart.
    if (markerIds.some((id) => [prefix, middle, suffix].some((ids) => ids.includes(id)))) return whole(text);

    const framed = (...parts: ArrayLike<number>[]): Int32Array => join([before, ...parts, middle, END, after]);
    if (tokens.isSuffixFirst) return { ids: framed(SUFFIX, suffix, PREFIX, prefix, MIDDLE), fim: "spm" };
    if (random() < spmRate) return { ids: framed(PREFIX, SUFFIX, suffix, MIDDLE, prefix), fim: "spm" };
    return { ids: framed(PREFIX, prefix, SUFFIX, suffix, MIDDLE), fim: "psm" };
  }
  return { ...ending, encode: rearrange };
}

/** The ids around a document. A model that ends each text with EOS, as T5 does, gets no second one. */
function edgeIds({ layout, specialTokens }: Tokenizer, endId: number): { before: number[]; after: number[] } {
  const ids = layout.single.map((part) => (part.kind === "token" ? part.id : -1));
  const after = ids.slice(ids.indexOf(-1) + 1);
  if (after.at(-1) === endId || after.at(-1) === specialTokens.eos?.id) after.pop();
  return { before: ids.slice(0, ids.indexOf(-1)), after: [...after, endId] };
}

function findFimTokens(tokenizer: Tokenizer, given: readonly string[] | undefined): FimTokens {
  const lacks = (text: string | undefined): boolean =>
    text !== undefined && tokenizer.tokenToId(check.text("fimTokens", text)) === undefined;
  if (given === undefined) {
    const known = KNOWN_FIM_TOKENS.find(
      ({ prefix, suffix, middle, end }) => ![prefix, suffix, middle, end].some(lacks),
    );
    if (known) return known;
    const message = phrase`The tokenizer has no tokens for fill-in-the-middle that are known here. Name its three with ${option("fimTokens")}.`;
    throw new TokenizerError("unknown-token", message);
  }
  if (!Array.isArray(given) || given.length !== 3 || new Set(given).size !== 3) {
    check.fail("fimTokens", given, "three tokens: those of the prefix, the suffix and the middle");
  }
  const missing = given.find(lacks);
  if (missing === undefined) return { prefix: given[0], suffix: given[1], middle: given[2] };
  throw new TokenizerError("unknown-token", phrase`${quote(missing)} in ${option("fimTokens")} is not a token.`);
}

/**
 * SentencePiece puts a space before each text, which a part from inside a document does not have. So such a part is
 * encoded behind a character that merges with nothing, whose tokens are then taken off.
 *
 * @example
 * // "ing" alone is ▁ing, but ☺ing is ▁ ☺ ing, which leaves ing
 */
function continuationEncoder(tokenizer: Tokenizer, encode: (text: string) => Int32Array): (text: string) => Int32Array {
  if (!/^[▁Ġ]/.test(tokenizer.idToToken(encode("a")[0]) ?? "")) return encode;
  const lead = encode("☺");
  return (text) => {
    const ids = encode(`☺${text}`);
    return lead.every((id, at) => ids[at] === id) ? ids.subarray(lead.length) : encode(text);
  };
}

/** The index at this share of a text, between two code points. */
function cutAt(text: string, share: number): number {
  const at = Math.floor(share * (text.length + 1));
  return (text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at;
}

/** Numbers from 0 to 1: a counter that starts at the text's FNV-1a hash, through MurmurHash3's final mix. */
function randomFrom(seed: number, text: string): () => number {
  let state = 0x811c9dc5;
  for (const part of [`${seed}:`, text]) {
    for (let at = 0; at < part.length; at++) state = Math.imul(state ^ part.charCodeAt(at), 0x01000193);
  }
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  };
}

function join(parts: readonly ArrayLike<number>[]): Int32Array {
  const ids = new Int32Array(parts.reduce((size, { length }) => size + length, 0));
  let at = 0;
  for (const part of parts) {
    ids.set(part, at);
    at += part.length;
  }
  return ids;
}

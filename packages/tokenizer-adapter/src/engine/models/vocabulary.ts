// A model's tokens and their ids. A vocabulary is read from parsed JSON, or else it comes packed in typed arrays,
// which is how the kernel takes it, and how a large file loads without a string for each token.
import { phrase, quote } from "@x/contracts";
import { INDEX_ID_MASK, SPELLING_HASH_FACTOR } from "../kernel/protocol.js";
import { once } from "../once.js";
import type { StageConfig } from "../stage-config.js";

/** Far above any real vocabulary. Tables are indexed by id, so a huge one would take all memory. */
const MAX_ID = 2 ** 24;

export interface Vocabulary {
  /** The number of tokens. */
  readonly count: number;
  /** One more than the highest id. */
  readonly size: number;
  /** Tokens by id; there may be gaps. */
  tokens(): readonly (string | undefined)[];
  tokenOf(id: number): string | undefined;
  /** The token's id, or -1. */
  idOf(token: string): number;
  /** Nothing where tokens share an id, or one is not well-formed. */
  spellings(): Spellings | undefined;
}

/** The UTF-8 of all tokens, end to end. Token `id` runs from `bounds[id]` to `bounds[id + 1]`; a gap is empty. */
export interface Spellings {
  readonly bytes: Uint8Array;
  readonly bounds: Int32Array;
}

export interface PackedVocabulary extends Spellings {
  readonly count: number;
  /** A hash table of the spellings. `kernel/vocabulary.ts` says what a slot holds. */
  readonly index: Int32Array;
}

const ENCODER = new TextEncoder();
const DECODER = new TextDecoder("utf-8", { ignoreBOM: true });

export function readVocabulary(model: StageConfig): Vocabulary {
  if (isPacked(model.fields.vocab)) return packedVocabulary(model.fields.vocab);
  const config = model.child("vocab");
  const ids = config.fields;
  const texts = Object.keys(ids);
  const tokens = new Array<string | undefined>(texts.length);
  let sharesIds = false;
  for (const text of texts) {
    const id = ids[text];
    if (typeof id !== "number" || !Number.isInteger(id) || id < 0 || id >= MAX_ID) {
      throw config.invalid(phrase`needs an id from 0 to ${MAX_ID - 1} for ${quote(text)}`);
    }
    sharesIds ||= tokens[id] !== undefined;
    tokens[id] = text;
  }
  // The parsed object is a hash table already, and copying it would slow loading. What it inherits is never a number.
  function idOf(token: string): number {
    const id = ids[token];
    return typeof id === "number" ? id : -1;
  }
  const spellings = (): Spellings | undefined => (sharesIds ? undefined : spell(tokens));
  return {
    count: texts.length,
    size: tokens.length,
    tokens: () => tokens,
    tokenOf: (id) => tokens[id],
    idOf,
    spellings,
  };
}

/** A vocabulary whose ids are the places in a list. Of two equal tokens, the later is found. */
export function listedVocabulary(tokens: readonly string[]): Vocabulary {
  const ids = new Map<string, number>();
  for (let id = 0; id < tokens.length; id++) ids.set(tokens[id], id);
  return {
    count: tokens.length,
    size: tokens.length,
    tokens: () => tokens,
    tokenOf: (id) => tokens[id],
    idOf: (token) => ids.get(token) ?? -1,
    spellings: () => spell(tokens),
  };
}

export function spell(tokens: readonly (string | undefined)[]): Spellings | undefined {
  const bounds = new Int32Array(tokens.length + 1);
  for (let id = 0; id < tokens.length; id++) {
    const token = tokens[id] ?? "";
    if (!token.isWellFormed()) return undefined;
    let length = token.length;
    for (let at = 0; at < token.length; at++) {
      const unit = token.charCodeAt(at);
      if (unit >= 0x80) length += unit < 0x800 || (unit & 0xf800) === 0xd800 ? 1 : 2;
    }
    bounds[id + 1] = bounds[id] + length;
  }
  return { bytes: ENCODER.encode(tokens.join("")), bounds };
}

export function isPacked(vocab: unknown): vocab is PackedVocabulary {
  return ArrayBuffer.isView((vocab as Partial<PackedVocabulary> | undefined)?.index);
}

function packedVocabulary(packed: PackedVocabulary): Vocabulary {
  const idOf = (token: string): number => (token.isWellFormed() ? findToken(packed, ENCODER.encode(token)) : -1);
  const tokens = once(() => unpackTokens(packed));
  const size = packed.bounds.length - 1;
  // Most callers ask for few tokens, or for the same ones again and again.
  const known = once(() => new Array<string | undefined>(size));
  function tokenOf(id: number): string | undefined {
    if (!(id >= 0 && id < size) || packed.bounds[id] === packed.bounds[id + 1]) return undefined;
    known()[id] ??= DECODER.decode(packed.bytes.subarray(packed.bounds[id], packed.bounds[id + 1]));
    return known()[id];
  }
  return { count: packed.count, size, tokens, tokenOf, idOf, spellings: () => packed };
}

/** One call decodes them all, as a call for each would take several times as long. */
export function unpackTokens({ bytes, bounds }: Spellings): (string | undefined)[] {
  const text = DECODER.decode(bytes);
  const tokens: (string | undefined)[] = [];
  for (let id = 0, unit = 0; id + 1 < bounds.length; id++) {
    const start = unit;
    for (let at = bounds[id]; at < bounds[id + 1]; at++) {
      if ((bytes[at] & 0xc0) !== 0x80) unit += bytes[at] >= 0xf0 ? 2 : 1;
    }
    tokens.push(unit > start ? text.slice(start, unit) : undefined);
  }
  return tokens;
}

/** Builds the index that `kernel/vocabulary.ts` builds, with the same hash. The spellings have no gap. */
export function indexSpellings({ bytes, bounds }: Spellings, twice: (token: string) => Error): PackedVocabulary {
  const count = bounds.length - 1;
  const packed = { bytes, bounds, count, index: new Int32Array(1 << (32 - Math.clz32(count + (count >> 1)))) };
  for (let id = 0; id < count; id++) {
    const hash = hashOf(bytes, bounds[id], bounds[id + 1]);
    const slot = slotOf(packed, hash, bytes, bounds[id], bounds[id + 1]);
    if (packed.index[slot] !== 0) throw twice(DECODER.decode(bytes.subarray(bounds[id], bounds[id + 1])));
    packed.index[slot] = (hash & ~INDEX_ID_MASK) | (id + 1);
  }
  return packed;
}

/** The id of the token that is spelled so, or -1. */
function findToken(packed: PackedVocabulary, spelling: Uint8Array): number {
  const slot = slotOf(packed, hashOf(spelling, 0, spelling.length), spelling, 0, spelling.length);
  return (packed.index[slot] & INDEX_ID_MASK) - 1;
}

function hashOf(text: Uint8Array, start: number, end: number): number {
  let hash = end - start;
  for (let at = start; at < end; at += 4) {
    let word = 0;
    for (let byte = Math.min(at + 4, end) - 1; byte >= at; byte--) word = (word << 8) | text[byte];
    hash = Math.imul(hash ^ word, SPELLING_HASH_FACTOR);
    hash ^= hash >>> 15;
  }
  return hash;
}

/** The slot that has this stretch of text, or else the free one where it belongs. */
function slotOf(packed: PackedVocabulary, hash: number, text: Uint8Array, start: number, end: number): number {
  const { index, bytes, bounds } = packed;
  const lastSlot = index.length - 1;
  let slot = (Math.imul(hash, SPELLING_HASH_FACTOR) >>> 10) & lastSlot;
  for (; index[slot] !== 0; slot = (slot + 1) & lastSlot) {
    const id = (index[slot] & INDEX_ID_MASK) - 1;
    if (((index[slot] ^ hash) & ~INDEX_ID_MASK) !== 0 || bounds[id + 1] - bounds[id] !== end - start) continue;
    let at = start;
    while (at < end && text[at] === bytes[bounds[id] + at - start]) at++;
    if (at === end) break;
  }
  return slot;
}

/** The id of the token `<0x00>` to `<0xFF>` that stands for each byte, or -1. */
export function byteTokenIds(vocabulary: Vocabulary): Int32Array {
  return new Int32Array(256).map((_, byte) =>
    vocabulary.idOf(`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`),
  );
}

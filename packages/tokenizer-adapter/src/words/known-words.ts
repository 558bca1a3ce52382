// Each word of a split text is encoded alone, so its tokens are the same wherever it stands. A few thousand words make up
// most of any text, and looking one up costs a small part of a call to the tokenizer.
import { phrase, quote } from "@x/contracts";
import { withRoom } from "../engine/text/buffers.js";
import { firstToken, MAX_CACHED_UNITS, WordCache } from "../engine/word-cache.js";
import type { EncodeOptions, Encoding, Tokenizer } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";

/** The options that change a word's tokens. */
export interface WordRules {
  readonly prefixSpace: boolean;
  readonly specialTokensAsText: boolean;
}

const NO_SPANS = new Int32Array(MAX_CACHED_UNITS);

const knownByTokenizer = new WeakMap<Tokenizer, KnownWords[]>();

export function knownWordsOf(tokenizer: Tokenizer, rules: WordRules): KnownWords {
  const known = knownByTokenizer.get(tokenizer) ?? [];
  if (known.length === 0) knownByTokenizer.set(tokenizer, known);
  const kind = Number(rules.prefixSpace) + 2 * Number(rules.specialTokensAsText);
  known[kind] ??= new KnownWords(tokenizer, rules);
  return known[kind];
}

/** The tokens of the words that one tokenizer has seen lately. */
export class KnownWords {
  private readonly cache = new WordCache();
  /** The word in hand, as the cache reads it, with room for the unit that it reads past the end. */
  private readonly units = new DataView(new ArrayBuffer(2 * (MAX_CACHED_UNITS + 1)));
  private readonly addedIds: ReadonlySet<number | undefined>;
  private readonly encoding: EncodeOptions;
  private readonly usual = { ids: new Int32Array(4096), wordIds: new Int32Array(4096) };

  constructor(
    private readonly tokenizer: Tokenizer,
    private readonly rules: WordRules,
  ) {
    const { specialTokensAsText } = rules;
    const matched = tokenizer.addedTokens.filter(({ special }) => !(special && specialTokensAsText));
    this.addedIds = new Set(matched.map(({ id }) => id));
    this.encoding = { addSpecialTokens: false, specialTokensAsText, borrow: true };
  }

  /** The words' tokens end to end, in buffers that the next call may overwrite. */
  encode(words: readonly string[]): Encoding {
    const { records } = this.cache;
    let { ids, wordIds } = this.usual;
    let length = 0;
    for (let index = 0; index < words.length; index++) {
      const word = words[index];
      if (typeof word !== "string") {
        throw new TokenizerError("invalid-text", phrase`Word ${index} must be text, but it is ${quote(word)}.`);
      }
      const record = this.find(word);
      const fresh = record === 0 ? this.learn(word) : undefined;
      const end = length + (fresh ? fresh.length : records[record] >>> 16);
      if (end > ids.length) [ids, wordIds] = [withRoom(ids, end), withRoom(wordIds, end)];
      if (fresh) ids.set(fresh, length);
      for (let place = firstToken(record, word.length); length < end; length++, place += 2) {
        if (!fresh) ids[length] = records[place];
        wordIds[length] = index;
      }
    }
    return { ids: ids.subarray(0, length), wordIds: wordIds.subarray(0, length) };
  }

  /** The place of the word's record, or 0. */
  private find(word: string): number {
    const { length } = word;
    if (!isKept(length)) return 0;
    for (let at = 0; at < length; at++) this.units.setUint16(2 * at, word.charCodeAt(at), true);
    return this.cache.find(this.units, 0, length);
  }

  /** Encodes the word that `find` has just missed. */
  private learn(word: string): Int32Array {
    const { tokenizer, rules } = this;
    // A word that is an added token, such as <mask>, gets no space in Python either.
    const needsSpace =
      rules.prefixSpace && word !== "" && word[0] !== " " && !this.addedIds.has(tokenizer.tokenToId(word));
    const { ids } = tokenizer.encode(needsSpace ? ` ${word}` : word, this.encoding);
    if (isKept(word.length) && ids.length <= MAX_CACHED_UNITS) {
      this.cache.store(this.units, 0, word.length, {
        values: ids,
        starts: NO_SPANS,
        ends: NO_SPANS,
        length: ids.length,
      });
    }
    return ids;
  }
}

function isKept(units: number): boolean {
  return units > 0 && units <= MAX_CACHED_UNITS;
}

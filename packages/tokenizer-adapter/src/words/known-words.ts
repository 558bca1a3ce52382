// Each word of a split text is encoded alone, so its tokens are the same wherever it stands. A few thousand words make up
// most of any text, and looking one up costs a small part of a call to the tokenizer.
import { phrase, quote } from "@x/contracts";
import { withRoom } from "../engine/text/buffers.js";
import type { EncodeOptions, Encoding, Tokenizer } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";

/** The options that change a word's tokens. */
export interface WordRules {
  readonly prefixSpace: boolean;
  readonly specialTokensAsText: boolean;
}

/** The words take about 15 MB at these sizes, and are then forgotten. */
const MAX_WORDS = 2 ** 17;
const MAX_RECORD_ENTRIES = 2 ** 20;
/** Longer words hardly ever come again. */
const LONGEST_KEPT_WORD = 64;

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
  /**
   * By word, the id of its only token, or else the complement of its place in `records`. `JSON.parse` interns short strings,
   * and an object finds those by their address, which is three times as fast as a `Map`.
   */
  private entries: Record<string, number | undefined> = Object.create(null);
  private words = 0;
  /** A record is a number of tokens, and then their ids. */
  private records: Int32Array = new Int32Array(4096);
  private used = 0;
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
    let { ids, wordIds } = this.usual;
    let length = 0;
    for (let index = 0; index < words.length; index++) {
      const word = words[index];
      if (typeof word !== "string") {
        throw new TokenizerError("invalid-text", phrase`Word ${index} must be text, but it is ${quote(word)}.`);
      }
      const entry = this.entries[word] ?? this.learn(word);
      const { records } = this;
      const end = length + (entry >= 0 ? 1 : records[~entry]);
      if (end > ids.length) [ids, wordIds] = [withRoom(ids, end), withRoom(wordIds, end)];
      for (let place = ~entry + 1; length < end; length++, place++) {
        ids[length] = entry >= 0 ? entry : records[place];
        wordIds[length] = index;
      }
    }
    return { ids: ids.subarray(0, length), wordIds: wordIds.subarray(0, length) };
  }

  /** Encodes a new word, and returns its entry. */
  private learn(word: string): number {
    const { tokenizer, rules } = this;
    // A word that is an added token, such as <mask>, gets no space in Python either.
    const needsSpace =
      rules.prefixSpace && word !== "" && word[0] !== " " && !this.addedIds.has(tokenizer.tokenToId(word));
    const { ids } = tokenizer.encode(needsSpace ? ` ${word}` : word, this.encoding);
    if (this.words === MAX_WORDS || this.used > MAX_RECORD_ENTRIES) this.forget();
    const entry = ids.length === 1 ? ids[0] : ~this.record(ids);
    if (word.length <= LONGEST_KEPT_WORD) {
      this.entries[word] = entry;
      this.words++;
    }
    return entry;
  }

  private record(ids: Int32Array): number {
    const place = this.used;
    this.used += 1 + ids.length;
    this.records = withRoom(this.records, this.used);
    this.records[place] = ids.length;
    this.records.set(ids, place + 1);
    return place;
  }

  private forget(): void {
    this.entries = Object.create(null);
    this.records = new Int32Array(4096);
    this.words = 0;
    this.used = 0;
  }
}

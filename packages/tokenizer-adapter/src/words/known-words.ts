// Each word of a split text is encoded alone, so its tokens are the same wherever it stands. A few thousand words make up
// most of any text, and looking one up costs a small part of a call to the tokenizer.
import { phrase, withRoom } from "@x/contracts";
import type { EncodeOptions, Encoding, Tokenizer } from "../tokenizer.js";
import { TokenizerError } from "../tokenizer-error.js";
import type { Utf8Words } from "./utf8-words.js";
import { LONGEST_KEY, WordTable } from "./word-table.js";

/** The options that change a word's tokens. */
export interface WordRules {
  readonly prefixSpace: boolean | "between";
  readonly specialTokensAsText: boolean;
}

const DECODER = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const MAX_RECORD_ENTRIES = 2 ** 20;
const MOST_LONG_WORDS = 2 ** 16;
/** Longer words hardly ever come again. */
const LONGEST_KEPT_WORD = 64;

/** A call makes its own buffers only where these are too small. */
const [USUAL_VALUES, USUAL_IDS, USUAL_WORD_IDS] = [0, 1, 2].map(() => new Int32Array(2 ** 12));

const knownByTokenizer = new WeakMap<Tokenizer, KnownWords[]>();

export function knownWordsOf(tokenizer: Tokenizer, rules: WordRules): KnownWords {
  const known = knownByTokenizer.get(tokenizer) ?? [];
  if (known.length === 0) knownByTokenizer.set(tokenizer, known);
  const kind =
    2 * (rules.prefixSpace === "between" ? 2 : Number(rules.prefixSpace)) + Number(rules.specialTokensAsText);
  known[kind] ??= new KnownWords(tokenizer, rules);
  return known[kind];
}

/** The tokens of the words that one tokenizer has seen lately. */
export class KnownWords {
  /** A word's value is one more than the id of its only token, or else minus its place in `records`. */
  private readonly table = new WordTable();
  /** The values of words that are too long for the table, by their spelling with any space that they get. */
  private readonly longWords = new Map<string, number>();
  /** A record is a number of tokens, and then their ids. */
  private records: Int32Array = new Int32Array(4096);
  private used = 1;
  private readonly addedIds: ReadonlySet<number | undefined>;
  private readonly encoding: EncodeOptions;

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
  encode(words: Utf8Words): Encoding {
    const values = this.lookUp(words);
    const { records } = this;
    const count = words.bounds.length >> 1;
    let length = 0;
    for (let word = 0; word < count; word++) length += values[word] > 0 ? 1 : records[-values[word]];
    const [ids, wordIds] = [withRoom(USUAL_IDS, length), withRoom(USUAL_WORD_IDS, length)];
    for (let word = 0, at = 0; word < count; word++) {
      const value = values[word];
      if (value > 0) {
        ids[at] = value - 1;
        wordIds[at++] = word;
        continue;
      }
      for (let token = 1; token <= records[-value]; token++) {
        ids[at] = records[token - value];
        wordIds[at++] = word;
      }
    }
    return { ids: ids.subarray(0, length), wordIds: wordIds.subarray(0, length) };
  }

  /** Each word's value. */
  private lookUp({ bytes, bounds }: Utf8Words): Int32Array {
    const { table } = this;
    if (table.isFull || this.used > MAX_RECORD_ENTRIES) this.forget();
    for (let at = 0; at < bounds.length; at += 2) {
      if (bounds[at] >= 0 && bounds[at] <= bounds[at + 1] && bounds[at + 1] <= bytes.length) continue;
      throw wrongWord(at / 2, "is not within the bytes");
    }
    table.open(bytes, bounds, this.rules.prefixSpace === "between");
    const values = withRoom(USUAL_VALUES, bounds.length >> 1);
    for (let word = 0; 2 * word < bounds.length; word++) {
      const start = bounds[2 * word];
      const end = bounds[2 * word + 1];
      const value = end - start <= LONGEST_KEY ? table.get(word) : 0;
      values[word] = value !== 0 ? value : this.learn(bytes.subarray(start, end), word);
    }
    return values;
  }

  /** The value of a word that the table lacks. */
  private learn(bytes: Uint8Array, index: number): number {
    const word = decodeWord(bytes, index);
    const text = this.needsSpace(word, index) ? ` ${word}` : word;
    const isLong = bytes.length > LONGEST_KEY;
    const known = isLong ? this.longWords.get(text) : undefined;
    if (known !== undefined) return known;
    const { ids } = this.tokenizer.encode(text, this.encoding);
    const value = ids.length === 1 ? ids[0] + 1 : -this.record(ids);
    if (!isLong) this.table.set(index, value);
    else if (word.length <= LONGEST_KEPT_WORD && this.longWords.size < MOST_LONG_WORDS) this.longWords.set(text, value);
    return value;
  }

  private forget(): void {
    this.table.startOver();
    this.longWords.clear();
    this.records = new Int32Array(4096);
    this.used = 1;
  }

  private needsSpace(word: string, index: number): boolean {
    if (this.rules.prefixSpace === "between") return index > 0 && /^\S/.test(word);
    // A word that is an added token, such as <mask>, gets no space in Python either.
    return this.rules.prefixSpace && /^[^ ]/.test(word) && !this.addedIds.has(this.tokenizer.tokenToId(word));
  }

  private record(ids: Int32Array): number {
    const place = this.used;
    this.used += 1 + ids.length;
    this.records = withRoom(this.records, this.used);
    this.records[place] = ids.length;
    this.records.set(ids, place + 1);
    return place;
  }
}

function decodeWord(bytes: Uint8Array, index: number): string {
  try {
    return DECODER.decode(bytes);
  } catch {
    throw wrongWord(index, "is not UTF-8");
  }
}

function wrongWord(index: number, fault: string): TokenizerError {
  return new TokenizerError("invalid-text", phrase`Word ${index} ${fault}.`);
}

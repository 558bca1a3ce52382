import { type Model, Symbols } from "./models/model.js";
import type { Pieces } from "./pre-tokenizers/pre-tokenizer.js";
import type { AlignedText } from "./text/aligned-text.js";
import { CHARACTER_OF_BYTE } from "./text/byte-alphabet.js";
import { pointAt, utf8Byte, utf8Length, widthOf } from "./text/code-points.js";
import type { TokenList } from "./token-list.js";
import { firstToken, MAX_CACHED_UNITS, WordCache } from "./word-cache.js";

/** Turns pre-tokenized words into tokens, and asks the model only about those that it has not seen lately. */
export class WordEncoder {
  private readonly cache = new WordCache();
  private readonly characters = new Symbols();
  private readonly wordTokens = new Symbols();
  private readonly joins: Model["joins"];

  constructor(
    private readonly model: Model,
    private readonly spellsBytes: boolean,
  ) {
    this.joins = spellsBytes ? undefined : model.joins;
  }

  encode({ text, spans: { bounds, size } }: Pieces, tokens: TokenList): void {
    const { cache, joins } = this;
    const { records } = cache;
    const { units, view, origin, starts, ends } = text;
    for (let index = 0; index < size; index += 2, tokens.word++) {
      const wordEnd = bounds[index + 1];
      for (let start = bounds[index], end = start; start < wordEnd; start = end) {
        end = joins === undefined ? wordEnd : joins.nextCut(units, start, wordEnd);
        const record = end - start <= MAX_CACHED_UNITS ? cache.find(view, start, end) : 0;
        if (record === 0) {
          this.encodeNewWord(text, start, end, tokens);
          continue;
        }
        let at = firstToken(record, end - start);
        for (let left = records[record] >> 16; left > 0; left--, at += 2) {
          const span = records[at + 1];
          tokens.add(records[at], origin + starts[start + (span & 0xffff)], origin + ends[start + (span >> 16) - 1]);
        }
      }
    }
  }

  private encodeNewWord(
    { units, view, origin, starts, ends }: AlignedText,
    start: number,
    end: number,
    tokens: TokenList,
  ): void {
    const found = this.wordTokens.clear();
    this.model.encodeWord(this.readCharacters(units, start, end), found);
    if (end - start <= MAX_CACHED_UNITS) this.cache.store(view, start, end, found);
    for (let at = 0; at < found.length; at++) {
      tokens.add(
        found.values[at],
        origin + starts[start + found.starts[at]],
        origin + ends[start + found.ends[at] - 1],
      );
    }
  }

  private readCharacters(units: Uint16Array, start: number, end: number): Symbols {
    const characters = this.characters.clear();
    for (let at = 0; at < end - start; ) {
      const point = pointAt(units, start + at);
      const next = at + widthOf(point);
      if (this.spellsBytes) {
        const length = utf8Length(point);
        for (let index = 0; index < length; index++)
          characters.add(CHARACTER_OF_BYTE[utf8Byte(point, length, index)], at, next);
      } else {
        characters.add(point, at, next);
      }
      at = next;
    }
    return characters;
  }
}

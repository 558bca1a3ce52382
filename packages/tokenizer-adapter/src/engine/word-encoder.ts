// The last stage in TypeScript: from words to tokens. It defines what the kernel must give, and it runs where the
// kernel cannot.
import type { CutTable } from "./models/cut-table.js";
import { type Model, Symbols, type WordModel } from "./models/model.js";
import type { Pieces } from "./pre-tokenizers/pre-tokenizer.js";
import type { AlignedText } from "./text/aligned-text.js";
import { CHARACTER_OF_BYTE } from "./text/byte-alphabet.js";
import { pointAt, utf8Byte, utf8Length, widthOf } from "./text/code-points.js";
import type { TokenList } from "./token-list.js";
import { firstToken, MAX_CACHED_UNITS, WordCache } from "./word-cache.js";

export interface PieceEncoder {
  /** Adds the tokens of the pieces, and counts their words. */
  encode(pieces: Pieces, tokens: TokenList): void;
  /** A faster way for one piece of a text that no stage has changed. */
  encodeOriginal?(text: AlignedText, start: number, end: number, tokens: TokenList): void;
}

/** Takes each piece as a word, and asks the model only about those that it has not seen lately. */
export class WordEncoder implements PieceEncoder {
  private readonly cache = new WordCache();
  private readonly characters = new Symbols();
  private readonly wordTokens = new Symbols();
  /** Over the units of the text in hand, for the cache. */
  private view: DataView = new DataView(new ArrayBuffer(0));
  private readonly encodeWord: WordModel;
  private readonly cuts: CutTable | undefined;

  constructor(
    model: Model,
    private readonly spellsBytes: boolean,
  ) {
    this.encodeWord = model.createEncoder();
    this.cuts = spellsBytes ? undefined : model.cuts?.();
  }

  encode({ text, spans: { bounds, size } }: Pieces, tokens: TokenList): void {
    const { cache, cuts } = this;
    const { records } = cache;
    const { units, origin, starts, ends } = text;
    if (this.view.buffer !== units.buffer) this.view = new DataView(units.buffer);
    const { view } = this;
    for (let index = 0; index < size; index += 2, tokens.word++) {
      const wordEnd = bounds[index + 1];
      for (let start = bounds[index], end = start; start < wordEnd; start = end) {
        end = cuts === undefined ? wordEnd : cuts.nextCut(units, start, wordEnd);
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
    { units, origin, starts, ends }: AlignedText,
    start: number,
    end: number,
    tokens: TokenList,
  ): void {
    const found = this.wordTokens.clear();
    this.encodeWord(readCharacters(units, start, end, this.spellsBytes, this.characters.clear()), found);
    if (end - start <= MAX_CACHED_UNITS) this.cache.store(this.view, start, end, found);
    for (let at = 0; at < found.length; at++) {
      tokens.add(
        found.values[at],
        origin + starts[start + found.starts[at]],
        origin + ends[start + found.ends[at] - 1],
      );
    }
  }
}

/** Adds a word's characters as the model sees them: as they are, or as bytes in GPT-2's alphabet. */
export function readCharacters(
  units: Uint16Array,
  start: number,
  end: number,
  spellsBytes: boolean,
  characters: Symbols,
): Symbols {
  for (let at = 0; at < end - start; ) {
    const point = pointAt(units, start + at);
    const next = at + widthOf(point);
    if (spellsBytes) {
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

import { TokenizerError } from "../../tokenizer-error.js";
import { withRoom } from "../text/buffers.js";
import { utf8Byte, utf8Length } from "../text/code-points.js";
import type { Joins } from "./joins.js";
import type { Vocabulary } from "./vocabulary.js";

/** A word's characters or its tokens, each with its span in the word's UTF-16 units. */
export class Symbols {
  values: Int32Array = new Int32Array(4096);
  starts: Int32Array = new Int32Array(4096);
  ends: Int32Array = new Int32Array(4096);
  length = 0;

  add(value: number, start: number, end: number): void {
    if (this.length === this.values.length) {
      this.values = withRoom(this.values, this.length + 1);
      this.starts = withRoom(this.starts, this.length + 1);
      this.ends = withRoom(this.ends, this.length + 1);
    }
    this.values[this.length] = value;
    this.starts[this.length] = start;
    this.ends[this.length++] = end;
  }

  clear(): this {
    this.length = 0;
    return this;
  }

  /** The text, where the values are characters. */
  spell(): string {
    let text = "";
    for (let at = 0; at < this.length; at++) text += String.fromCodePoint(this.values[at]);
    return text;
  }
}

export interface Model {
  readonly vocabulary: Vocabulary;
  readonly unknownToken: string | undefined;
  /** Set where a word may be cut without changing its tokens. SentencePiece models take a whole text as one word. */
  readonly joins?: Joins;
  /** Adds the tokens of a word, which has at least one character, to the empty list `tokens`. */
  encodeWord(word: Symbols, tokens: Symbols): void;
}

/** Adds a token for each byte of a character, unless the vocabulary lacks one of them. */
export function addByteTokens(
  byteIds: Int32Array,
  point: number,
  start: number,
  end: number,
  tokens: Symbols,
): boolean {
  const length = utf8Length(point);
  for (let index = 0; index < length; index++) if (byteIds[utf8Byte(point, length, index)] < 0) return false;
  for (let index = 0; index < length; index++) tokens.add(byteIds[utf8Byte(point, length, index)], start, end);
  return true;
}

export function requireUnknownId(id: number, word: Symbols): number {
  if (id >= 0) return id;
  const shown = JSON.stringify(word.spell().slice(0, 40));
  throw new TokenizerError("invalid-tokenizer", `The vocabulary cannot spell ${shown}, and it has no unknown token.`);
}

// A model turns one word into tokens: by merges (BPE), by longest prefixes (WordPiece), by the best sum of scores
// (Unigram) or by looking it up (WordLevel).
import { phrase, quote, withRoom } from "@x/contracts";
import { TokenizerError } from "../../tokenizer-error.js";
import { utf8Byte, utf8Length } from "../text/code-points.js";
import type { CutTable } from "./cut-table.js";
import type { Merges } from "./merges.js";
import type { Spellings, Vocabulary } from "./vocabulary.js";

/** A word's characters or its tokens, each with its span in the word's UTF-16 units. */
export class Symbols {
  values: Int32Array = new Int32Array(64);
  starts: Int32Array = new Int32Array(64);
  ends: Int32Array = new Int32Array(64);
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

/** Adds the tokens of a word, which has at least one character, to the empty list `tokens`. */
export type WordModel = (word: Symbols, tokens: Symbols) => void;

export interface Model {
  readonly vocabulary: Vocabulary;
  readonly unknownToken: string | undefined;
  /** Nothing where the kernel cannot run the model. */
  tables?(): ModelTables | undefined;
  /** Where a word may be cut without changing its tokens. SentencePiece models take a whole text as one word. */
  cuts?(): CutTable | undefined;
  /** Each encoder has buffers of its own. The first builds the lookup tables, which the kernel makes needless. */
  createEncoder(): WordModel;
}

/** A model as plain data. An `unknownId` is -1 where there is no such token. */
export type ModelTables = TablesByType & {
  /** In place of the vocabulary's, where text cannot spell all its tokens. */
  readonly spellings?: Spellings;
};

type TablesByType =
  | {
      readonly type: "BPE";
      readonly merges: Merges;
      readonly fallsBackToBytes: boolean;
      readonly ignoresMerges: boolean;
      /** Each merge's rank, which it may share, and the user-defined symbols of several characters. */
      readonly sentencePiece?: { readonly ranks: Int32Array; readonly symbolIds: readonly number[] };
    }
  | { readonly type: "WordPiece"; readonly prefix: string; readonly unknownId: number; readonly maxCharacters: number }
  | {
      readonly type: "Unigram";
      readonly scores: Float64Array;
      readonly unknownId: number;
      readonly unknownScore: number;
      readonly fallsBackToBytes: boolean;
      readonly sentencePiece?: { readonly isSinglePrecision: boolean };
    };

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
  throw new TokenizerError(
    "invalid-tokenizer",
    phrase`The vocabulary cannot spell ${quote(word.spell())}, and it has no unknown token.`,
  );
}

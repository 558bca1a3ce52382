import type { StageConfig } from "../stage-config.js";

/** Far above any real vocabulary. Tables are indexed by id, so a huge one would take all memory. */
const MAX_ID = 2 ** 24;

export interface Vocabulary {
  /** The number of tokens. */
  readonly count: number;
  /** Tokens by id; there may be gaps. */
  readonly tokens: readonly (string | undefined)[];
  /** The token's id, or -1. */
  idOf(token: string): number;
}

export function readVocabulary(model: StageConfig): Vocabulary {
  const config = model.child("vocab");
  const ids = config.fields;
  const texts = Object.keys(ids);
  const tokens = new Array<string | undefined>(texts.length);
  for (const text of texts) {
    const id = ids[text];
    if (typeof id !== "number" || !Number.isInteger(id) || id < 0 || id >= MAX_ID) {
      throw config.invalid(`needs an id from 0 to ${MAX_ID - 1} for ${JSON.stringify(text)}`);
    }
    tokens[id] = text;
  }
  // The parsed object is a hash table already, and copying it would slow loading. What it inherits is never a number.
  function idOf(token: string): number {
    const id = ids[token];
    return typeof id === "number" ? id : -1;
  }
  return { count: texts.length, tokens, idOf };
}

/** The id of the token `<0x00>` to `<0xFF>` that stands for each byte, or -1. */
export function byteTokenIds(vocabulary: Vocabulary): Int32Array {
  return new Int32Array(256).map((_, byte) =>
    vocabulary.idOf(`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`),
  );
}

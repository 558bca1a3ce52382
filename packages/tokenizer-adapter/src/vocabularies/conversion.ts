// What the converters of GGUF, SentencePiece, Tekken and tiktoken files share. Each turns its file into the contents of a
// `tokenizer.json` and a `tokenizer_config.json`, so that all later steps are those of any other tokenizer.
import type { JsonObject } from "../pretrained/tokenizer-files.js";

/** The types of token, as SentencePiece and GGUF both number them. */
export const PIECE_TYPES = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 } as const;

export function addedToken(content: string, special: boolean): JsonObject {
  return { content, special, normalized: false, lstrip: false, rstrip: false, single_word: false };
}

/** The post-processor that puts these tokens, if any, before and after each text. */
export function frameTexts(
  tokens: readonly string[],
  before: string | undefined,
  after: string | undefined,
): JsonObject {
  const known = (text: string | undefined): string[] => (text !== undefined && tokens.includes(text) ? [text] : []);
  const framed = (id: "A" | "B", type_id: number): JsonObject[] => [
    ...known(before).map((text) => ({ SpecialToken: { id: text, type_id } })),
    { Sequence: { id, type_id } },
    ...known(after).map((text) => ({ SpecialToken: { id: text, type_id } })),
  ];
  const specials = [...known(before), ...known(after)];
  return {
    type: "TemplateProcessing",
    single: framed("A", 0),
    pair: [...framed("A", 0), ...framed("B", 1)],
    special_tokens: Object.fromEntries(specials.map((id) => [id, { id, ids: [tokens.indexOf(id)], tokens: [id] }])),
  };
}

/** The `vocab` of a model: each token's id. It inherits nothing, since `__proto__` is a token too. */
export function idsByToken(tokens: readonly string[]): Record<string, number> {
  const ids: Record<string, number> = Object.create(null);
  for (const [id, token] of tokens.entries()) ids[token] = id;
  return ids;
}

/** Whether `least` items in a row are zero, as where a download or a disk has lost a part of a file. */
export function hasRunOfZeros(items: ArrayLike<number>, least: number): boolean {
  for (let at = 0, run = 0; at < items.length; at++) {
    run = items[at] === 0 ? run + 1 : 0;
    if (run === least) return true;
  }
  return false;
}

/** No whole SentencePiece model, nor its table of rules, has this many zero bytes in a row. */
export const LOST_BYTES = 32;

export function toBase64(bytes: Uint8Array): string {
  let binary = "";
  for (let at = 0; at < bytes.length; at += 8192) {
    binary += Reflect.apply(String.fromCharCode, undefined, bytes.subarray(at, at + 8192));
  }
  return btoa(binary);
}

import type { AddedToken } from "../tokenizer.js";

/** Byte b has the id b + 3, after `<pad>`, `</s>` and `<unk>`. */
export const FIRST_BYTE_ID = 3;
export const FIRST_EXTRA_ID: number = FIRST_BYTE_ID + 256;
export const DEFAULT_EXTRA_IDS = 125;

/** ByT5's special tokens, with Python's flags: `<extra_id_N>` is 259 + N. */
export function byT5AddedTokens(extraIds: number): AddedToken[] {
  const flags = { special: true, singleWord: false, normalized: false };
  const controls = ["<pad>", "</s>", "<unk>"].map((text, id) => ({ id, text, ...flags, lstrip: true, rstrip: true }));
  const extras = Array.from({ length: extraIds }, (_, index) => ({
    id: FIRST_EXTRA_ID + index,
    text: `<extra_id_${index}>`,
    ...flags,
    lstrip: false,
    rstrip: false,
  }));
  return [...controls, ...extras];
}

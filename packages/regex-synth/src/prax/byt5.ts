import type { Tokenizer } from "@x/tokenizer-adapter";
import { createByT5Tokenizer } from "@x/tokenizer-adapter/byt5";

export const EOS_ID = 1;
/** The ids below it are `<pad>`, `</s>` and `<unk>`. */
export const FIRST_BYTE_ID = 3;
export const FIRST_EXTRA_ID = 259;

let tokenizer: Tokenizer | undefined;

export function byT5(): Tokenizer {
  tokenizer ??= createByT5Tokenizer();
  return tokenizer;
}

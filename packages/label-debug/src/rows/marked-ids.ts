import type { Tokenizer } from "@x/tokenizer-adapter";
import { findPictureIds } from "./pictures.js";

/** The ids that stand for something other than text. */
interface MarkedIds {
  readonly specials: ReadonlySet<number>;
  readonly pictures: ReadonlySet<number>;
}

// Some tokenizers have thousands of added tokens, and these are asked for in every row.
const known: WeakMap<Tokenizer, MarkedIds> = new WeakMap();

export function markedIds(tokenizer: Tokenizer): MarkedIds {
  let ids = known.get(tokenizer);
  if (!ids) {
    const specials = new Set(tokenizer.addedTokens.filter(({ special }) => special).map(({ id }) => id));
    ids = { specials, pictures: findPictureIds(tokenizer) };
    known.set(tokenizer, ids);
  }
  return ids;
}

import type { Encoding, Tokenizer } from "@x/tokenizer-adapter";

/** Makes the test for whether a text's own tokens include a special one. The unknown token stands for text. */
export function specialTokenFinder(tokenizer: Tokenizer): (encoding: Encoding) => boolean {
  const isSpecial = new Uint8Array(tokenizer.vocabSize);
  for (const { id, special } of tokenizer.addedTokens) isSpecial[id] = Number(special);
  if (tokenizer.specialTokens.unk) isSpecial[tokenizer.specialTokens.unk.id] = 0;
  return ({ ids }: Encoding): boolean => {
    for (let at = 0; at < ids.length; at++) if (isSpecial[ids[at]]) return true;
    return false;
  };
}

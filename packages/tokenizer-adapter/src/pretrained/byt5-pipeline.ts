import { createByT5Tokenizer, DEFAULT_EXTRA_IDS } from "../byt5/create-byt5-tokenizer.js";
import type { Pipeline } from "../engine/pipeline.js";
import { TokenizerError } from "../tokenizer-error.js";
import type { Settings } from "./read-settings.js";

/** A ByT5 folder has settings and no vocabulary. */
export function byT5Pipeline({ values, listedTokens }: Settings): Pipeline {
  // Python saves `extra_ids: 0` once it has listed the extra tokens by name.
  const listed = listedTokens.filter(({ text }) => text.startsWith("<extra_id_")).length;
  const tokenizer = createByT5Tokenizer({ extraIds: listed || Number(values.extra_ids ?? DEFAULT_EXTRA_IDS) });
  function refuse(): never {
    throw new TokenizerError("unsupported-tokenizer", "ByT5's tokens are fixed. Use its <extra_id_N> tokens instead.");
  }
  if (listedTokens.some(({ id, text }) => tokenizer.tokenToId(text) !== id)) refuse();
  const pipeline: Pipeline = {
    ...tokenizer,
    isByteLevel: false,
    unknownToken: "<unk>",
    withAddedTokens: refuse,
    withLayout: refuse,
    withoutKernel: () => pipeline,
    usesKernel: () => false,
    toJson: () => undefined,
    serialize: refuse,
  };
  return pipeline;
}

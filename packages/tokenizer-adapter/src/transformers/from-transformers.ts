import { isRecord } from "@x/contracts";
import { CREATE_OPTIONS, type CreateOptions, createTokenizer } from "../pretrained/create-tokenizer.js";
import type { PretrainedTokenizer } from "../pretrained/pretrained-tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";

/** What is read from a `PreTrainedTokenizer` of `@huggingface/transformers` 4. */
export interface TransformersTokenizer {
  readonly _tokenizerJSON: unknown;
  readonly _tokenizerConfig: unknown;
  readonly padding_side?: string;
  readonly chat_template?: unknown;
}

/** Options of `fromTransformers`. */
export interface BridgeOptions extends CreateOptions {
  /** The model's `config.json`, such as `model.config`. Older models name their class only there. */
  readonly modelConfig?: object;
}

/**
 * Our tokenizer, with offsets, from one that `@huggingface/transformers` has loaded. Nothing is downloaded again.
 *
 * @example
 * const tokenizer = fromTransformers(await AutoTokenizer.from_pretrained("Xenova/all-MiniLM-L6-v2"));
 */
export function fromTransformers(loaded: TransformersTokenizer, options: BridgeOptions = {}): PretrainedTokenizer {
  const { modelConfig, ...others } = check.known(options, { ...CREATE_OPTIONS, modelConfig: true });
  const [json, stated] = [loaded?._tokenizerJSON, loaded?._tokenizerConfig];
  if (!isRecord(json) || !isRecord(stated)) {
    throw new TokenizerError(
      "invalid-option",
      "Give a tokenizer of @huggingface/transformers 4, as `await AutoTokenizer.from_pretrained(name)` returns it.",
    );
  }
  // An app may have changed these two since loading.
  const settings = { ...stated, padding_side: loaded.padding_side, chat_template: loaded.chat_template };
  const files = { "tokenizer.json": json, "tokenizer_config.json": settings, "config.json": modelConfig };
  return createTokenizer(files, others);
}

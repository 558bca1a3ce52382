import type { PoolOption } from "@x/contracts";
import { type OptionNames, option, phrase, quote } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { EncodeOptions, Encoding, Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import {
  buildInput,
  type InputPlan,
  type ModelInput,
  type PaddingOptions,
  planPadding,
  unpaddedLength,
} from "./model-input.js";
import {
  layoutParts,
  planTruncation,
  planWindows,
  type TruncationOptions,
  type WindowOptions,
} from "./plan-windows.js";

/**
 * A text, or a pair of texts. In place of a text, give what `encode` returned for it with `addSpecialTokens: false`,
 * and it is not encoded again.
 */
export type TextOrPair = string | Encoding | readonly [string | Encoding, string | Encoding];

/** Options of `encodeInput`. */
export interface InputOptions
  extends TruncationOptions,
    PaddingOptions,
    PoolOption,
    Pick<EncodeOptions, "offsets" | "offsetUnit" | "wordIds"> {
  /** Encode the spelling of a special token as ordinary text. Default: false. */
  readonly specialTokensAsText?: boolean;
}

/** Options of `encodeWindows`. */
export interface WindowedInputOptions extends InputOptions, WindowOptions {}

/** Options of `encodeBatch`. */
export interface BatchOptions extends WindowedInputOptions {
  /** Keep what overflows as further inputs, as `encodeWindows` does. Default: whether `stride` is given. */
  readonly windows?: boolean;
}

/** The options that say nothing of offsets or words. */
export const LAYOUT_OPTIONS: OptionNames<Omit<InputOptions, "offsets" | "offsetUnit" | "wordIds">> = {
  maxLength: true,
  truncation: true,
  truncationSide: true,
  addSpecialTokens: true,
  specialTokensAsText: true,
  padTo: true,
  padToMultipleOf: true,
  paddingSide: true,
  padId: true,
  padTypeId: true,
  pooled: true,
};
const INPUT_OPTIONS: OptionNames<InputOptions> = { ...LAYOUT_OPTIONS, offsets: true, offsetUnit: true, wordIds: true };
const WINDOW_OPTIONS: OptionNames<WindowedInputOptions> = { ...INPUT_OPTIONS, stride: true };
const BATCH_OPTIONS: OptionNames<BatchOptions> = { ...WINDOW_OPTIONS, windows: true };

/**
 * One text or pair as a model takes it: with its special tokens and masks, and cut and padded if asked.
 *
 * @example
 * encodeInput(bert, ["Who?", "Ann"], { padTo: 8 }).ids; // [CLS] who ? [SEP] ann [SEP] [PAD] [PAD]
 */
export function encodeInput(tokenizer: Tokenizer, input: TextOrPair, options: InputOptions = {}): ModelInput {
  return encodeAll(tokenizer, [input], false, check.known(options, INPUT_OPTIONS))[0];
}

/**
 * One text or pair as inputs of at most `maxLength` tokens that together hold all of it.
 *
 * @example
 * encodeWindows(bert, [question, context], { maxLength: 384, stride: 128, truncation: "onlySecond" });
 */
export function encodeWindows(
  tokenizer: Tokenizer,
  input: TextOrPair,
  options: WindowedInputOptions = {},
): ModelInput[] {
  return encodeAll(tokenizer, [input], true, check.known(options, WINDOW_OPTIONS));
}

/** The inputs for several texts or pairs, in order. `padTo: "longest"` gives them all one length. */
export function encodeBatch(
  tokenizer: Tokenizer,
  inputs: readonly TextOrPair[],
  options: BatchOptions = {},
): ModelInput[] {
  if (!Array.isArray(inputs)) throw new TokenizerError("invalid-text", "encodeBatch takes an array of texts or pairs.");
  check.known(options, BATCH_OPTIONS);
  return encodeAll(tokenizer, inputs, options.windows ?? options.stride !== undefined, options);
}

/** `encodeInput` for one text's tokens, with their word ids if they have them. The options are already checked. */
export function layOutTokens(tokenizer: Tokenizer, tokens: Encoding, options: InputOptions): ModelInput {
  const ranges = planTruncation(tokenizer, [tokens.ids.length], options);
  const plan = { parts: layoutParts(tokenizer, 1, options), encodings: [tokens], ranges, batchIndex: 0 };
  return buildInput(plan, planPadding(tokenizer, unpaddedLength(plan), options), {
    wordIds: Boolean(tokens.wordIds),
    pooled: options.pooled,
  });
}

function encodeAll(
  tokenizer: Tokenizer,
  inputs: readonly TextOrPair[],
  windows: boolean,
  options: WindowedInputOptions,
): ModelInput[] {
  checkTokenizer(tokenizer);
  const plans: InputPlan[] = [];
  let longest = 0;
  inputs.forEach((input, batchIndex) => {
    const encodings = textsOf(input).map((text) => toEncoding(tokenizer, text, options));
    const lengths = encodings.map((encoding) => encoding.ids.length);
    const parts = layoutParts(tokenizer, encodings.length, options);
    const kept = windows ? planWindows(tokenizer, lengths, options) : [planTruncation(tokenizer, lengths, options)];
    for (const ranges of kept) {
      const plan = { parts, encodings, ranges, batchIndex };
      longest = Math.max(longest, unpaddedLength(plan));
      plans.push(plan);
    }
  });
  const padding = planPadding(tokenizer, longest, options);
  return plans.map((plan) => buildInput(plan, padding, options));
}

function textsOf(input: TextOrPair): readonly (string | Encoding)[] {
  if (!Array.isArray(input)) return [input as string | Encoding];
  if (input.length === 2) return input;
  throw new TokenizerError(
    "invalid-text",
    phrase`A pair has 2 texts, not ${input.length}. For a list, use encodeBatch.`,
  );
}

function toEncoding(tokenizer: Tokenizer, text: string | Encoding, options: InputOptions): Encoding {
  const { offsets, offsetUnit, wordIds, specialTokensAsText } = options;
  if (typeof text === "string") {
    return tokenizer.encode(text, { addSpecialTokens: false, offsets, offsetUnit, wordIds, specialTokensAsText });
  }
  if (!ArrayBuffer.isView(text?.ids)) {
    throw new TokenizerError("invalid-text", phrase`Expected a string or what encode returns, but got ${quote(text)}.`);
  }
  const lacking = (offsets && !text.offsets && "offsets") || (wordIds && !text.wordIds && "wordIds");
  if (lacking)
    throw new TokenizerError(
      "invalid-option",
      phrase`${option(lacking)} is asked for, but the text was encoded without.`,
    );
  return typeof text.ids[0] === "bigint" ? { ...text, ids: Int32Array.from(text.ids, Number) } : text;
}

import type { EncodeOptions, Tokenizer } from "../tokenizer.js";

/** Options of `countTokens`. */
export interface CountOptions extends Pick<EncodeOptions, "addSpecialTokens"> {
  /** Count the spelling of a special token as ordinary text. Default: false. */
  readonly specialTokensAsText?: boolean;
}

/**
 * The number of ids that `encode` gives. Half a character, as a cut text may end in, counts as U+FFFD.
 *
 * @example
 * countTokens(gpt2, "Hello world"); // 2
 */
export function countTokens(tokenizer: Tokenizer, text: string, options: CountOptions = {}): number {
  const { addSpecialTokens, specialTokensAsText } = options;
  const whole = typeof text === "string" ? text.toWellFormed() : text;
  return tokenizer.encode(whole, { addSpecialTokens, specialTokensAsText, borrow: true }).ids.length;
}

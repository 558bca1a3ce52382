import type { OptionNames } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { EncodeOptions, Tokenizer } from "../tokenizer.js";
import { check } from "../tokenizer-error.js";

/** Options of `countTokens`. */
export interface CountOptions extends Pick<EncodeOptions, "addSpecialTokens"> {
  /** Count the spelling of a special token as ordinary text. Default: false. */
  readonly specialTokensAsText?: boolean;
}

export const COUNT_OPTIONS: OptionNames<CountOptions> = { addSpecialTokens: true, specialTokensAsText: true };

/**
 * The number of ids that `encode` gives. Half a character, as a cut text may end in, counts as U+FFFD.
 *
 * @example
 * countTokens(gpt2, "Hello world"); // 2
 */
export function countTokens(tokenizer: Tokenizer, text: string, options: CountOptions = {}): number {
  checkTokenizer(tokenizer);
  const { addSpecialTokens, specialTokensAsText } = check.known(options, COUNT_OPTIONS);
  const whole = typeof text === "string" ? text.toWellFormed() : text;
  return tokenizer.encode(whole, { addSpecialTokens, specialTokensAsText, borrow: true }).ids.length;
}

import { withRoom } from "@x/contracts";
import { checkTokenizer } from "../arguments.js";
import type { Tokenizer } from "../tokenizer.js";
import { check, TokenizerError } from "../tokenizer-error.js";
import { COUNT_OPTIONS, type CountOptions } from "./count-tokens.js";

/** The ids of several texts, end to end: the layout of an Arrow list. */
export interface JoinedIds {
  readonly ids: Int32Array;
  /** Text `n` has the ids from `bounds[n]` up to `bounds[n + 1]`. */
  readonly bounds: Int32Array;
}

/** Few texts have more tokens than this for each UTF-16 unit. The buffer grows for those that do. */
const TOKENS_PER_UNIT = 1 / 3;

/**
 * Encodes many texts into one buffer. For a short text, a new array costs as much as encoding it.
 *
 * @example
 * encodeJoined(gpt2, ["Hello world", "Hi"]); // ids: 15496, 995, 17250; bounds: 0, 2, 3
 */
export function encodeJoined(tokenizer: Tokenizer, texts: readonly string[], options: CountOptions = {}): JoinedIds {
  checkTokenizer(tokenizer);
  if (!Array.isArray(texts)) throw new TokenizerError("invalid-text", "encodeJoined takes an array of texts.");
  const encoding = { ...check.known(options, COUNT_OPTIONS), borrow: true };
  const units = texts.reduce((sum, text) => sum + (typeof text === "string" ? text.length : 0), 0);
  let ids: Int32Array = new Int32Array(Math.ceil(TOKENS_PER_UNIT * units));
  const bounds = new Int32Array(texts.length + 1);
  for (let at = 0; at < texts.length; at++) {
    const borrowed = tokenizer.encode(texts[at], encoding).ids;
    bounds[at + 1] = bounds[at] + borrowed.length;
    ids = withRoom(ids, bounds[at + 1]);
    ids.set(borrowed, bounds[at]);
  }
  return { ids: ids.subarray(0, bounds[texts.length]), bounds };
}

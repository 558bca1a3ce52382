// What callers pass by habit from other libraries is taken, or refused with the remedy.
import { type OptionNames, option, phrase, quote } from "@x/contracts";
import type { DecodeOptions, EncodeOptions, Tokenizer, Utf16Span } from "./tokenizer.js";
import { check, TokenizerError, type TokenizerErrorCode } from "./tokenizer-error.js";

const ENCODE_OPTIONS: OptionNames<EncodeOptions> = {
  addSpecialTokens: true,
  offsets: true,
  offsetUnit: true,
  wordIds: true,
  specialTokensAsText: true,
  borrow: true,
};

export const DECODE_OPTIONS: OptionNames<DecodeOptions> = { skipSpecialTokens: true, skipUnknownIds: true };

export function checkTokenizer(tokenizer: Tokenizer): void {
  if (typeof tokenizer?.encode === "function" && tokenizer.layout) return;
  const given = Object(tokenizer);
  let remedy = "Give what loadTokenizer or fetchTokenizer gives.";
  if ("then" in given) remedy = "It is a promise, so await it.";
  if ("_tokenizerJSON" in given) remedy = "It is one of transformers.js, so pass it through fromTransformers.";
  throw new TokenizerError("invalid-option", phrase`The tokenizer is ${quote(tokenizer)}. ${remedy}`);
}

export function checkEncodeOptions(options: EncodeOptions): void {
  const { specialTokensAsText: asText } = check.known(options, ENCODE_OPTIONS);
  if (!asText || asText === true || (Array.isArray(asText) && areInOrder(asText))) return;
  check.fail("specialTokensAsText", asText, "true, false or a list of spans { start, end } in the order of the text");
}

/** A search would pass over a span that is out of order, and its text would become a special token. */
function areInOrder(spans: readonly Utf16Span[]): boolean {
  for (let at = 0; at < spans.length; at++) {
    const span = spans[at];
    if (!(span?.start <= span?.end && span.end >= 0)) return false;
    if (at > 0 && (span.start < spans[at - 1].start || span.end < spans[at - 1].end)) return false;
  }
  return true;
}

/** `name` is what the list holds, such as "ids". */
export function checkList(name: string, list: ArrayLike<unknown>, code: TokenizerErrorCode = "invalid-option"): void {
  if (typeof list === "object" && typeof list?.length === "number") return;
  const remedy = "dims" in Object(list) ? "It is a tensor, so give one row of its tolist()." : "Give a list.";
  throw new TokenizerError(code, phrase`The ${name} are ${quote(list)}. ${remedy}`);
}

/** A bigint becomes a number. Anything else stays as it is, for the caller to refuse. */
export function toNumber(id: number | bigint): number {
  return typeof id === "bigint" ? Number(id) : id;
}

/** Throws for an id that has no token, unless the options pass over it. */
export function refuseUnknownId(id: unknown, vocabSize: number, { skipUnknownIds }: DecodeOptions): void {
  const isId = Number.isInteger(id) && (id as number) >= 0;
  if (isId && skipUnknownIds) return;
  let remedy = phrase``;
  if (isId) remedy = phrase` To pass over the ids that pad a model's vocabulary, use ${option("skipUnknownIds")}.`;
  if (id === -100) remedy = phrase` It marks a label that is not trained, so leave those out.`;
  if (typeof id === "object" && id !== null) remedy = phrase` Decode a batch row by row.`;
  const message = phrase`The id ${quote(id)} is not in this vocabulary, whose ids are 0 to ${vocabSize - 1}.${remedy}`;
  throw new TokenizerError("unknown-id", message);
}

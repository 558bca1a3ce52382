import { option, phrase, quote } from "@x/contracts";
import { CodeTokenizerError, check } from "./code-error.js";

/** Which extra tokens stand for runs of spaces. */
export interface WhitespaceOptions {
  /** The N of the `<|extratoken_N|>` that stands for two spaces. Longer runs take the next ones. Default: 10. */
  readonly startExtraId?: number;
  /** The longest run that one token stands for. Default: 10. */
  readonly maxLen?: number;
}

export const EXTRA_TOKENS = 143;

export function extraToken(number: number): string {
  return `<|extratoken_${number}|>`;
}

/** The run of spaces that each whitespace token stands for, shortest first. */
export function runsByToken({ startExtraId = 10, maxLen = 10 }: WhitespaceOptions): Map<string, string> {
  check.count("startExtraId", startExtraId, 1, EXTRA_TOKENS);
  check.count("maxLen", maxLen, 1, EXTRA_TOKENS + 1);
  const last = startExtraId + maxLen - 2;
  if (last > EXTRA_TOKENS) {
    throw new CodeTokenizerError(
      "invalid-option",
      phrase`With ${option("startExtraId", startExtraId)}, a run of ${maxLen} spaces would be ${extraToken(last)}, but there are only ${EXTRA_TOKENS} extra tokens. Lower it, or the longest run, by ${last - EXTRA_TOKENS}.`,
    );
  }
  return new Map(Array.from({ length: maxLen - 1 }, (_, at) => [extraToken(startExtraId + at), " ".repeat(at + 2)]));
}

/**
 * Spells runs of spaces as extra tokens. `createCodeTokenizer` does not need this step.
 *
 * @example
 * encodeWhitespaces("a\n  b\n   c"); // "a\n<|extratoken_10|>b\n<|extratoken_11|>c"
 */
export function encodeWhitespaces(text: string, options: WhitespaceOptions = {}): string {
  const tokens = [...runsByToken(options).keys()];
  if (tokens.length === 0) return checkText(text);
  return checkText(text).replace(new RegExp(` {2,${tokens.length + 1}}`, "g"), (run) => tokens[run.length - 2]);
}

/** The reverse of `encodeWhitespaces`, for a text that did not spell such a token itself. Nothing else is changed. */
export function decodeWhitespaces(text: string, options: WhitespaceOptions = {}): string {
  const runs = runsByToken(options);
  return checkText(text).replace(/<\|extratoken_\d{1,3}\|>/g, (token) => runs.get(token) ?? token);
}

function checkText(text: string): string {
  if (typeof text === "string") return text;
  throw new CodeTokenizerError("invalid-text", phrase`The text must be a string, but it is ${quote(text)}.`);
}

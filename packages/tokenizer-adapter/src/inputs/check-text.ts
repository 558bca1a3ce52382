import { phrase } from "@x/contracts";
import { TokenizerError } from "../tokenizer-error.js";

/** Encoding takes some tens of bytes for each character, so this keeps one text to a few gigabytes at worst. */
const MAX_TEXT_UNITS = 2 ** 26;

export function checkText(text: string): void {
  if (typeof text !== "string")
    throw new TokenizerError("invalid-text", phrase`The text must be a string, not ${typeof text}.`);
  if (text.length > MAX_TEXT_UNITS) {
    throw new TokenizerError(
      "limit-exceeded",
      phrase`The text has ${text.length} characters, over the limit of ${MAX_TEXT_UNITS}. Split it.`,
    );
  }
  if (text.isWellFormed()) return;
  throw new TokenizerError(
    "invalid-text",
    phrase`The text has half a character (a lone surrogate) at index ${text.search(/\p{Cs}/u)}. Repair it with toWellFormed().`,
  );
}

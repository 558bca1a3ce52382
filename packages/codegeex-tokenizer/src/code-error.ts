import { BaseError } from "@x/contracts";

/** The stable codes of `CodeTokenizerError`. */
export type CodeTokenizerErrorCode = "invalid-option" | "invalid-text" | "not-gpt2" | "unknown-id";

/** The errors of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class CodeTokenizerError extends BaseError<CodeTokenizerErrorCode> {
  override readonly name = "CodeTokenizerError";
}

export function checkCount(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const message = `${name} is ${value}. It must be a whole number from ${least} to ${most}.`;
  throw new CodeTokenizerError("invalid-option", message);
}

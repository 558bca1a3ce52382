import { BaseError, type OptionChecks, optionChecks } from "@x/contracts";

/** The stable codes of `CodeTokenizerError`. */
export type CodeTokenizerErrorCode = "invalid-option" | "invalid-text" | "not-gpt2" | "unknown-id" | "no-eos";

/** The errors of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class CodeTokenizerError extends BaseError<CodeTokenizerErrorCode> {
  override readonly name = "CodeTokenizerError";
}

export const check: OptionChecks = optionChecks(CodeTokenizerError);

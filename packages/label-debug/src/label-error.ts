import { BaseError, type OptionChecks, optionChecks } from "@x/contracts";

/** The stable codes of `LabelError`. */
export type LabelErrorCode = "not-tokenized" | "invalid-row" | "length-mismatch" | "invalid-option";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class LabelError extends BaseError<LabelErrorCode> {
  override readonly name = "LabelError";
}

export const checkOption: OptionChecks = optionChecks(LabelError);

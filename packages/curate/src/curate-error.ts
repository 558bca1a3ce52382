import { BaseError, type OptionChecks, optionChecks } from "@x/contracts";

/** What this package throws. Test `code`, not `instanceof`: an app may hold two copies of the package. */
export class CurateError extends BaseError<"invalid-option"> {
  override readonly name = "CurateError";
}

export const check: OptionChecks = optionChecks(CurateError);

import { BaseError, type OptionChecks, optionChecks } from "@x/contracts";

/** What this package throws. Test `code`, not `instanceof`: an app may hold two copies of the package. */
export class LogError extends BaseError<"invalid-option" | "unknown-format"> {
  override readonly name = "LogError";
}

export const check: OptionChecks = optionChecks(LogError);

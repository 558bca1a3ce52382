import { BaseError } from "@x/contracts";

/** The stable codes of `RegexError`. */
export type RegexErrorCode =
  | "invalid-pattern"
  | "unsupported-pattern"
  | "invalid-example"
  | "invalid-option"
  | "contradictory-examples"
  | "no-extractor"
  | "limit-exceeded"
  | "unknown-id";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class RegexError extends BaseError<RegexErrorCode> {
  override readonly name = "RegexError";
}

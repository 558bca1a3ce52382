/** The stable codes of `RegexError`. */
export type RegexErrorCode =
  | "invalid-pattern"
  | "unsupported-pattern"
  | "invalid-example"
  | "invalid-option"
  | "contradictory-examples"
  | "limit-exceeded"
  | "unknown-id";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class RegexError extends Error {
  override readonly name = "RegexError";
  readonly code: RegexErrorCode;

  constructor(code: RegexErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

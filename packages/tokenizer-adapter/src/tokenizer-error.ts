import { BaseError } from "@x/contracts";

/** The stable codes of `TokenizerError`. */
export type TokenizerErrorCode =
  | "invalid-tokenizer"
  | "unsupported-tokenizer"
  | "invalid-text"
  | "invalid-option"
  | "unknown-id"
  | "unknown-token"
  | "limit-exceeded"
  | "window-too-small"
  | "tokenizer-not-found"
  | "file-access"
  | "hub-access-denied"
  | "hub-unreachable";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class TokenizerError extends BaseError<TokenizerErrorCode> {
  override readonly name = "TokenizerError";
}

import { BaseError, type Notice, type OptionChecks, optionChecks } from "@x/contracts";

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
  /** The HTTP status, where a server's answer is the cause. */
  declare readonly status?: number;
  /** What was asked for, where a request is the cause. */
  declare readonly url?: string;
}

/** Something that looked wrong while a tokenizer was found, read or changed. */
export type TokenizerNotice = Notice<
  "assumed-setting" | "ignored-setting" | "missing-token" | "python-differs" | "cached-copy" | "missing-file"
>;

export const check: OptionChecks = optionChecks(TokenizerError);

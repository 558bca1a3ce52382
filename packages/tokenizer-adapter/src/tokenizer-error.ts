import {
  BaseError,
  isProblem,
  type Notice,
  type OptionChecks,
  optionChecks,
  type Phrase,
  type ProblemOptions,
  phrase,
} from "@x/contracts";

/** The stable codes of `TokenizerError`. */
export type TokenizerErrorCode =
  | "invalid-tokenizer"
  | "unsupported-tokenizer"
  | "invalid-text"
  | "invalid-labels"
  | "invalid-option"
  | "unknown-id"
  | "unknown-token"
  | "limit-exceeded"
  | "window-too-small"
  | "tokenizer-not-found"
  | "dataset-not-found"
  | "file-access"
  | "hub-access-denied"
  | "hub-unreachable";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class TokenizerError extends BaseError<TokenizerErrorCode> {
  override readonly name = "TokenizerError";
  /** The HTTP status, where a server's answer is the cause. */
  readonly status?: number;
  /** What was asked for, where a request is the cause. */
  readonly url?: string;

  constructor(
    code: TokenizerErrorCode,
    message: string | Phrase,
    options?: ProblemOptions & { readonly status?: number; readonly url?: string },
  ) {
    super(code, message, options);
    this.status = options?.status;
    this.url = options?.url;
  }
}

/** Something that looked wrong while a tokenizer was found, read or changed. */
export type TokenizerNotice = Notice<
  "assumed-setting" | "ignored-setting" | "missing-token" | "python-differs" | "cached-copy" | "missing-file"
>;

export const check: OptionChecks = optionChecks(TokenizerError);

/** Runs `work`, and puts the name of the source before any error of ours. */
export async function naming<Result>(source: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (cause) {
    if (!isProblem<TokenizerErrorCode>(cause)) throw cause;
    const { status, url } = cause as TokenizerError;
    throw new TokenizerError(cause.code, phrase`${source}: ${cause.phrase}`, { cause, status, url });
  }
}

/** The stable codes of `ChatError`. */
export type ChatErrorCode =
  | "invalid-json"
  | "invalid-option"
  | "invalid-row"
  | "unknown-format"
  | "ambiguous-format"
  | "unknown-role"
  | "unsupported-content"
  | "limit-exceeded"
  | "no-template"
  | "template-syntax"
  | "template-failed"
  | "template-raised"
  | "content-dropped"
  | "inexact-labels"
  | "nothing-to-train";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class ChatError extends Error {
  override readonly name = "ChatError";
  readonly code: ChatErrorCode;

  constructor(code: ChatErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

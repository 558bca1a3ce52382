import { BaseError } from "@x/contracts";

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
export class ChatError extends BaseError<ChatErrorCode> {
  override readonly name = "ChatError";
}

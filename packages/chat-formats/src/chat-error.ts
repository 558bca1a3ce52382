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
  | "nothing-to-train"
  | "unfit-row";

/** A stretch of a template's source. Lines and columns count from 1, and the end is the place just after it. */
export interface TemplateRange {
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class ChatError extends BaseError<ChatErrorCode> {
  override readonly name = "ChatError";
  /** Where the template is invalid, fails or raises. */
  declare readonly templateRange?: TemplateRange;
}

import { BaseError } from "@x/contracts";

/** The stable codes of `QaError`. */
export type QaErrorCode =
  | "invalid-example"
  | "empty-context"
  | "answer-not-found"
  | "question-too-long"
  | "missing-special-token"
  | "invalid-logits"
  | "invalid-prediction"
  | "missing-prediction"
  | "duplicate-id"
  | "invalid-option"
  | "missing-peer"
  | "invalid-model";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class QaError extends BaseError<QaErrorCode> {
  override readonly name = "QaError";
}

const LONGEST_QUOTE = 60;

/** A value as a message shows it: short, and with control characters spelled out. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  if (typeof value !== "string") return String(value);
  const short = value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value;
  return JSON.stringify(short).replace(/\p{Cc}/gu, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

/** Does `work`, and puts the example's id in front of what it finds wrong. */
export function namingExample<Result>(id: string | number | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (id === undefined || !(error instanceof QaError)) throw error;
    throw new QaError(error.code, `Example ${quote(id)}: ${error.message}`, { cause: error.cause });
  }
}

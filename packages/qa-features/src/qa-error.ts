import { BaseError, isProblem, type OptionChecks, optionChecks, phrase, quote } from "@x/contracts";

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

export const check: OptionChecks = optionChecks(QaError);

/** Does `work`, and puts the example's id in front of what it finds wrong. */
export function namingExample<Result>(id: string | number | undefined, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (id === undefined || !isProblem<QaErrorCode>(error) || error.name !== "QaError") throw error;
    throw new QaError(error.code, phrase`Example ${quote(id)}: ${error.phrase}`, { cause: error.cause });
  }
}

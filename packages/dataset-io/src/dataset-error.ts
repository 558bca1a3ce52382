import { BaseError } from "@x/contracts";

/** The stable codes of `DatasetError`. */
export type DatasetErrorCode =
  | "file-not-found"
  | "read-failed"
  | "write-failed"
  | "invalid-file"
  | "invalid-encoding"
  | "invalid-row"
  | "invalid-option"
  | "unsupported-format"
  | "limit-exceeded";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class DatasetError extends BaseError<DatasetErrorCode> {
  override readonly name = "DatasetError";
}

/** An error's message, less the code and the call that Node puts around a system error's reason. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

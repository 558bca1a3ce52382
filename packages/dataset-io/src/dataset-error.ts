import {
  BaseError,
  describePlace,
  type OptionChecks,
  optionChecks,
  type Phrase,
  type Place,
  phrase,
  toPhrase,
} from "@x/contracts";

/** The stable codes of `DatasetError`. */
export type DatasetErrorCode =
  | "file-not-found"
  | "read-failed"
  | "write-failed"
  | "invalid-file"
  | "invalid-encoding"
  | "invalid-row"
  | "invalid-picture"
  | "invalid-option"
  | "unsupported-format"
  | "limit-exceeded";

/** Every error of this package. Test `code`, not `instanceof`: an app may hold two versions of the package. */
export class DatasetError extends BaseError<DatasetErrorCode> {
  override readonly name = "DatasetError";
}

export const check: OptionChecks = optionChecks(DatasetError);

/** An error whose message starts with its place. */
export function errorAt(place: Place, code: DatasetErrorCode, reason: string | Phrase, cause?: unknown): DatasetError {
  return new DatasetError(code, phrase`${describePlace(place)}: ${toPhrase(reason)}`, { place, cause });
}

/** An error's message, less the code and the call that Node puts around a system error's reason. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
}

/** Why the system could not give a file or a folder. */
export function unreadable(path: string, cause: unknown): DatasetError {
  const { code, path: file = path } = cause as { code?: string; path?: string };
  return errorAt({ file }, code === "ENOENT" ? "file-not-found" : "read-failed", reasonOf(cause), cause);
}

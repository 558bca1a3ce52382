import { printNote, terminalSafe } from "./terminal.js";

/** An error that is the input's or the user's fault, and so is shown without a stack trace. */
export interface ExpectedError extends Error {
  readonly code: string;
}

export function expectedError(code: string, message: string): ExpectedError {
  return Object.assign(new Error(message), { code });
}

/** Wrong flags: exit status 2. A package's own `invalid-option` error is taken the same way. */
export function usageError(message: string): ExpectedError {
  return expectedError("invalid-option", message);
}

/** Bad data: exit status 1, or a bad row if a job throws it. */
export function dataError(message: string): ExpectedError {
  return expectedError("invalid-data", message);
}

/** Our packages' codes are kebab-case; Node's are upper-case. */
export function isExpected(error: unknown): error is ExpectedError {
  return (
    error instanceof Error && "code" in error && typeof error.code === "string" && /^[a-z][a-z\d-]*$/.test(error.code)
  );
}

function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && (("code" in error && error.code === "EPIPE") || isClosedPipe(error.cause));
}

/** Reports an error and ends the process. */
export function exitOnError(error: unknown): void {
  if (isClosedPipe(error)) process.exit();
  if (isExpected(error) || (error instanceof Error && "syscall" in error)) printNote(error.message);
  else {
    printNote("tokenprep failed through a fault of its own. Please report this:");
    process.stderr.write(`${describeFault(error).split("\n").map(terminalSafe).join("\n")}\n`);
  }
  const status = isExpected(error) && error.code === "invalid-option" ? 2 : 1;
  // Writes to a pipe may still be queued, and exiting would lose them.
  process.stderr.write("", () => process.exit(status));
}

function describeFault(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause === undefined ? String(error.stack) : `${error.message}\n${describeFault(error.cause)}`;
}

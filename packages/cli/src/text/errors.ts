// Errors as the terminal shows them.
import { isProblem } from "@x/contracts";
import { terminalSafe } from "@x/pipeline";
import { printNote } from "./terminal.js";

/** Reports an error and ends the process. */
export function exitOnError(error: unknown): void {
  if (isClosedPipe(error)) process.exit();
  if (isProblem(error)) printNote(error.message);
  else if (error instanceof Error && "syscall" in error) printNote(error.message);
  else {
    printNote("tokenprep failed through a fault of its own. Please report this:");
    process.stderr.write(`${describeFault(error).split("\n").map(terminalSafe).join("\n")}\n`);
  }
  const status = isProblem(error, "invalid-option") ? 2 : 1;
  // Writes to a pipe may still be queued, and exiting would lose them.
  process.stderr.write("", () => process.exit(status));
}

function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && (("code" in error && error.code === "EPIPE") || isClosedPipe(error.cause));
}

function describeFault(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return error.cause === undefined ? String(error.stack) : `${error.message}\n${describeFault(error.cause)}`;
}

// Errors as the terminal shows them. Libraries name options, and here those become flags.
import { BaseError, isProblem, type OptionMention, spell } from "@x/contracts";
import { printNote, terminalSafe } from "./terminal.js";

/** Wrong flags: exit status 2, as for a package's own `invalid-option`. */
export function usageError(message: string): Error {
  return new BaseError("invalid-option", message);
}

/** Bad data: exit status 1. */
export function dataError(message: string): Error {
  return new BaseError("invalid-data", message);
}

/**
 * An option as it is typed in a shell.
 *
 * @example
 * spellFlag({ option: "maxLength", value: 512 });          // --max-length 512
 * spellFlag({ option: "pad", value: false });              // --no-pad
 * spellFlag({ option: "role", value: { "a b": "user" } }); // --role 'a b=user'
 */
export function spellFlag({ option, value }: OptionMention): string {
  const name = option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
  if (value === undefined || typeof value === "boolean") return value === false ? `--no-${name}` : `--${name}`;
  const values = typeof value === "object" ? Object.entries(value).map((pair) => pair.join("=")) : [String(value)];
  return values.map((text) => `--${name} ${shellWord(text)}`).join(" ");
}

/** A suggested flag may hold a row's text, and be pasted into a shell. */
function shellWord(text: string): string {
  return /^[\p{L}\p{N}_=./:,@%+-]+$/u.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Reports an error and ends the process. */
export function exitOnError(error: unknown): void {
  if (isClosedPipe(error)) process.exit();
  if (isProblem(error)) printNote(spell(error.phrase, spellFlag));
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

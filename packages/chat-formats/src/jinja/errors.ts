// A fault is thrown where it is found, with its bare reason. The statement that was running adds its range, and
// `explain` turns both into the error that callers see.
import { isProblem, phrase, toPhrase } from "@x/contracts";
import { ChatError, type TemplateRange } from "../chat-error.js";

/** A stretch of the source, in UTF-16 units. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

const MAX_TEXT_LENGTH = 2 ** 26;
const MAX_ITEMS = 10_000_000;

export function fail(reason: string): never {
  throw new ChatError("template-failed", reason);
}

export function exceed(reason: string): never {
  throw new ChatError("limit-exceeded", reason);
}

export function syntaxError(reason: string, range: Range): unknown {
  return locate(new ChatError("template-syntax", reason), range);
}

export function checkLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) exceed(`it makes more than ${MAX_TEXT_LENGTH} characters`);
}

export function checkItemCount(count: number): void {
  if (count > MAX_ITEMS) exceed(`it makes a list of more than ${MAX_ITEMS} items`);
}

/** Gives a fault its range, unless a statement further in has. */
export function locate(thrown: unknown, range: Range): unknown {
  // JavaScript's own limits on the stack and on strings back up ours.
  const fault = thrown instanceof RangeError ? new ChatError("limit-exceeded", thrown.message) : thrown;
  return isProblem(fault) && !("range" in fault) ? Object.assign(fault, { range }) : fault;
}

const VERBS: Readonly<Record<string, string>> = {
  "template-raised": "refuses the conversation",
  "template-syntax": "is invalid",
};

export function explain(thrown: unknown, source: string): unknown {
  const fault = locate(thrown, { start: 0, end: source.length });
  if (!isProblem(fault)) return fault;
  const { code, message, range } = fault as ChatError & { range: Range };
  const [line, column] = lineAndColumn(source, range.start);
  const [endLine, endColumn] = lineAndColumn(source, range.end);
  // The place is the cause, so it belongs to the gist. The reason may quote a row.
  const where = toPhrase(`${VERBS[code] ?? "fails"} at line ${line}, column ${column}`);
  const templateRange: TemplateRange = { line, column, endLine, endColumn };
  return Object.assign(new ChatError(code, phrase`the template ${where}: ${message}`), { templateRange });
}

function lineAndColumn(source: string, offset: number): [number, number] {
  const lines = source.slice(0, offset).split("\n");
  return [lines.length, lines[lines.length - 1].length + 1];
}

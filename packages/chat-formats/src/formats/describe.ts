// How errors and notices speak of a row.
import { isJsonArray, isJsonObject, type JsonValue, type Phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { stringifyJson } from "../json/json.js";

const MAX_QUOTED_LENGTH = 40;
const MAX_LISTED_NAMES = 12;

/** A value as an error or a warning names it: short, and on one line. */
export function describe(value: JsonValue | undefined): string {
  if (value === undefined) return "missing";
  if (isJsonArray(value)) return "a list";
  if (isJsonObject(value)) return "an object";
  const isLong = typeof value === "string" && value.length > MAX_QUOTED_LENGTH;
  return stringifyJson(isLong ? `${value.slice(0, MAX_QUOTED_LENGTH)}…` : value);
}

export function describeNames(names: readonly string[]): string {
  const listed = names.slice(0, MAX_LISTED_NAMES).map(describe).join(", ");
  return names.length > MAX_LISTED_NAMES ? `${listed}, …` : listed || "none";
}

/** The row is broken. */
export function invalidRow(message: string | Phrase): ChatError {
  return new ChatError("invalid-row", message);
}

/** The row is as its tool wrote it, but must not be trained. A run drops it, and goes on. */
export function unfitRow(message: string | Phrase): ChatError {
  return new ChatError("unfit-row", message);
}

/** The row may be sound, but it holds something that a conversation or a format cannot. */
export function unsupported(message: string | Phrase): ChatError {
  return new ChatError("unsupported-content", message);
}

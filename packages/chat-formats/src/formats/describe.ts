import { isJsonArray, isJsonObject, type JsonValue } from "@x/contracts";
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

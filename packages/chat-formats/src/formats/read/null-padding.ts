import {
  isJsonArray,
  isJsonObject,
  type JsonObject,
  type JsonValue,
  jsonEntries,
  jsonField,
  jsonObject,
  MAX_JSON_DEPTH,
} from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import { isRecord } from "./fields.js";

/**
 * Arrow gives every object in a column the keys of all the others, as nulls, and they survive an export to JSON.
 * Null is never a valid schema for a parameter, so one such parameter shows that a row's nulls are padding.
 */
export function hasNullPadding(tool: JsonObject): boolean {
  const parameters = jsonField(tool, "parameters");
  const properties = isJsonObject(parameters) ? jsonField(parameters, "properties") : undefined;
  return isJsonObject(properties) && jsonEntries(properties).some(([, schema]) => schema === null);
}

/** Leaves out the null keys inside a row's columns. JSON held as text is not touched: its nulls are its own. */
export function withoutNestedNulls(value: JsonValue, depth = 0): JsonValue {
  if (depth > MAX_JSON_DEPTH) {
    throw new ChatError("limit-exceeded", `the row is nested more than ${MAX_JSON_DEPTH} levels deep`);
  }
  if (isJsonArray(value)) return value.map((item) => withoutNestedNulls(item, depth + 1));
  if (!isRecord(value)) return value;
  const entries = jsonEntries(value).filter(([, field]) => field !== null || depth === 0);
  return jsonObject(entries.map(([key, field]) => [key, withoutNestedNulls(field, depth + 1)]));
}

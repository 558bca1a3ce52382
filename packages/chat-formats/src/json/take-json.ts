// An app's values as JSON. A `Date` or a `Set` has no keys of its own, so a template would print it as `{}`.
import { isWholeFloat, type JsonValue, jsonObject, MAX_JSON_DEPTH } from "@x/contracts";
import { ChatError } from "../chat-error.js";

/**
 * Gives the same value if it is JSON already, and else a copy in which each `toJSON` has been called. Refuses what JSON
 * cannot hold. `what` names the value in that error.
 */
export function takeJson(value: unknown, what: string, depth = 0): JsonValue {
  if (isJson(value, depth)) return value;
  if (typeof value !== "object" || value === null) throw notJson(`a ${typeof value}`, what);
  if (depth >= MAX_JSON_DEPTH) {
    throw new ChatError("limit-exceeded", `JSON is nested more than ${MAX_JSON_DEPTH} levels deep in ${what}`);
  }
  const take = (item: unknown): JsonValue => takeJson(item ?? null, what, depth + 1);
  if (Array.isArray(value)) return value.map(take);
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (kind === "Date" && Number.isNaN(Number(value))) throw notJson("an invalid Date", what);
  if ("toJSON" in value && typeof value.toJSON === "function" && !ArrayBuffer.isView(value))
    return take(value.toJSON());
  if (kind !== "Object" && kind !== "Map") throw notJson(`a value of the type ${kind}`, what);
  const entries: [string, JsonValue][] = [];
  for (const [key, field] of kind === "Map" ? (value as Map<unknown, unknown>) : Object.entries(value)) {
    if (typeof key !== "string" && typeof key !== "number") throw notJson("a Map whose keys are not text", what);
    if (field !== undefined) entries.push([String(key), take(field)]);
  }
  return jsonObject(entries);
}

/** Every call and tool of a run is asked, so this builds nothing. */
function isJson(value: unknown, depth: number): value is JsonValue {
  if (typeof value !== "object") return typeof value !== "function" && typeof value !== "symbol";
  if (value === null) return true;
  if (depth >= MAX_JSON_DEPTH) return isWholeFloat(value);
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length; at++) if (!isJson(value[at], depth + 1)) return false;
    return true;
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Object.prototype) {
    for (const key in value) if (!isJson((value as Record<string, unknown>)[key], depth + 1)) return false;
    return true;
  }
  if (prototype !== Map.prototype) return isWholeFloat(value);
  for (const [key, field] of value as Map<unknown, unknown>) {
    if (typeof key !== "string" || field === undefined || !isJson(field, depth + 1)) return false;
  }
  return true;
}

function notJson(found: string, what: string): ChatError {
  return new ChatError("invalid-row", `JSON cannot hold ${found}, in ${what}. Give text, a list or a plain object`);
}

// A log has no schema that holds across versions, so each value is looked up by its path and may be missing.
import { isJsonArray, isJsonObject, type JsonValue, jsonField, parseExactJson } from "@x/contracts";

export type Value = JsonValue | undefined;

export function valueAt(value: Value, ...path: string[]): Value {
  let found = value;
  for (const key of path) found = isJsonObject(found) ? jsonField(found, key) : undefined;
  return found;
}

export function textAt(value: Value, ...path: string[]): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function listAt(value: Value, ...path: string[]): readonly JsonValue[] {
  const found = valueAt(value, ...path);
  return isJsonArray(found) ? found : [];
}

/** Nothing, if the text is not JSON. */
export function tryJson(text: string): Value {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** A list or an object, which a log may hold as JSON text. */
export function embedded(value: Value): Value {
  return typeof value === "string" ? tryJson(value) : value;
}

export function words(list: string): ReadonlySet<string> {
  return new Set(list.trim().split(/\s+/));
}

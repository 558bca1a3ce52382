import type { ErrorClass } from "../problems.js";

/**
 * A float with a whole value, such as `100.0`, which a JavaScript number would print as `100`. It is a boxed `Number`,
 * which every copy of a package knows, and which survives `structuredClone`. A clone has no `value`: use `valueOf`.
 */
export class WholeFloat extends Number {
  readonly value: number;

  constructor(value: number) {
    super(value);
    this.value = value;
  }

  toJSON(): number {
    return this.valueOf();
  }
}

export function isWholeFloat(value: unknown): value is WholeFloat {
  return value instanceof Number;
}

/** A plain object, or a `Map` where JavaScript would reorder the keys (`"2024"` before `"2023"`). */
export type JsonObject = { readonly [key: string]: JsonValue | undefined } | ReadonlyMap<string, JsonValue>;

/**
 * JSON as Python holds it. A safe integer or a `bigint` is an int; any other number, or a `WholeFloat`, is a float.
 * What `JSON.parse` returns is a `JsonValue` too.
 */
export type JsonValue = null | boolean | number | bigint | WholeFloat | string | readonly JsonValue[] | JsonObject;

/** The deepest nesting of arrays and objects that is read or written. Real rows stay under 30. */
export const MAX_JSON_DEPTH = 200;

/** The error that bad JSON throws, so that each package throws its own. */
export type JsonErrorClass = ErrorClass<"invalid-json" | "limit-exceeded">;

/** Any object but a list, for a value whose type is not known yet. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isJsonArray(value: JsonValue | undefined): value is readonly JsonValue[] {
  return Array.isArray(value);
}

export function isJsonObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isWholeFloat(value);
}

function isMap(object: JsonObject): object is ReadonlyMap<string, JsonValue> {
  return object instanceof Map;
}

/** The value of an own key, so `constructor` finds nothing. */
export function jsonField(object: JsonObject, key: string): JsonValue | undefined {
  if (isMap(object)) return object.get(key);
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** An object's keys and values in order, without those that are `undefined`. */
export function jsonEntries(object: JsonObject): [string, JsonValue][] {
  if (isMap(object)) return [...object];
  const entries: [string, JsonValue][] = [];
  for (const key of Object.keys(object)) {
    const value = object[key];
    if (value !== undefined) entries.push([key, value]);
  }
  return entries;
}

/** Whether JavaScript may move this key to the front of an object. */
export function isIndexKey(key: string): boolean {
  return key.charCodeAt(0) <= 57 && /^(?:0|[1-9]\d{0,9})$/.test(key);
}

/** Builds an object that keeps the entries' order. A repeated key keeps its first place and its last value. */
export function jsonObject(entries: readonly (readonly [string, JsonValue])[]): JsonObject {
  // Unlike assignment, fromEntries keeps "__proto__" as an ordinary key.
  return entries.some(([key]) => isIndexKey(key)) ? new Map(entries) : Object.fromEntries(entries);
}

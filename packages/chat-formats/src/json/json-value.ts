/** A float with a whole value, such as `100.0`, which a JavaScript number would print as `100`. */
export class WholeFloat {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  toJSON(): number {
    return this.value;
  }
}

/** A plain object, or a `Map` where JavaScript would reorder the keys (`"2024"` before `"2023"`). */
export type JsonObject = { readonly [key: string]: JsonValue | undefined } | ReadonlyMap<string, JsonValue>;

/**
 * JSON as Python holds it. A safe integer or a `bigint` is an int; any other number, or a `WholeFloat`, is a float.
 * What `JSON.parse` returns is a `JsonValue` too.
 */
export type JsonValue = null | boolean | number | bigint | WholeFloat | string | readonly JsonValue[] | JsonObject;

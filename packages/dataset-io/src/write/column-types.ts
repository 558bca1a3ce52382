/** The types whose lists may be given as typed arrays. */
export type NumberType = "int8" | "int32" | "int64" | "float32" | "float64";

/**
 * A column's type. Any value may be null.
 *
 * - `json` is any value, kept as JSON text in Parquet and Arrow.
 * - `pairs` is a list of `[start, end]` or null. It may be given as a flat typed array, where a start of -1 means null.
 * - `picture` is a path, a URL or a `Uint8Array`. A table has `{ bytes, path }`, as Python `datasets` stores pictures;
 *   JSON has the path, or a `data:` URL.
 */
export type ColumnType =
  | NumberType
  | "bool"
  | "string"
  | "json"
  | "pairs"
  | "picture"
  | { readonly list: ColumnType }
  | { readonly struct: ColumnTypes };

/** The type of each column that rows may have. */
export type ColumnTypes = { readonly [name: string]: ColumnType };

/** The nested form of a `pairs` value: `[0, 3, -1, -1]` is `[[0, 3], null]`. */
export function nestedPairs(value: unknown): unknown {
  if (!ArrayBuffer.isView(value)) return value;
  const flat = value as Int32Array;
  return Array.from({ length: flat.length / 2 }, (_, at) =>
    (flat[2 * at] | 0) === -1 ? null : [flat[2 * at], flat[2 * at + 1]],
  );
}

/** A `pairs` value that is flat, as 32-bit integers. Nothing if it is nested, or holds what those cannot. */
export function flatPairs(value: unknown): Int32Array | undefined {
  if (!(value instanceof Int32Array || value instanceof Uint32Array) || value.length % 2 !== 0) return undefined;
  if (value instanceof Int32Array) return value;
  const flat = new Int32Array(value.buffer, value.byteOffset, value.length);
  for (let at = 0; at < flat.length; at += 2) if ((flat[at] | flat[at + 1]) < 0 && flat[at] !== -1) return undefined;
  return flat;
}

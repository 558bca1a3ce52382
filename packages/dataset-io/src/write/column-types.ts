import { DatasetError } from "../dataset-error.js";

/** The types whose lists may be given as typed arrays. */
export type NumberType = "int8" | "int32" | "int64" | "float32" | "float64";

/**
 * A column's type. Any value may be null. `json` is any value, kept as JSON text in Parquet and Arrow. `pairs` is a
 * list of `[start, end]` or null, which may be given as a flat typed array in which a start of -1 means null.
 */
export type ColumnType =
  NumberType | "bool" | "string" | "json" | "pairs" | { readonly list: ColumnType } | { readonly struct: ColumnTypes };

/** The type of each column that rows may have. */
export type ColumnTypes = { readonly [name: string]: ColumnType };

export function typeOfColumn(types: ColumnTypes, name: string): ColumnType {
  if (Object.hasOwn(types, name)) return types[name];
  throw new DatasetError("invalid-row", `the column "${name}" has no declared type`);
}

/** The nested form of a `pairs` value. */
export function nestedPairs(value: unknown): unknown {
  if (!ArrayBuffer.isView(value)) return value;
  const flat = value as Int32Array;
  return Array.from({ length: flat.length / 2 }, (_, at) =>
    (flat[2 * at] | 0) === -1 ? null : [flat[2 * at], flat[2 * at + 1]],
  );
}

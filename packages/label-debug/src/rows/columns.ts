import { LabelError } from "../label-error.js";

/** A dataset's row, before anything is known about it. */
export type Columns = Readonly<Record<string, unknown>>;

const INT32_MAX: number = 2 ** 31 - 1;

/** Throws unless the row is an object with columns. */
export function asColumns(row: unknown): Columns {
  if (typeof row === "object" && row !== null && !isList(row)) return row as Columns;
  throw new LabelError("not-tokenized", `The row is ${describe(row)}; give an object with input_ids and labels.`);
}

/** Whether a value is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** The first of these columns that the row has. Parquet and Arrow spell a missing column as null. */
export function findColumn(row: Columns, ...names: string[]): string | undefined {
  return names.find((name) => row[name] !== undefined && row[name] !== null);
}

/** The first of these columns that the row has, which must be a list of whole numbers, BigInts or booleans. */
export function readIntegers(row: Columns, ...names: string[]): Int32Array | undefined {
  const name = findColumn(row, ...names);
  if (name === undefined) return undefined;
  const list = row[name];
  if (list instanceof Int32Array) return list;
  if (!isList(list)) throw new LabelError("invalid-row", `${name} is ${describe(list)}; it must be a list of numbers.`);
  const integers = new Int32Array(list.length);
  for (let at = 0; at < integers.length; at++) {
    const value = list[at];
    integers[at] = typeof value === "number" && (value | 0) === value ? value : toInteger(value, `${name}[${at}]`);
  }
  return integers;
}

/** A column that holds one whole number. */
export function readInteger(row: Columns, name: string): number | undefined {
  return findColumn(row, name) === undefined ? undefined : toInteger(row[name], name);
}

function toInteger(value: unknown, place: string): number {
  if (Number.isInteger(value) || typeof value === "bigint" || typeof value === "boolean") {
    // Clamped, because wrapping round could turn a huge id into a valid one.
    return Math.max(-INT32_MAX, Math.min(INT32_MAX, Number(value)));
  }
  const remedy = isList(value) ? "give one example in each row, not a batch" : "it must be a whole number";
  throw new LabelError("invalid-row", `${place} is ${describe(value)}; ${remedy}.`);
}

function describe(value: unknown): string {
  if (isList(value)) return "a list";
  if (typeof value === "string") return `the text ${JSON.stringify(value.slice(0, 20))}`;
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

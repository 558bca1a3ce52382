// The same column arrives in many shapes: a typed array from an encoder, BigInts from Parquet, text from a CSV cell.
// Everything after this file sees columns under their names in files, and lists as Int32Arrays.
import { isWholeFloat, phrase, quote, TOKEN_COLUMNS } from "@x/contracts";
import { LabelError } from "../label-error.js";

/** A dataset's row, before anything is known about it. */
export type Columns = Readonly<Record<string, unknown>>;

/** The column that each property of an encoder's sample becomes in a file. */
const COLUMN_OF_PROPERTY: ReadonlyMap<string, string> = new Map([
  ["ids", "input_ids"],
  ["attentionMask", "attention_mask"],
  ["typeIds", "token_type_ids"],
  ["positionIds", "position_ids"],
  ["promptIds", "prompt_ids"],
  ["chosenIds", "chosen_ids"],
  ["rejectedIds", "rejected_ids"],
  ["chosenMask", "chosen_mask"],
  ["rejectedMask", "rejected_mask"],
  ["completionIds", "completion_ids"],
]);

const LIST_COLUMNS: ReadonlySet<string> = new Set([
  ...TOKEN_COLUMNS,
  ...["chosen_attention_mask", "rejected_attention_mask", "completion_attention_mask"],
  ...["offset_mapping", "p_mask", "rows", "datasets", "files", "images"],
]);

const INT32_MAX: number = 2 ** 31 - 1;

/** A row of a file, or an encoder's sample, as columns. */
export function asColumns(row: unknown): Columns {
  if (typeof row !== "object" || row === null || isList(row)) {
    throw new LabelError("not-tokenized", phrase`The row is ${quote(row)}; give an object with input_ids and labels.`);
  }
  const given: Columns = row instanceof Map ? Object.fromEntries(row) : (row as Columns);
  const columns: Record<string, unknown> = {};
  for (const key of Object.keys(given)) {
    const value = given[key];
    // A conversation may have a column `ids` of its own, but then it has no `labels` list, nor a typed array.
    const holdsTokens = isList(value) && (key !== "ids" || ArrayBuffer.isView(value) || isList(given.labels));
    const name = holdsTokens ? COLUMN_OF_PROPERTY.get(key) : undefined;
    if (name !== undefined && !(name in given)) columns[name] = value;
    else if (key !== "__proto__")
      columns[key] = typeof value === "string" && LIST_COLUMNS.has(key) ? fromCell(value) : value;
  }
  return columns;
}

/**
 * A list in a CSV cell, as JSON, Python or NumPy prints it. Any other text stays as it is.
 *
 *     "[1, 0]"   "[True, False]"   "[1 0]"   →   [1, 0]
 */
function fromCell(text: string): unknown {
  if (text.trim() === "") return undefined;
  if (!/^\s*\[/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text.match(/[^\s,[\]]+/g) ?? [];
  }
}

/** Whether a value is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** The first of these columns that the row has. Parquet and Arrow spell a missing value as null, and CSV as "". */
export function findColumn(row: Columns, ...names: string[]): string | undefined {
  return names.find((name) => (row[name] ?? "") !== "");
}

/** The first of these columns that the row has, which must be a list of whole numbers or booleans. */
export function readIntegers(row: Columns, ...names: string[]): Int32Array | undefined {
  const name = findColumn(row, ...names);
  if (name === undefined) return undefined;
  const list = row[name];
  if (list instanceof Int32Array) return list;
  if (list instanceof Int8Array) return new Int32Array(list);
  if (!isList(list)) {
    throw new LabelError("invalid-row", phrase`${name} is ${quote(list)}; it must be a list of numbers.`);
  }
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

/** The whole number that a value holds or spells, if it does. */
export function asInteger(value: unknown): number | undefined {
  if (typeof value === "string") {
    if (/^(?:true|false)$/i.test(value)) return Number(value.toLowerCase() === "true");
    return /^\s*-?\d+(?:\.0*)?\s*$/.test(value) ? Number(value) : undefined;
  }
  const isWhole = Number.isInteger(value) || isWholeFloat(value) || typeof value === "bigint";
  return isWhole || typeof value === "boolean" ? Number(value) : undefined;
}

function toInteger(value: unknown, place: string): number {
  const integer = asInteger(value);
  // Clamped, because wrapping round could turn a huge id into a valid one.
  if (integer !== undefined) return Math.max(-INT32_MAX, Math.min(INT32_MAX, integer));
  let remedy = phrase`it must be a whole number`;
  if (isList(value)) remedy = phrase`give one example in each row, not a batch`;
  if (value === "...") remedy = phrase`NumPy shortened the list when it was saved, so save it as JSON Lines or Parquet`;
  throw new LabelError("invalid-row", phrase`${place} is ${quote(value)}; ${remedy}.`);
}

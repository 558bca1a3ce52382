import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { dataError } from "../pipeline-error.js";

const NAMES_SHOWN = 12;

/** The text in a column, or a bad row that says what is there instead. */
export function textColumn(row: Row, name: string): string {
  const value = columnOf(row, name);
  if (typeof value === "string") return value;
  throw dataError(phrase`${quote(name)} must be text, but it is ${quote(value)}`);
}

/** The token ids in a column, or a bad row that says what is there instead. */
export function idsColumn(row: Row, name: string): Int32Array {
  const value = columnOf(row, name);
  if (value instanceof Int32Array) return value;
  if (!Array.isArray(value))
    throw dataError(phrase`${quote(name)} must be a list of token ids, but it is ${quote(value)}`);
  const ids = new Int32Array(value.length);
  for (let at = 0; at < ids.length; at++) {
    const id: unknown = value[at];
    if (typeof id !== "number" || (id | 0) !== id)
      throw dataError(phrase`${quote(name)} must be a list of token ids, but item ${at} is ${quote(id)}`);
    ids[at] = id;
  }
  return ids;
}

function columnOf(row: Row, name: string): unknown {
  if (Object.hasOwn(row, name)) return row[name];
  const names = Object.keys(row).slice(0, NAMES_SHOWN).map(quote).join(", ");
  throw dataError(phrase`there is no ${quote(name)} column; the row has ${names || "no columns"}`);
}

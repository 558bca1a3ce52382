import type { Row } from "@x/dataset-io";
import { dataError } from "./errors.js";

const NAMES_SHOWN = 12;

/** The text in a column, or a bad row that says what is there instead. */
export function textColumn(row: Row, name: string): string {
  const value = columnOf(row, name);
  if (typeof value === "string") return value;
  throw dataError(`"${name}" must be text, but it is ${describe(value)}`);
}

/** The token ids in a column, or a bad row that says what is there instead. */
export function idsColumn(row: Row, name: string): Int32Array {
  const value = columnOf(row, name);
  if (!Array.isArray(value)) throw dataError(`"${name}" must be a list of token ids, but it is ${describe(value)}`);
  const wrong = value.findIndex((id) => typeof id !== "number" || (id | 0) !== id);
  if (wrong < 0) return new Int32Array(value);
  throw dataError(`"${name}" must be a list of token ids, but item ${wrong} is ${describe(value[wrong])}`);
}

function columnOf(row: Row, name: string): unknown {
  if (Object.hasOwn(row, name)) return row[name];
  const names = Object.keys(row).slice(0, NAMES_SHOWN).map(describe).join(", ");
  throw dataError(`there is no "${name}" column; the row has ${names || "no columns"}`);
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}…` : value);
  if (typeof value !== "object" || value === null) return String(value);
  return Array.isArray(value) ? "a list" : "an object";
}

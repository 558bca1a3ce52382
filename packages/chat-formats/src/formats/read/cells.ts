// Values as datasets hold them: a number for a text, JSON text for a list, a word for a boolean.
import {
  isJsonArray,
  isJsonObject,
  type JsonValue,
  jsonEntries,
  jsonObject,
  PYTHON_LAYOUT,
  phrase,
} from "@x/contracts";
import { stringifyJson } from "../../json/json.js";
import { parseEmbedded } from "../../json/parse-embedded.js";
import { describe, invalidRow } from "../describe.js";
import { isBlank } from "./fields.js";

/** A value that must be text. A number is text too: an answer such as 42 is often stored as one. */
export function readText(value: JsonValue | undefined, what: string): string {
  if (typeof value === "string") return value;
  if (isBlank(value) || typeof value === "boolean" || isJsonArray(value) || isJsonObject(value)) {
    throw invalidRow(phrase`${what} must be text, but is ${describe(value)}`);
  }
  return stringifyJson(value);
}

export function readOptionalText(value: JsonValue | undefined, what: string): string | undefined {
  return isBlank(value) ? undefined : readText(value, what);
}

/** What a tool returned, as a template shows it. */
export function dataAsText(value: JsonValue): string {
  return typeof value === "string" ? value : stringifyJson(value, PYTHON_LAYOUT);
}

/** A value that a cell may hold as JSON text. */
export function readEmbedded(value: JsonValue | undefined, what: string): JsonValue | undefined {
  return typeof value === "string" && value.trim() ? parseEmbedded(value, what) : value;
}

/** The value of a cell that holds a list or an object as JSON text. Any other cell is given back as it is. */
export function parseIfJson(value: JsonValue | undefined): JsonValue | undefined {
  if (typeof value !== "string" || !/^\s*(?:\[\s*["'[{\]]|\{\s*["'])/.test(value)) return value;
  try {
    return parseEmbedded(value, "a cell");
  } catch {
    return value;
  }
}

/** The items of a list, which may be held as JSON text, as one bare item, or as an object of equally long lists. */
export function readList(value: JsonValue | undefined, what: string): readonly JsonValue[] {
  const list = readEmbedded(value, what);
  if (isJsonArray(list)) return list;
  if (isJsonObject(list)) return transposed(jsonEntries(list)) ?? [list];
  if (isBlank(typeof list === "string" ? list.trim() : list)) return [];
  throw invalidRow(phrase`${what} must be a list, but is ${describe(list)}`);
}

/** Python `datasets` stores a sequence of objects as an object of lists. One list alone is an item's own. */
function transposed(columns: readonly [string, JsonValue][]): JsonValue[] | undefined {
  const lists = columns.map(([, list]) => list);
  if (!lists.every(isJsonArray) || lists.some((list) => list.length !== lists[0].length)) return undefined;
  if (lists.length === 1 && lists[0].some(isJsonObject)) return undefined;
  return (lists[0] ?? []).map((_, at) => jsonObject(columns.map(([key], column) => [key, lists[column][at]])));
}

/** True and false as JSON, Python and spreadsheets spell them. */
export function readBoolean(value: JsonValue | undefined): boolean | undefined {
  if (typeof value === "boolean") return value;
  const word = typeof value === "string" ? value.trim().toLowerCase() : undefined;
  return word === "true" ? true : word === "false" ? false : undefined;
}

/** 0 or 1, as a number, a boolean or the text of either. */
export function readBit(value: JsonValue | undefined): 0 | 1 | undefined {
  if (isBlank(value) || isJsonArray(value) || isJsonObject(value)) return undefined;
  const number = Number(readBoolean(value) ?? (readText(value, "a number").trim() || Number.NaN));
  return number === 0 ? 0 : number === 1 ? 1 : undefined;
}

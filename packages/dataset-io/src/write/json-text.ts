// One value as JSON text, with what its column's type says of it.
import { isWholeFloat, stringifyExactJson } from "@x/contracts";
import { startsWith } from "../read/bytes/byte-stream.js";
import { type ColumnType, nestedPairs } from "./column-types.js";

export type Stringify = (value: unknown) => string;

const MEDIA_TYPES = Object.entries({ "\x89PNG": "png", "\xff\xd8": "jpeg", RIFF: "webp", GIF8: "gif", BM: "bmp" });

/** A float column prints `1.0`, so that Python reads floats from every format. */
export function typedJson(value: unknown, type: ColumnType | undefined): string {
  if (typeof value === "number" && isFloat(type))
    return Number.isSafeInteger(value) ? `${value}.0` : JSON.stringify(value);
  if (typeof value === "bigint") return String(value);
  if (type === "pairs") return JSON.stringify(nestedPairs(value));
  if (type === "picture" && value instanceof Uint8Array) return `"${dataUrl(value)}"`;
  const item = typeof type === "object" && "list" in type ? type.list : undefined;
  if (ArrayBuffer.isView(value) || (item && Array.isArray(value))) {
    return listJson(value as ArrayLike<unknown>, (element) => typedJson(element, item));
  }
  return stringifyValue(value ?? null);
}

function listJson(items: ArrayLike<unknown>, stringify: Stringify): string {
  const texts: string[] = [];
  for (let at = 0; at < items.length; at++) texts.push(stringify(items[at]));
  return `[${texts.join(",")}]`;
}

function isFloat(type: ColumnType | undefined): boolean {
  return type === "float32" || type === "float64";
}

export function isFloatList(type: ColumnType | undefined): boolean {
  return typeof type === "object" && "list" in type && isFloat(type.list);
}

function dataUrl(bytes: Uint8Array): string {
  const kind = MEDIA_TYPES.find(([signature]) => startsWith(bytes, signature))?.[1];
  return `data:${kind ? `image/${kind}` : "application/octet-stream"};base64,${Buffer.from(bytes).toString("base64")}`;
}

/** `JSON.stringify`, but for the values that it would lose: a `Map`, `100.0`, `NaN`, a `bigint` and a typed array. */
export function stringifyValue(value: unknown): string {
  if (typeof value === "number") return isPlain(value) ? String(value) : stringifyExactJson(value);
  if (isPlain(value)) return JSON.stringify(value) ?? "null";
  if (typeof value === "bigint") return String(value);
  if (isWholeFloat(value)) return stringifyExactJson(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return listJson(value as ArrayLike<unknown>, stringifyValue);
  let members = "";
  for (const key of value instanceof Map ? value.keys() : Object.keys(value as object)) {
    const item = value instanceof Map ? value.get(key) : (value as Record<string, unknown>)[key];
    if (item !== undefined) members += (members && ",") + keyJson(String(key)) + stringifyValue(item);
  }
  return `{${members}}`;
}

/** The same few keys come in every row. */
const knownKeys = new Map<string, string>();

export function keyJson(key: string): string {
  const known = knownKeys.get(key);
  if (known !== undefined) return known;
  const json = `${JSON.stringify(key)}:`;
  if (knownKeys.size < 1000 && key.length < 100) knownKeys.set(key, json);
  return json;
}

function isPlain(value: unknown): boolean {
  // Python spells the others differently: `1e-07`, `NaN`.
  if (typeof value === "number")
    return Number.isSafeInteger(value) || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e15);
  if (typeof value !== "object" || value === null) return typeof value !== "bigint";
  if (Array.isArray(value)) return value.every(isPlain);
  if (value instanceof Map || isWholeFloat(value) || ArrayBuffer.isView(value)) return false;
  if ("toJSON" in value) return true;
  for (const key in value) if (!isPlain((value as Record<string, unknown>)[key])) return false;
  return true;
}

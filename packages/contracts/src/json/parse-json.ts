import { JsonReader } from "./json-reader.js";
import { isIndexKey, type JsonErrorClass, type JsonValue, MAX_JSON_DEPTH } from "./json-value.js";

const HAS_WHOLE_NUMBER = 1;
const NEEDS_READER = 2;

/** A float or a negative zero where a value can start. A match inside a string only costs time. */
const FLOAT_LITERAL = /(?:^|[:,[])\s*(-?\d+[.eE][-+\d.eE]*|-0)/g;

/**
 * Parses JSON and keeps what Python keeps: `100.0` stays a float, a big integer stays exact, and keys stay in order.
 * `NaN` and `Infinity` are read, as Python writes them.
 *
 * @example
 * parseExactJson('{"a": 100.0, "b": 12345678901234567890}'); // { a: WholeFloat(100), b: 12345678901234567890n }
 */
export function parseExactJson(text: string, Failure?: JsonErrorClass): JsonValue {
  // JSON.parse is several times faster, and is right for nearly every row, so its result is tried first.
  const value = parseNatively(text);
  if (value !== undefined) {
    const doubts = findDoubts(value, 0);
    if (doubts === 0 || (doubts === HAS_WHOLE_NUMBER && !hasWholeFloat(text))) return value;
  }
  const reader = new JsonReader(text, 0, Failure);
  const exact = reader.readValue();
  reader.expectEnd();
  return exact;
}

function hasWholeFloat(text: string): boolean {
  for (const [, literal] of text.matchAll(FLOAT_LITERAL)) if (Number.isInteger(Number(literal))) return true;
  return false;
}

function parseNatively(text: string): JsonValue | undefined {
  try {
    return JSON.parse(text) as JsonValue;
  } catch {
    return undefined;
  }
}

function findDoubts(value: unknown, depth: number): number {
  if (typeof value === "number") {
    if (Number.isSafeInteger(value)) return HAS_WHOLE_NUMBER;
    return Math.abs(value) > Number.MAX_SAFE_INTEGER ? NEEDS_READER : 0;
  }
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= MAX_JSON_DEPTH) return NEEDS_READER;
  let doubts = 0;
  if (Array.isArray(value)) {
    for (const item of value) doubts |= findDoubts(item, depth + 1);
    return doubts;
  }
  for (const key in value) {
    if (isIndexKey(key)) return NEEDS_READER;
    doubts |= findDoubts((value as Record<string, unknown>)[key], depth + 1);
  }
  return doubts;
}

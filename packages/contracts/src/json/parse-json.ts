import { JsonReader } from "./json-reader.js";
import { isIndexKey, type JsonErrorClass, type JsonValue, MAX_JSON_DEPTH } from "./json-value.js";

const HAS_WHOLE_NUMBER = 1;
const NEEDS_READER = 2;

const [QUOTE, BACKSLASH, MINUS, DOT, ZERO, NINE, LETTER_E] = Array.from('"\\-.09e', (each) => each.charCodeAt(0));
const LOWER_CASE = 0x20;
const NUMBER = /[-+.\deE]+/y;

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

/** Whether valid JSON has a float with a whole value, or a negative zero. Strings are most of it, and are leapt over. */
function hasWholeFloat(text: string): boolean {
  for (let at = 0; at < text.length; at++) {
    let code = text.charCodeAt(at);
    if (code === QUOTE) {
      do at = text.indexOf('"', at + 1);
      while (isEscaped(text, at));
    } else if (code === MINUS || (code >= ZERO && code <= NINE)) {
      const start = at;
      const isNegativeZero = code === MINUS && text.charCodeAt(at + 1) === ZERO;
      do code = ++at < text.length ? text.charCodeAt(at) : 0;
      while (code >= ZERO && code <= NINE);
      if (code !== DOT && (code | LOWER_CASE) !== LETTER_E && !isNegativeZero) continue;
      NUMBER.lastIndex = start;
      const [literal] = NUMBER.exec(text) as RegExpExecArray;
      if (Number.isInteger(Number(literal))) return true;
      at = NUMBER.lastIndex;
    }
  }
  return false;
}

/** Whether a backslash takes the character at this place of a JSON string. */
export function isEscaped(text: string, at: number): boolean {
  let first = at;
  while (text.charCodeAt(first - 1) === BACKSLASH) first--;
  return (at - first) % 2 === 1;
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
    for (const item of value) if (typeof item !== "string") doubts |= findDoubts(item, depth + 1);
    return doubts;
  }
  for (const key in value) {
    if (isIndexKey(key)) return NEEDS_READER;
    doubts |= findDoubts((value as Record<string, unknown>)[key], depth + 1);
  }
  return doubts;
}

import { BaseError } from "../problems.js";
import {
  isJsonArray,
  isWholeFloat,
  type JsonErrorClass,
  type JsonValue,
  jsonEntries,
  MAX_JSON_DEPTH,
} from "./json-value.js";

/** Options of `stringifyJson`, named after those of Python's `json.dumps`. */
export interface StringifyJsonOptions {
  /** What follows an item, and what follows a key. Default: `[",", ":"]`; Python's is `[", ", ": "]`. */
  readonly separators?: readonly [item: string, key: string];
  /** Put each item on its own line, after this text once for each level. */
  readonly indent?: string;
  /** Default: false. */
  readonly sortKeys?: boolean;
  /** Escape every character outside printable ASCII. Default: false. */
  readonly ensureAscii?: boolean;
}

/** The layout of Python's `json.dumps`, which datasets use for JSON inside a string. */
export const PYTHON_LAYOUT: StringifyJsonOptions = { separators: [", ", ": "] };

/**
 * Writes JSON with Python's numbers, so that `parseExactJson` gives the same value back.
 *
 * @example
 * stringifyExactJson(parseExactJson('{"2": 1e-7, "1": 100.0}')); // '{"2":1e-07,"1":100.0}'
 */
export function stringifyExactJson(
  value: JsonValue,
  options: StringifyJsonOptions = {},
  Failure: JsonErrorClass = BaseError,
): string {
  return write(value, options, Failure, 0);
}

/** Python's `repr` of a finite float. */
export function formatFloat(value: number): string {
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) {
    // Python gives an exponent at least two digits.
    const text = value.toExponential();
    return size >= 1e-9 && size < 1 ? `${text.slice(0, -1)}0${text.slice(-1)}` : text;
  }
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function write(value: JsonValue, options: StringifyJsonOptions, Failure: JsonErrorClass, depth: number): string {
  if (typeof value === "string") return quote(value, options);
  if (typeof value === "number" && Number.isFinite(value) && !Number.isSafeInteger(value)) return formatFloat(value);
  if (typeof value !== "object" || value === null) return String(value);
  if (isWholeFloat(value)) return formatFloat(value.valueOf());
  if (depth >= MAX_JSON_DEPTH) {
    throw new Failure("limit-exceeded", `JSON is nested more than ${MAX_JSON_DEPTH} levels deep`);
  }
  const { separators, indent } = options;
  const outer = indent === undefined ? "" : `\n${indent.repeat(depth)}`;
  const inner = outer + (indent ?? "");
  const comma = (separators?.[0] ?? ",") + inner;
  let items = "";
  if (isJsonArray(value)) {
    for (let at = 0; at < value.length; at++)
      items += (at > 0 ? comma : inner) + write(value[at] ?? null, options, Failure, depth + 1);
    return items ? `[${items}${outer}]` : "[]";
  }
  const entries = jsonEntries(value);
  if (options.sortKeys) entries.sort(([a], [b]) => compareCodePoints(a, b));
  const colon = separators?.[1] ?? ":";
  for (let at = 0; at < entries.length; at++) {
    const entry = entries[at];
    items += (at > 0 ? comma : inner) + quote(entry[0], options) + colon + write(entry[1], options, Failure, depth + 1);
  }
  return items ? `{${items}${outer}}` : "{}";
}

/** Printable ASCII that needs no escape. Most texts are, and testing is much faster than `JSON.stringify`. */
const PLAIN_TEXT = /^[ !#-[\]-~]*$/;

function quote(text: string, { ensureAscii }: StringifyJsonOptions): string {
  if (PLAIN_TEXT.test(text)) return `"${text}"`;
  const quoted = JSON.stringify(text);
  if (!ensureAscii) return quoted;
  return quoted.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Python's order of strings, which differs from JavaScript's outside the BMP. */
export function compareCodePoints(a: string, b: string): number {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}

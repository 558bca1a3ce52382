// Exact JSON, with this package's errors.
import {
  JsonReader as ExactJsonReader,
  type JsonValue,
  type OptionNames,
  optionChecks,
  parseExactJson,
  type StringifyJsonOptions,
  stringifyExactJson,
} from "@x/contracts";
import { ChatError } from "../chat-error.js";

/**
 * Parses JSON and keeps what Python keeps: `100.0` stays a float, a big integer stays exact, and keys stay in order.
 * `NaN` and `Infinity` are read, as Python writes them.
 *
 * @example
 * parseJson('{"a": 100.0, "b": 12345678901234567890}'); // { a: WholeFloat(100), b: 12345678901234567890n }
 */
export function parseJson(text: string): JsonValue {
  return parseExactJson(text, ChatError);
}

const check = /* @__PURE__ */ optionChecks(ChatError);

const STRINGIFY_JSON_OPTIONS: OptionNames<StringifyJsonOptions> = {
  separators: true,
  indent: true,
  sortKeys: true,
  ensureAscii: true,
};

/**
 * Writes JSON with Python's numbers, so that `parseJson` gives the same value back.
 *
 * @example
 * stringifyJson(parseJson('{"2": 1e-7, "1": 100.0}')); // '{"2":1e-07,"1":100.0}'
 */
export function stringifyJson(value: JsonValue, options: StringifyJsonOptions = {}): string {
  check.known(options, STRINGIFY_JSON_OPTIONS);
  return stringifyExactJson(value, options, ChatError);
}

export class JsonReader extends ExactJsonReader {
  constructor(text: string, position = 0) {
    super(text, position, ChatError);
  }
}

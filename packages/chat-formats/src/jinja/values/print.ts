// Python's three ways to print a value: `str`, `repr` and `json.dumps`. Each keeps the marks of the data in it.
import { formatFloat, PYTHON_LAYOUT, type StringifyJsonOptions } from "@x/contracts";
import { stringifyJson } from "../../json/json.js";
import { fail } from "../errors.js";
import { compare } from "./compare.js";
import { isMarkup, isText, join, mapPieces, plain, type Text, traced } from "./text.js";
import {
  failFor,
  isDict,
  isFloat,
  isList,
  isNumber,
  isSequence,
  isTuple,
  isUndefined,
  numberOf,
  typeName,
  type Value,
} from "./value.js";

const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

/** Python's `str`. */
export function toText(value: Value): Text {
  if (isText(value)) return value;
  return isUndefined(value) ? "" : represent(value);
}

/** Python's `repr`. */
export function represent(value: Value): Text {
  if (isText(value)) return isMarkup(value) ? join(["Markup(", quote(value), ")"]) : quote(value);
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (isNumber(value)) {
    const number = numberOf(value);
    if (!isFloat(value)) return String(value);
    return Number.isFinite(number)
      ? formatFloat(number)
      : String(number)
          .slice(0, number < 0 ? 4 : 3)
          .toLowerCase();
  }
  const list = (items: readonly Value[]): Text => join(items.map(represent), ", ");
  if (isList(value)) return join(["[", list(value), "]"]);
  if (isDict(value)) {
    const pairs = value.pairs().map(({ items }) => join(items.map(represent), ": "));
    return join(["{", join(pairs, ", "), "}"]);
  }
  if (isSequence(value)) {
    if (value.type === "tuple") return join(["(", list(value.items), value.items.length === 1 ? ",)" : ")"]);
    if (value.type.startsWith("dict_")) return join([`${value.type}([`, list(value.items), "])"]);
  }
  // Python would print an address in memory, which no model should be trained on.
  return isUndefined(value) ? "Undefined" : fail(`a ${typeName(value)} cannot be printed`);
}

function quote(text: Text): Text {
  const mark = plain(text).includes("'") && !plain(text).includes('"') ? '"' : "'";
  function escapeCharacter(character: string): string {
    if (character === " " || character === '"') return character;
    if (character === "'") return mark === "'" ? "\\'" : character;
    const point = character.codePointAt(0) as number;
    const [letter, digits] = point < 0x100 ? ["x", 2] : point < 0x10000 ? ["u", 4] : ["U", 8];
    return SHORT_ESCAPES[character] ?? `\\${letter}${point.toString(16).padStart(digits, "0")}`;
  }
  return join([mark, mapPieces(text, (piece) => piece.replace(/(?! )['\\\p{C}\p{Z}]/gu, escapeCharacter)), mark]);
}

/** Python's `json.dumps`. */
export function toJson(value: Value, options: StringifyJsonOptions = PYTHON_LAYOUT, margin = "\n"): Text {
  if (isText(value)) return join(['"', mapPieces(value, (piece) => stringifyJson(piece, options).slice(1, -1)), '"']);
  if (value === null || isNumber(value)) return stringifyJson(value);
  if (isDict(value) && value.json && options === PYTHON_LAYOUT) {
    value.dumped ??= traced(stringifyJson(value.json, options), value.source);
    return value.dumped;
  }
  const { indent, separators: [comma, colon] = [", ", ": "] } = options;
  const inner = margin + (indent ?? "");
  const write = (item: Value): Text => toJson(item, options, inner);
  function wrap(open: string, items: readonly Text[], close: string): Text {
    if (indent === undefined || items.length === 0) return join([open, join(items, comma), close]);
    return join([open, inner, join(items, comma + inner), margin, close]);
  }
  if (isDict(value)) {
    const pairs = value.pairs().map(({ items }) => items);
    if (options.sortKeys) pairs.sort(([first], [second]) => compare(first, second));
    return wrap(
      "{",
      pairs.map(([key, item]) => join([write(isText(key) ? key : write(key)), colon, write(item)])),
      "}",
    );
  }
  const items = isTuple(value) ? value.items : value;
  return isList(items) ? wrap("[", items.map(write), "]") : failFor(value, "something that JSON can hold");
}

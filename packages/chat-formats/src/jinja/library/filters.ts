// Jinja's filters, by name. Those that go through a list are in `sequence-filters.ts`.
import type { StringifyJsonOptions } from "@x/contracts";
import { stringifyJson } from "../../json/json.js";
import { checkLength, fail } from "../errors.js";
import { equals } from "../values/compare.js";
import { noteReading } from "../values/inspection.js";
import { toJson, toText } from "../values/print.js";
import { concat, escapeHtml, isMarkup, isText, join, plain, type Text, traced, withMarkup } from "../values/text.js";
import {
  asInteger,
  asText,
  failFor,
  generator,
  isDict,
  isFloat,
  isNumber,
  isTrue,
  isUndefined,
  itemsOf,
  lengthOf,
  makeDict,
  makeFloat,
  makeInteger,
  numberOf,
  tuple,
  Undefined,
  type Value,
} from "../values/value.js";
import { formatWithPercent, toFixed } from "./format.js";
import { findAttribute } from "./members.js";
import { textMethod } from "./methods.js";
import { applySign } from "./operators.js";
import { follow, SEQUENCE_FILTERS } from "./sequence-filters.js";
import { type Builtin, signature } from "./signature.js";
import { capitalizeWords, pad, replace, splitLines, strip, upper } from "./strings.js";

const DECIMAL = /^[-+]?(?:\d+(?:_\d+)*(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

const asMethod =
  (name: string): Builtin =>
  (value, args, keywords): Value =>
    textMethod(name)(toText(value), args, keywords);
const length: Builtin = signature({}, lengthOf);
const escaped: Builtin = signature({}, (value) => escapeHtml(toText(value)));
const orDefault: Builtin = signature({ default_value: "", boolean: false }, (value, fallback, ifFalse) =>
  isUndefined(value) || (isTrue(ifFalse) && !isTrue(value)) ? fallback : value,
);

function spaces(width: Value): string {
  if (isText(width)) return plain(width);
  checkLength(asInteger(width));
  return " ".repeat(Math.max(0, asInteger(width)));
}

/** The number that a value is or spells, or NaN. */
function readNumber(value: Value): number {
  if (isUndefined(value)) fail(value.reason);
  if (isNumber(value)) return numberOf(value);
  const text = isText(value) ? plain(value).trim() : "";
  return DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : Number.NaN;
}

function toInteger(value: Value, fallback: Value): Value {
  if (typeof value === "bigint") return value;
  if (isText(value) && /^\s*-?\d{1,4300}\s*$/.test(plain(value))) return makeInteger(BigInt(plain(value)));
  const number = readNumber(value);
  return Number.isFinite(number) ? makeInteger(BigInt(Math.trunc(number))) : fallback;
}

function round(value: Value, precision: Value, method: Value): Value {
  const number = isNumber(value) ? numberOf(value) : failFor(value, "a number");
  const digits = asInteger(precision);
  if (equals(method, "common"))
    return isFloat(value) || digits < 0
      ? makeFloat(Number(toFixed(number, digits)))
      : typeof value === "boolean"
        ? number
        : value;
  const step = equals(method, "ceil")
    ? Math.ceil
    : equals(method, "floor")
      ? Math.floor
      : fail("round has no such method");
  return makeFloat((step(number * 10 ** digits) + 0) / 10 ** digits);
}

function indent(value: Value, width: Value, indentsFirst: Value, indentsBlank: Value): Text {
  const margin = spaces(width);
  const lines = splitLines(concat(asText(value), "\n"));
  const isIndented = (line: Text, at: number): boolean =>
    at === 0 ? isTrue(indentsFirst) : isTrue(indentsBlank) || plain(line) !== "";
  return withMarkup(
    join(
      lines.map((line, at) => (isIndented(line, at) ? concat(margin, line) : line)),
      "\n",
    ),
    isMarkup(asText(value)),
  );
}

/** `transformers` replaces Jinja's filter by this one, which escapes no HTML. */
function dump(value: Value, ensureAscii: Value, indentation: Value, given: Value, sortKeys: Value): Text {
  if (!isTrue(ensureAscii) && indentation === null && given === null && !isTrue(sortKeys)) return toJson(value);
  const [comma, colon] = given === null ? [indentation === null ? ", " : ",", ": "] : itemsOf(given);
  const options: StringifyJsonOptions = {
    ensureAscii: isTrue(ensureAscii),
    indent: indentation === null ? undefined : spaces(indentation),
    separators: [plain(asText(comma ?? null)), plain(asText(colon ?? null))],
    sortKeys: isTrue(sortKeys),
  };
  if (!isDict(value) || !value.json) return toJson(value, options);
  const layout = JSON.stringify(options);
  if (value.laidOut?.layout !== layout)
    value.laidOut = { layout, text: traced(stringifyJson(value.json, options), value.source) };
  noteReading();
  return value.laidOut.text;
}

const map: Builtin = (value, [name, ...args], keywords) => {
  const items = isTrue(value) ? itemsOf(value) : [];
  if (name !== undefined) return generator(items.map((item) => filterNamed(plain(asText(name)))(item, args, keywords)));
  const pick = signature({ attribute: undefined, default: null }, (item: Value, path, fallback) => {
    const found = follow(item, path);
    return isUndefined(found) && fallback !== null ? fallback : found;
  });
  return generator(items.map((item) => pick(item, [], keywords)));
};

export const FILTERS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries<Builtin>({
    ...SEQUENCE_FILTERS,
    map,
    length,
    count: length,
    default: orDefault,
    d: orDefault,
    escape: escaped,
    e: escaped,
    safe: signature({}, (value) => withMarkup(toText(value), true)),
    string: signature({}, toText),
    tojson: signature({ ensure_ascii: false, indent: null, separators: null, sort_keys: false }, dump),
    trim: signature({ chars: null }, (value, chars) => strip(toText(value), chars, "both")),
    upper: asMethod("upper"),
    lower: asMethod("lower"),
    capitalize: asMethod("capitalize"),
    title: signature({}, (value) => capitalizeWords(toText(value), /[^-\s({[<]+/g, upper)),
    center: signature({ width: 80 }, (value, width) => pad(toText(value), asInteger(width), " ", "center")),
    indent: signature({ width: 4, first: false, blank: false }, indent),
    replace: signature({ old: undefined, new: undefined, count: null }, (value, old, next, count) =>
      replace(withMarkup(toText(value), false), toText(old), toText(next), count === null ? -1 : asInteger(count)),
    ),
    format: (value, args, keywords) =>
      formatWithPercent(toText(value), keywords.size > 0 ? makeDict([...keywords]) : tuple(args)),
    wordcount: signature({}, (value) => plain(toText(value)).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
    int: signature({ default: 0 }, toInteger),
    float: signature({ default: makeFloat(0) }, (value, fallback) =>
      Number.isNaN(readNumber(value)) ? fallback : makeFloat(readNumber(value)),
    ),
    abs: signature({}, (value) => applySign(isNumber(value) && numberOf(value) < 0 ? -1 : 1, value)),
    round: signature({ precision: 0, method: "common" }, round),
    attr: signature({ name: undefined }, (value, name) => {
      const found = findAttribute(value, plain(asText(name)));
      return found === undefined ? new Undefined(`there is no attribute "${plain(asText(name))}"`) : found;
    }),
  }),
);

export function filterNamed(name: string): Builtin {
  return FILTERS.get(name) ?? fail(`there is no filter named "${name}"`);
}

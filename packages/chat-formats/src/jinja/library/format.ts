// Python's two ways to format text. A specification that is not implemented is an error, never a guess.
import { fail } from "../errors.js";
import { findItem, missing } from "../values/items.js";
import { represent, toText } from "../values/print.js";
import { cut, isMarkup, isText, plain, type Text, TextBuilder } from "../values/text.js";
import {
  asInteger,
  failFor,
  isAttributes,
  isDict,
  isList,
  isNumber,
  isTuple,
  isUndefined,
  type Keywords,
  numberOf,
  type Value,
} from "../values/value.js";
import { pad } from "./strings.js";

const PERCENT_FIELD = /%(?:\(([^)]*)\))?([-0]?)(\d*)(?:\.(\d+))?(.?)/gs;
const BRACE_FIELD = /\{\{|\}\}|\{([^{}!:]*)(?:!([rs]))?(?::([^{}]*))?\}|[{}]/g;
const BRACE_SPECIFICATION = /^(?:(.)?([<>^]))?(0?)(\d*)(?:\.(\d+))?([sdfx]?)$/su;

function fillFields(template: Text, field: RegExp, fill: (match: RegExpExecArray) => Text): Text {
  if (isMarkup(template)) fail("formatting a text that is marked safe is not supported");
  const filled = new TextBuilder();
  let done = 0;
  for (const match of plain(template).matchAll(field)) {
    filled.add(cut(template, done, match.index)).add(fill(match));
    done = match.index + match[0].length;
  }
  return filled.add(cut(template, done)).finish();
}

/** Rounds a half to the even digit, as Python does and `toFixed` does not. */
export function toFixed(number: number, digits: number): string {
  if (!(Math.abs(number) < 1e21) || digits < 0 || digits > 40) fail(`${number} cannot be rounded to ${digits} digits`);
  const exact = number.toFixed(100);
  const end = exact.indexOf(".") + 1 + digits;
  const kept = exact.slice(0, digits === 0 ? end - 1 : end);
  return /^50*$/.test(exact.slice(end)) && /[02468]$/.test(kept) ? kept : number.toFixed(digits);
}

function convert(value: Value, type: string, precision: string | undefined): Text {
  if (type === "f")
    return toFixed(isNumber(value) ? numberOf(value) : failFor(value, "a number"), Number(precision ?? 6));
  if (precision !== undefined) fail(`a precision with the format "${type}" is not supported`);
  if (type === "s" || type === "") return toText(value);
  if (type === "r") return represent(value);
  if (type === "x") return asInteger(value).toString(16);
  if (type !== "d" && type !== "i") fail(`the format "${type}" is not supported`);
  if (typeof value === "bigint") return String(value);
  return String(BigInt(Math.trunc(isNumber(value) ? numberOf(value) : failFor(value, "a number"))));
}

export function padWithZeros(text: Text, width: number): Text {
  const sign = /^[-+]/.test(plain(text)) ? 1 : 0;
  return new TextBuilder()
    .add(cut(text, 0, sign))
    .add(pad(cut(text, sign), width - sign, "0", ">"))
    .finish();
}

export function formatWithPercent(template: Text, given: Value): Text {
  const values = isTuple(given) ? [...given.items] : [given];
  const filled = fillFields(template, PERCENT_FIELD, ([, name, flag, width, precision, type]) => {
    if (type === "%") return "%";
    const value = name === undefined ? values.shift() : isDict(given) ? given.fields.get(name) : undefined;
    const text = convert(value === undefined ? fail("a format has too few values") : value, type || "%", precision);
    if (flag === "0" && !"sr".includes(type)) return padWithZeros(text, Number(width));
    return pad(text, Number(width), " ", flag === "-" ? "<" : ">");
  });
  const mayBeUnused = isDict(given) || isList(given) || isUndefined(given);
  return values.length > 0 && !mayBeUnused ? fail("a format has too many values") : filled;
}

export function formatWithBraces(template: Text, args: readonly Value[], keywords: Keywords): Text {
  let next = 0;
  return fillFields(template, BRACE_FIELD, ([whole, field, conversion, specification = ""]) => {
    if (field === undefined) return whole.length === 2 ? whole[0] : fail("a format has an unmatched brace");
    const [name, ...path] = field.replaceAll("]", "").split(/[.[]/);
    const found = name === "" ? args[next++] : /^\d+$/.test(name) ? args[Number(name)] : keywords.get(name);
    let value = found === undefined ? fail(`a format has no value for {${field}}`) : found;
    for (const key of path) {
      const item: Value | undefined = isAttributes(value)
        ? value.get(key)
        : findItem(value, /^\d+$/.test(key) ? Number(key) : key);
      value = item === undefined ? missing(value, key) : item;
    }
    if (conversion) value = convert(value, conversion, undefined);
    if (specification === "") return toText(value);
    const match = BRACE_SPECIFICATION.exec(specification) ?? fail(`the format "${specification}" is not supported`);
    const [, fill, align, zero, width, precision, type] = match;
    if (!isText(value) && !isNumber(value)) failFor(value, "a str or a number");
    if (type === "d") asInteger(value);
    const text = convert(typeof value === "boolean" ? Number(value) : value, type, precision);
    if (zero && !align && !isText(value)) return padWithZeros(text, Number(width));
    return pad(text, Number(width), fill ?? (zero || " "), align ?? (isText(value) ? "<" : ">"));
  });
}

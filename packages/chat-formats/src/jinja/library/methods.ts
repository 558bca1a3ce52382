// The methods of Python's `str`, `dict` and `list`. As in Jinja's sandbox, none changes a value.
import { fail } from "../errors.js";
import { equals } from "../values/compare.js";
import { getSlice, sliceBounds } from "../values/items.js";
import {
  countCharacters,
  cut,
  escapeHtml,
  isMarkup,
  isSpace,
  isText,
  join,
  plain,
  searched,
  type Text,
  withMarkup,
} from "../values/text.js";
import {
  asInteger,
  asText,
  type Dict,
  isDict,
  isList,
  isTrue,
  isTuple,
  itemsOf,
  keyOf,
  lengthOf,
  makeDict,
  Sequence,
  tuple,
  Undefined,
  type Value,
} from "../values/value.js";
import { formatWithBraces, padWithZeros } from "./format.js";
import { type Builtin, signature } from "./signature.js";
import { capitalizeWords, lower, pad, replace, split, splitLines, strip, titleCase, upper } from "./strings.js";

const string = (value: Value): string => plain(asText(value));

/** A method that looks at a text between an optional start and end. */
function searching(run: (within: string, sought: Value, offset: number) => Value, tellsPlace = false): Builtin<Text> {
  return signature({ sub: undefined, start: null, end: null }, (text, sought, start, end) => {
    if (start === null && end === null)
      return run(
        typeof sought === "string" && sought !== "" && !tellsPlace ? searched(text, sought) : plain(text),
        sought,
        0,
      );
    return run(string(getSlice(text, start, end, null)), sought, sliceBounds(lengthOf(text), start, end, 1).from);
  });
}

function finding(method: "indexOf" | "lastIndexOf", ifAbsent: () => number): Builtin<Text> {
  return searching((within, sought, offset) => {
    const at = within[method](string(sought));
    return at < 0 ? ifAbsent() : offset + countCharacters(within.slice(0, at));
  }, true);
}

function matchingEnd(method: "startsWith" | "endsWith"): Builtin<Text> {
  return searching((within, sought) =>
    isTuple(sought) ? sought.items.some((one) => within[method](string(one))) : within[method](string(sought)),
  );
}

function partitioning(fromRight: boolean): Builtin<Text> {
  return signature({ sep: undefined }, (text, separator) => {
    const [before, after] = split(text, asText(separator), 1, fromRight);
    return tuple(after !== undefined ? [before, separator, after] : fromRight ? ["", "", text] : [text, "", ""]);
  });
}

const padding = (align: string): Builtin<Text> =>
  signature({ width: undefined, fillchar: " " }, (text, width, fill) =>
    pad(text, asInteger(width), string(fill), align),
  );
const matching = (pattern: RegExp): Builtin<Text> => signature({}, (text) => pattern.test(plain(text)));
const notFound = (): never => fail("the item is not there");

type Methods<Owner> = ReadonlyMap<string, Builtin<Owner>>;

const methods = <Owner>(byName: Record<string, Builtin<Owner>>): Methods<Owner> => new Map(Object.entries(byName));

export const TEXT_METHODS: Methods<Text> = methods<Text>({
  strip: signature({ chars: null }, (text, chars) => strip(text, chars, "both")),
  lstrip: signature({ chars: null }, (text, chars) => strip(text, chars, "left")),
  rstrip: signature({ chars: null }, (text, chars) => strip(text, chars, "right")),
  split: signature({ sep: null, maxsplit: -1 }, (text, separator, limit) => split(text, separator, limit)),
  rsplit: signature({ sep: null, maxsplit: -1 }, (text, separator, limit) => split(text, separator, limit, true)),
  splitlines: signature({ keepends: false }, (text, keepsEnds) => splitLines(text, isTrue(keepsEnds))),
  partition: partitioning(false),
  rpartition: partitioning(true),
  replace: signature({ old: undefined, new: undefined, count: -1 }, (text, old, next, count) =>
    replace(text, asText(old), asText(next), asInteger(count)),
  ),
  removeprefix: signature({ prefix: undefined }, (text, prefix) =>
    plain(text).startsWith(string(prefix)) ? cut(text, string(prefix).length) : text,
  ),
  removesuffix: signature({ suffix: undefined }, (text, suffix) =>
    plain(text).endsWith(string(suffix)) ? cut(text, 0, plain(text).length - string(suffix).length) : text,
  ),
  join: signature({ iterable: undefined }, (text, items) => {
    const texts = itemsOf(items).map(asText);
    return withMarkup(join(isMarkup(text) ? texts.map(escapeHtml) : texts, text), isMarkup(text));
  }),
  format: formatWithBraces,
  startswith: matchingEnd("startsWith"),
  endswith: matchingEnd("endsWith"),
  find: finding("indexOf", () => -1),
  rfind: finding("lastIndexOf", () => -1),
  index: finding("indexOf", notFound),
  rindex: finding("lastIndexOf", notFound),
  count: searching((within, sought) =>
    string(sought) ? within.split(string(sought)).length - 1 : countCharacters(within) + 1,
  ),
  upper: signature({}, upper),
  lower: signature({}, lower),
  capitalize: signature({}, (text) => capitalizeWords(text, /.+/gs, titleCase)),
  title: signature({}, (text) => capitalizeWords(text, /\p{Cased}+/gu, titleCase)),
  ljust: padding("<"),
  rjust: padding(">"),
  center: padding("center"),
  zfill: signature({ width: undefined }, (text, width) => padWithZeros(text, asInteger(width))),
  isalpha: matching(/^\p{L}+$/u),
  isalnum: matching(/^[\p{L}\p{N}]+$/u),
  isdecimal: matching(/^\p{Nd}+$/u),
  isdigit: matching(/^[\p{Nd}²³¹⁰⁴-⁹₀-₉①-⑨]+$/u),
  isnumeric: matching(/^\p{N}+$/u),
  isascii: matching(/^\p{ASCII}*$/u),
  islower: matching(/^(?=.*\p{Lowercase})[^\p{Uppercase}\p{Lt}]*$/su),
  isupper: matching(/^(?=.*\p{Uppercase})[^\p{Lowercase}\p{Lt}]*$/su),
  isspace: signature(
    {},
    (text) => plain(text) !== "" && Array.from(plain(text)).every((one) => isSpace(one.charCodeAt(0))),
  ),
});

export function textMethod(name: string): Builtin<Text> {
  return TEXT_METHODS.get(name) ?? fail(`a str has no method "${name}"`);
}

export const fromKeys: Builtin = signature({ iterable: undefined, value: null }, (_, keys, value) =>
  makeDict(itemsOf(keys).map((key) => [key, value])),
);

export const DICT_METHODS: Methods<Dict> = methods<Dict>({
  fromkeys: fromKeys,
  get: signature({ key: undefined, default: null }, ({ fields }, key, fallback) => {
    const value = fields.get(keyOf(key) as string);
    return value === undefined ? fallback : value;
  }),
  items: signature({}, (dict) => new Sequence("dict_items", dict.pairs())),
  keys: signature({}, (dict) => new Sequence("dict_keys", dict.keys())),
  values: signature({}, (dict) => new Sequence("dict_values", [...dict.fields.values()])),
  copy: signature({}, (dict) => dict),
});

const LIST_METHODS = methods<readonly Value[]>({
  count: signature({ value: undefined }, (items, value) => items.filter((item) => equals(item, value)).length),
  index: signature({ value: undefined }, (items, value) => {
    const at = items.findIndex((item) => equals(item, value));
    return at < 0 ? notFound() : at;
  }),
  copy: signature({}, (items) => items),
});

const DICT_CHANGERS = ["clear", "pop", "popitem", "setdefault", "update"];
const LIST_CHANGERS = ["append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"];

function bind<Owner extends Value>(
  available: Methods<Owner>,
  changers: readonly string[],
  owner: Owner,
  name: string,
): Value | undefined {
  const method = available.get(name);
  if (method) return (args, keywords) => method(owner, args, keywords);
  return changers.includes(name) ? new Undefined(`"${name}" would change a value, which templates may not`) : undefined;
}

export function methodOf(owner: Value, name: string): Value | undefined {
  if (isText(owner)) return bind(TEXT_METHODS, [], owner, name);
  if (isDict(owner)) return bind(DICT_METHODS, DICT_CHANGERS, owner, name);
  if (isList(owner)) return bind(LIST_METHODS, LIST_CHANGERS, owner, name);
  return isTuple(owner) ? bind(LIST_METHODS, [], owner.items, name) : undefined;
}

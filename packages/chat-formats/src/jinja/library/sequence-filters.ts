import { fail } from "../errors.js";
import { compare, equals } from "../values/compare.js";
import { getSlice } from "../values/items.js";
import { toText } from "../values/print.js";
import { isText, join, plain } from "../values/text.js";
import {
  asInteger,
  asText,
  failFor,
  generator,
  isDict,
  isSequence,
  isTrue,
  isUndefined,
  itemsOf,
  keyOf,
  type Sequence,
  Undefined,
  type Value,
} from "../values/value.js";
import { getItem } from "./members.js";
import { add } from "./operators.js";
import { type Builtin, signature } from "./signature.js";
import { lower } from "./strings.js";
import { TESTS } from "./tests.js";

const EMPTY = new Undefined("the sequence is empty");

/** Follows a path such as `function.name` or `0`. */
export function follow(item: Value, path: Value): Value {
  if (!isText(path)) return path === null ? item : getItem(item, path);
  return plain(path)
    .split(".")
    .reduce((owner, key) => getItem(owner, /^\d+$/.test(key) ? Number(key) : key), item);
}

function sortKey(item: Value, path: Value, isCaseSensitive: Value): Value {
  const key = follow(item, path);
  return isText(key) && !isTrue(isCaseSensitive) ? lower(key) : key;
}

function sorted(items: readonly Value[], keyFor: (item: Value) => Value, isReversed: Value): Value[] {
  const direction = isTrue(isReversed) ? -1 : 1;
  const keyed = items.map((item) => ({ item, key: keyFor(item) }));
  return keyed.sort((first, second) => direction * compare(first.key, second.key)).map(({ item }) => item);
}

function extreme(isLargest: boolean): Builtin {
  return signature({ case_sensitive: false, attribute: null }, (value, isCaseSensitive, path) => {
    const items = sorted(itemsOf(value), (item) => sortKey(item, path, isCaseSensitive), isLargest);
    return items.length > 0 ? items[0] : EMPTY;
  });
}

function selecting(keeps: boolean, takesPath: boolean): Builtin {
  return (value, args, keywords) => {
    const [path, name, ...rest] = takesPath ? args : [null, ...args];
    if (path === undefined) fail("the name of the attribute is missing");
    const passes = (item: Value): Value => {
      if (name === undefined) return item;
      const test = TESTS.get(plain(asText(name))) ?? fail(`there is no test named "${plain(asText(name))}"`);
      return test(item, rest, keywords);
    };
    return generator(
      isTrue(value) ? itemsOf(value).filter((item) => isTrue(passes(follow(item, path))) === keeps) : [],
    );
  };
}

const isGenerator = (value: Value): value is Sequence => isSequence(value) && value.type === "generator";
const pairsOf = (value: Value): Value[] => (isDict(value) ? value.pairs() : failFor(value, "a dict"));

export const SEQUENCE_FILTERS: Readonly<Record<string, Builtin>> = {
  list: signature({}, itemsOf),
  items: signature({}, (value) => generator(isUndefined(value) ? [] : pairsOf(value))),
  first: signature({}, (value) => {
    const [first = EMPTY, ...rest] = itemsOf(value);
    if (isGenerator(value)) value.items = rest;
    return first;
  }),
  last: signature({}, (value) => {
    const items = isGenerator(value) ? failFor(value, "a list") : itemsOf(value);
    return items.length > 0 ? items[items.length - 1] : EMPTY;
  }),
  reverse: signature({}, (value) => {
    if (isText(value)) return getSlice(value, null, null, -1);
    return isGenerator(value) ? itemsOf(value).toReversed() : generator(itemsOf(value).toReversed());
  }),
  join: signature({ d: "", attribute: null }, (value, separator, path) =>
    join(
      itemsOf(value).map((item) => toText(follow(item, path))),
      toText(separator),
    ),
  ),
  sum: signature({ attribute: null, start: 0 }, (value, path, start) =>
    itemsOf(value).reduce((sum, item) => add(sum, follow(item, path)), start),
  ),
  min: extreme(false),
  max: extreme(true),
  sort: signature(
    { reverse: false, case_sensitive: false, attribute: null },
    (value, isReversed, isCaseSensitive, path) => {
      const paths = isText(path) ? plain(path).split(",") : [path];
      return sorted(itemsOf(value), (item) => paths.map((one) => sortKey(item, one, isCaseSensitive)), isReversed);
    },
  ),
  dictsort: signature({ case_sensitive: false, by: "key", reverse: false }, (value, isCaseSensitive, by, isReversed) =>
    sorted(pairsOf(value), (pair) => sortKey(pair, equals(by, "value") ? 1 : 0, isCaseSensitive), isReversed),
  ),
  unique: signature({ case_sensitive: false, attribute: null }, (value, isCaseSensitive, path) => {
    const seen = new Set<unknown>();
    return generator(
      itemsOf(value).filter((item) => {
        const key = sortKey(item, path, isCaseSensitive);
        return seen.size < seen.add(isSequence(key) ? plain(toText(key)) : keyOf(key)).size;
      }),
    );
  }),
  batch: signature({ linecount: undefined }, (value, count) => {
    const items = itemsOf(value);
    const size = asInteger(count) > 0 ? asInteger(count) : fail("a batch needs a size above zero");
    return generator(
      Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size)),
    );
  }),
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
};

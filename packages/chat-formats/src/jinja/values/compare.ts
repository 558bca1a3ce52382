// Python's equality, order and `in`.
import { compareCodePoints } from "@x/contracts";
import { fail } from "../errors.js";
import { isText, plain, searched, type Text } from "./text.js";
import {
  asText,
  isDict,
  isList,
  isNumber,
  isSequence,
  isUndefined,
  itemsOf,
  keyOf,
  numberOf,
  typeName,
  type Value,
} from "./value.js";

/** The items of two lists, or of two sequences of one kind. */
function itemsOfBoth(left: Value, right: Value): [readonly Value[], readonly Value[]] | undefined {
  if (isList(left) && isList(right)) return [left, right];
  const areAlike = isSequence(left) && isSequence(right) && left.type === right.type;
  return areAlike && left.type !== "generator" ? [left.items, right.items] : undefined;
}

function equalTexts(left: Text, right: Text): boolean {
  return typeof left === "string" ? searched(right, left) === left : searched(left, plain(right)) === plain(right);
}

export function equals(left: Value, right: Value): boolean {
  if (isText(left)) return isText(right) && equalTexts(left, right);
  if (left === right) return true;
  if (isNumber(left)) return isNumber(right) && compare(left, right) === 0;
  if (isUndefined(left)) return isUndefined(right);
  if (isDict(left) && isDict(right)) {
    const hasSame = ([key, value]: [Value, Value]): boolean => {
      const other = right.fields.get(key as string);
      return other !== undefined && equals(value, other);
    };
    return left.fields.size === right.fields.size && [...left.fields].every(hasSame);
  }
  const [first, second] = itemsOfBoth(left, right) ?? [];
  if (!first || first.length !== second?.length) return false;
  return first.every((item, at) => equals(item, second[at]));
}

/** Negative, zero or positive; NaN where a number is. */
export function compare(left: Value, right: Value): number {
  if (isNumber(left) && isNumber(right)) {
    const first = typeof left === "bigint" ? left : numberOf(left);
    const second = typeof right === "bigint" ? right : numberOf(right);
    return first < second ? -1 : first > second ? 1 : first >= second ? 0 : Number.NaN;
  }
  if (isText(left) && isText(right)) return compareCodePoints(plain(left), plain(right));
  const [first, second] =
    itemsOfBoth(left, right) ?? fail(`a ${typeName(left)} and a ${typeName(right)} cannot be ordered`);
  const at = first.findIndex((item, index) => index >= second.length || !equals(item, second[index]));
  return at < 0 || at >= second.length ? first.length - second.length : compare(first[at], second[at]);
}

export function contains(container: Value, item: Value): boolean {
  if (isText(container)) {
    const needle = plain(asText(item));
    return searched(container, needle).includes(needle);
  }
  if (isDict(container)) return container.fields.has(keyOf(item) as string);
  return itemsOf(container).some((other) => equals(other, item));
}

export const COMPARISONS = {
  "==": equals,
  "!=": (left, right): boolean => !equals(left, right),
  "<": (left, right): boolean => compare(left, right) < 0,
  "<=": (left, right): boolean => compare(left, right) <= 0,
  ">": (left, right): boolean => compare(left, right) > 0,
  ">=": (left, right): boolean => compare(left, right) >= 0,
  in: (left, right): boolean => contains(right, left),
  "not in": (left, right): boolean => !contains(right, left),
} satisfies Record<string, (left: Value, right: Value) => boolean>;

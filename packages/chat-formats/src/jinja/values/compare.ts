import { compareCodePoints } from "@x/contracts";
import { fail, nested } from "../budget.js";
import { isText, plain } from "./text.js";
import {
  asText,
  charged,
  Dict,
  isList,
  isNumber,
  itemsOf,
  keyOf,
  numberOf,
  Sequence,
  typeName,
  Undefined,
  type Value,
} from "./value.js";

/** The items of two lists, or of two sequences of one kind. */
function itemsOfBoth(left: Value, right: Value): [readonly Value[], readonly Value[]] | undefined {
  if (isList(left) && isList(right)) return [charged(left), right];
  const areAlike = left instanceof Sequence && right instanceof Sequence && left.kind === right.kind;
  return areAlike && left.kind !== "generator" ? [charged(left.items), right.items] : undefined;
}

export function equals(left: Value, right: Value): boolean {
  if (isText(left)) return isText(right) && plain(left) === plain(charged(right));
  if (left === right) return true;
  if (isNumber(left)) return isNumber(right) && compare(left, right) === 0;
  if (left instanceof Undefined) return right instanceof Undefined;
  if (left instanceof Dict && right instanceof Dict) {
    const hasSame = ([key, value]: [Value, Value]): boolean => {
      const other = right.fields.get(key as string);
      return other !== undefined && equals(value, other);
    };
    return left.fields.size === right.fields.size && nested(() => [...charged(left).fields].every(hasSame));
  }
  const [first, second] = itemsOfBoth(left, right) ?? [];
  if (!first || first.length !== second?.length) return false;
  return nested(() => first.every((item, at) => equals(item, second[at])));
}

/** Negative, zero or positive; NaN where a number is. */
export function compare(left: Value, right: Value): number {
  if (isNumber(left) && isNumber(right)) {
    const first = typeof left === "bigint" ? left : numberOf(left);
    const second = typeof right === "bigint" ? right : numberOf(right);
    return first < second ? -1 : first > second ? 1 : first >= second ? 0 : Number.NaN;
  }
  if (isText(left) && isText(right)) return compareCodePoints(plain(charged(left)), plain(right));
  const [first, second] =
    itemsOfBoth(left, right) ?? fail(`a ${typeName(left)} and a ${typeName(right)} cannot be ordered`);
  const at = first.findIndex((item, index) => index >= second.length || !equals(item, second[index]));
  return at < 0 || at >= second.length ? first.length - second.length : nested(() => compare(first[at], second[at]));
}

export function contains(container: Value, item: Value): boolean {
  if (isText(container)) return plain(charged(container)).includes(plain(asText(item)));
  if (container instanceof Dict) return container.fields.has(keyOf(item) as string);
  return charged(itemsOf(container)).some((other) => equals(other, item));
}

export const COMPARISONS: ReadonlyMap<string, (left: Value, right: Value) => boolean> = new Map([
  ["==", equals],
  ["!=", (left, right): boolean => !equals(left, right)],
  ["<", (left, right): boolean => compare(left, right) < 0],
  ["<=", (left, right): boolean => compare(left, right) <= 0],
  [">", (left, right): boolean => compare(left, right) > 0],
  [">=", (left, right): boolean => compare(left, right) >= 0],
  ["in", (left, right): boolean => contains(right, left)],
  ["not in", (left, right): boolean => !contains(right, left)],
]);

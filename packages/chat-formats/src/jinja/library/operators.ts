// Python's arithmetic, and what its operators do with texts and lists.
import { checkItemCount, checkLength, fail } from "../errors.js";
import { concat, escapeHtml, isMarkup, isText, join, plain, withMarkup } from "../values/text.js";
import {
  asInteger,
  asText,
  isFloat,
  isList,
  isNumber,
  isTuple,
  isUndefined,
  makeFloat,
  makeInteger,
  numberOf,
  tuple,
  typeName,
  type Value,
} from "../values/value.js";
import { formatWithPercent } from "./format.js";

type Operator = (left: Value, right: Value) => Value;

/** About the 4,300 digits that Python will print. */
const MAX_INTEGER = 1n << 14_280n;

function onNumbers(
  sign: string,
  onFloats: (a: number, b: number) => number,
  onIntegers?: (a: bigint, b: bigint) => bigint | undefined,
): Operator {
  const divides = "//%".includes(sign);
  return (left, right) => {
    if (!isNumber(left) || !isNumber(right)) {
      const missing = [left, right].find((operand) => isUndefined(operand));
      return fail(missing?.reason ?? `${sign} does not work on a ${typeName(left)} and a ${typeName(right)}`);
    }
    if (divides && numberOf(right) === 0) fail("division by zero");
    const result = onFloats(numberOf(left), numberOf(right));
    if (!onIntegers || isFloat(left) || isFloat(right)) return makeFloat(result);
    if (typeof left === "number" && typeof right === "number" && sign !== "**" && Number.isSafeInteger(result))
      return result + 0;
    const exact = onIntegers(BigInt(left as number), BigInt(right as number));
    if (exact === undefined) return makeFloat(result);
    return exact < MAX_INTEGER && exact > -MAX_INTEGER ? makeInteger(exact) : fail("an int is too large");
  };
}

/** Python's remainder has the sign of the divisor. */
function remainder(a: number, b: number): number {
  const rest = a % b;
  return rest !== 0 && rest < 0 !== b < 0 ? rest + b : rest;
}

const bigRemainder = (a: bigint, b: bigint): bigint => ((a % b) + b) % b;

function bigPower(base: bigint, exponent: bigint): bigint | undefined {
  if (exponent < 0n) return undefined;
  return (base.toString(2).length - 2) * Number(exponent) > 15_000 || exponent > 15_000n
    ? MAX_INTEGER
    : base ** exponent;
}

const addNumbers = onNumbers(
  "+",
  (a, b) => a + b,
  (a, b) => a + b,
);
const multiplyNumbers = onNumbers(
  "*",
  (a, b) => a * b,
  (a, b) => a * b,
);
const remainderOfNumbers = onNumbers("%", remainder, bigRemainder);

export function add(left: Value, right: Value): Value {
  if (isText(left) && isText(right)) {
    if (!isMarkup(left) && !isMarkup(right)) return concat(left, right);
    return withMarkup(concat(escapeHtml(left), escapeHtml(right)), true);
  }
  if (isList(left) && isList(right)) return joinLists(left, right);
  return isTuple(left) && isTuple(right) ? tuple(joinLists(left.items, right.items)) : addNumbers(left, right);
}

function joinLists(left: readonly Value[], right: readonly Value[]): Value[] {
  checkItemCount(left.length + right.length);
  return left.concat(right);
}

function multiply(left: Value, right: Value): Value {
  const [repeated, count] = isNumber(left) ? [right, left] : [left, right];
  if (!isText(repeated) && !isList(repeated) && !isTuple(repeated)) return multiplyNumbers(left, right);
  const times = Math.max(0, asInteger(count));
  if (isText(repeated)) checkLength(times * plain(repeated).length);
  if (typeof repeated === "string") return repeated.repeat(times);
  const items = isText(repeated) ? [repeated] : isList(repeated) ? repeated : repeated.items;
  checkItemCount(times * items.length);
  const copies = Array.from({ length: times * items.length }, (_, at) => items[at % items.length]);
  if (isText(repeated)) return withMarkup(join(copies.filter(isText)), repeated.isMarkup);
  return isList(repeated) ? copies : tuple(copies);
}

export const OPERATORS: Readonly<Record<string, Operator>> = {
  "+": add,
  "~": (left, right) => concat(asText(left), asText(right)),
  "-": onNumbers(
    "-",
    (a, b) => a - b,
    (a, b) => a - b,
  ),
  "*": multiply,
  "/": onNumbers("/", (a, b) => a / b),
  "//": onNumbers(
    "//",
    (a, b) => Math.round((a - remainder(a, b)) / b),
    (a, b) => (a - bigRemainder(a, b)) / b,
  ),
  "%": (left, right) => (isText(left) ? formatWithPercent(left, right) : remainderOfNumbers(left, right)),
  "**": onNumbers("**", (a, b) => a ** b, bigPower),
};

export function applySign(sign: -1 | 1, value: Value): Value {
  return multiplyNumbers(value, sign);
}

import { fail } from "../errors.js";
import { COMPARISONS, equals } from "../values/compare.js";
import { toText } from "../values/print.js";
import { isMarkup, isText } from "../values/text.js";
import {
  isAttributes,
  isDict,
  isFloat,
  isIterable,
  isNumber,
  isSequence,
  isUndefined,
  typeName,
  type Value,
} from "../values/value.js";
import { textMethod } from "./methods.js";
import { OPERATORS } from "./operators.js";
import { type Builtin, signature } from "./signature.js";

const is =
  (test: (value: Value) => boolean): Builtin =>
  (value, args, keywords): boolean =>
    args.length + keywords.size > 0 ? fail("the test takes no argument") : test(value);
const leaves = (value: Value, divisor: Value, rest: number): boolean => equals(OPERATORS["%"](value, divisor), rest);

const COMPARISON_NAMES = {
  "==": ["eq", "equalto"],
  "!=": ["ne"],
  "<": ["lt", "lessthan"],
  "<=": ["le"],
  ">": ["gt", "greaterthan"],
  ">=": ["ge"],
  in: [],
};

/** The tests that take no argument. */
export const PREDICATES: ReadonlyMap<string, (value: Value) => boolean> = new Map(
  Object.entries<(value: Value) => boolean>({
    defined: (value) => !isUndefined(value),
    undefined: (value) => isUndefined(value),
    none: (value) => value === null,
    true: (value) => value === true,
    false: (value) => value === false,
    boolean: (value) => typeof value === "boolean",
    integer: (value) => typeName(value) === "int",
    float: isFloat,
    number: isNumber,
    string: isText,
    mapping: (value) => isDict(value),
    iterable: isIterable,
    sequence: (value) => (isSequence(value) ? ["tuple", "range"].includes(value.type) : isIterable(value)),
    callable: (value) =>
      typeof value === "function" || (isAttributes(value) && value.call !== undefined) || isUndefined(value),
    escaped: (value) => isText(value) && isMarkup(value),
    odd: (value) => leaves(value, 2, 1),
    even: (value) => leaves(value, 2, 0),
  }),
);

/** What may follow `is`. */
export const TESTS: ReadonlyMap<string, Builtin> = new Map([
  ...Array.from(PREDICATES, ([name, test]): [string, Builtin] => [name, is(test)]),
  ...Object.entries<Builtin>({
    divisibleby: signature({ num: undefined }, (value, divisor) => leaves(value, divisor, 0)),
    sameas: signature({ other: undefined }, (value, other) => value === other),
    lower: (value, args, keywords) => textMethod("islower")(toText(value), args, keywords),
    upper: (value, args, keywords) => textMethod("isupper")(toText(value), args, keywords),
  }),
  ...Object.entries(COMPARISON_NAMES).flatMap(([sign, names]) => {
    const test = signature({ other: undefined }, (value: Value, other) =>
      COMPARISONS[sign as keyof typeof COMPARISON_NAMES](value, other),
    );
    return [sign, ...names].map((name): [string, Builtin] => [name, test]);
  }),
]);

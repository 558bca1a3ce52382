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

/** What may follow `is`. */
export const TESTS: ReadonlyMap<string, Builtin> = new Map([
  ...Object.entries<Builtin>({
    defined: is((value) => !isUndefined(value)),
    undefined: is((value) => isUndefined(value)),
    none: is((value) => value === null),
    true: is((value) => value === true),
    false: is((value) => value === false),
    boolean: is((value) => typeof value === "boolean"),
    integer: is((value) => typeName(value) === "int"),
    float: is(isFloat),
    number: is(isNumber),
    string: is(isText),
    mapping: is((value) => isDict(value)),
    iterable: is(isIterable),
    sequence: is((value) => (isSequence(value) ? ["tuple", "range"].includes(value.type) : isIterable(value))),
    callable: is(
      (value) => typeof value === "function" || (isAttributes(value) && value.call !== undefined) || isUndefined(value),
    ),
    escaped: is((value) => isText(value) && isMarkup(value)),
    odd: is((value) => leaves(value, 2, 1)),
    even: is((value) => leaves(value, 2, 0)),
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

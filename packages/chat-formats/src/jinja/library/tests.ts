import { OPERATORS } from "../values/arithmetic.js";
import { COMPARISONS, equals } from "../values/compare.js";
import { toText } from "../values/print.js";
import { isMarkup, isText } from "../values/text.js";
import { Dict, isFloat, isIterable, isNumber, Sequence, typeName, Undefined, type Value } from "../values/value.js";
import { TEXT_METHODS } from "./methods.js";
import { type Builtin, signature } from "./signature.js";

const is = (test: (value: Value) => boolean): Builtin => signature({}, test);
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
    defined: is((value) => !(value instanceof Undefined)),
    undefined: is((value) => value instanceof Undefined),
    none: is((value) => value === null),
    true: is((value) => value === true),
    false: is((value) => value === false),
    boolean: is((value) => typeof value === "boolean"),
    integer: is((value) => typeName(value) === "int"),
    float: is(isFloat),
    number: is(isNumber),
    string: is(isText),
    mapping: is((value) => value instanceof Dict),
    iterable: is(isIterable),
    sequence: is((value) => (value instanceof Sequence ? ["tuple", "range"].includes(value.kind) : isIterable(value))),
    callable: is((value) => typeof value === "function" || value instanceof Undefined),
    escaped: is((value) => isText(value) && isMarkup(value)),
    odd: is((value) => leaves(value, 2, 1)),
    even: is((value) => leaves(value, 2, 0)),
    divisibleby: signature({ num: undefined }, (value, divisor) => leaves(value, divisor, 0)),
    sameas: signature({ other: undefined }, (value, other) => value === other),
    lower: (value, args, keywords) => TEXT_METHODS.islower(toText(value), args, keywords),
    upper: (value, args, keywords) => TEXT_METHODS.isupper(toText(value), args, keywords),
  }),
  ...Object.entries(COMPARISON_NAMES).flatMap(([sign, names]) => {
    const test = signature(
      { other: undefined },
      (value: Value, other) => COMPARISONS.get(sign)?.(value, other) === true,
    );
    return [sign, ...names].map((name): [string, Builtin] => [name, test]);
  }),
]);

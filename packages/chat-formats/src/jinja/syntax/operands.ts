// What operators work on: a literal or a name, with its attributes, calls, filters and tests.
import { fail } from "../budget.js";
import { FILTERS } from "../library/filters.js";
import type { Builtin } from "../library/signature.js";
import { TESTS } from "../library/tests.js";
import { applySign } from "../values/arithmetic.js";
import { attributeGetter, getItem, getSlice } from "../values/members.js";
import { charged, isList, makeDict, NO_KEYWORDS, tuple, Undefined, type Value } from "../values/value.js";
import { type Arguments, call, NO_ARGUMENTS, parseArguments } from "./calls.js";
import { parseExpression, parseTuple } from "./expressions.js";
import { CONSTANTS, readNumber, readString } from "./literals.js";
import type { Expression, Parser, Scope } from "./parser.js";

/** A filter with its arguments. */
export type Applied = (value: Value, scope: Scope) => Value;

const constant =
  (value: Value): Expression =>
  (): Value =>
    value;

export function parseOperand(parser: Parser): Expression {
  let expression = parseSigned(parser);
  for (;;) {
    const operand = expression;
    if (parser.sees("(")) {
      expression = parseSuffixes(parser, operand);
      continue;
    }
    const apply = parser.takes("|") ? parseFilter(parser) : parser.takes("is") ? parseTest(parser) : undefined;
    if (!apply) return expression;
    expression = (scope): Value => apply(operand(scope), scope);
  }
}

function parseSigned(parser: Parser): Expression {
  const sign = parser.takes("-") ? -1 : parser.takes("+") ? 1 : 0;
  if (sign === 0) return parseSuffixes(parser, parsePrimary(parser));
  const operand = parser.nested(() => parseSigned(parser));
  return (scope) => applySign(sign, operand(scope));
}

function parsePrimary(parser: Parser): Expression {
  const { kind, text } = parser.token;
  if (kind === "number") return constant(readNumber(parser.tokens[parser.at++]));
  if (kind === "string") {
    let joined = "";
    while (parser.token.kind === "string") joined += readString(parser.tokens[parser.at++]);
    return constant(joined);
  }
  if (kind === "name") {
    parser.at++;
    return CONSTANTS.has(text) ? constant(CONSTANTS.get(text) ?? null) : variable(parser, text);
  }
  if (parser.takes("(")) {
    const inner = parser.sees(")") ? constant(tuple([])) : parseTuple(parser);
    parser.expect(")");
    return inner;
  }
  if (parser.takes("[")) {
    const items = parser.list("]", () => parseExpression(parser));
    return (scope) => items.map((item) => item(scope));
  }
  if (!parser.takes("{")) throw parser.unexpected("a value");
  const pairs = parser.list("}", () => {
    const key = parseExpression(parser);
    parser.expect(":");
    return [key, parseExpression(parser)];
  });
  return (scope) => makeDict(pairs.map(([key, value]) => [key(scope), value(scope)]));
}

export function variable(parser: Parser, name: string): Expression {
  const slot = parser.slotOf(name);
  const absent = new Undefined(`"${name}" is undefined`);
  return (scope) => {
    const value = scope[slot];
    return value === undefined ? absent : value;
  };
}

function parseSuffixes(parser: Parser, first: Expression): Expression {
  for (let expression = first; ; ) {
    const owner = expression;
    if (parser.takes("[")) {
      expression = parseSubscript(parser, owner);
    } else if (parser.sees("(")) {
      const { positional, keywords } = parseArguments(parser);
      expression = (scope): Value => call(owner(scope), positional(scope), keywords(scope));
    } else if (!parser.takes(".")) {
      return expression;
    } else if (parser.token.kind === "number") {
      const index = readNumber(parser.tokens[parser.at++]);
      expression = (scope): Value => getItem(owner(scope), index);
    } else {
      const get = attributeGetter(parser.name());
      expression = (scope): Value => get(owner(scope));
    }
  }
}

function parseSubscript(parser: Parser, owner: Expression): Expression {
  const bound = (): Expression => (parser.sees(":") || parser.sees("]") ? constant(null) : parseExpression(parser));
  const start = bound();
  if (parser.takes("]")) return (scope) => getItem(owner(scope), start(scope));
  parser.expect(":");
  const stop = bound();
  const step = parser.takes(":") ? bound() : constant(null);
  parser.expect("]");
  return (scope) => getSlice(owner(scope), start(scope), stop(scope), step(scope));
}

function lookUp(parser: Parser, builtins: ReadonlyMap<string, Builtin>, kind: string): Builtin {
  const { token } = parser;
  const builtin = builtins.get(parser.name());
  if (!builtin) parser.unknownNames.push(token);
  return builtin ?? ((): never => fail(`there is no ${kind} named "${token.text}"`));
}

export function parseFilter(parser: Parser): Applied {
  const isLength = parser.sees("length");
  const filter = lookUp(parser, FILTERS, "filter");
  const { positional, keywords } = parser.sees("(") ? parseArguments(parser) : NO_ARGUMENTS;
  // Templates ask for the number of messages in every round of a loop over them, which costs nothing.
  return (value, scope) =>
    charged(filter(isLength && isList(value) ? value : charged(value), positional(scope), keywords(scope)));
}

function parseTest(parser: Parser): Applied {
  const isNegated = parser.takes("not");
  const test = lookUp(parser, TESTS, "test");
  const { positional, keywords } = parseTestArguments(parser);
  return (value, scope) => test(value, positional(scope), keywords(scope)) !== isNegated;
}

function parseTestArguments(parser: Parser): Arguments {
  if (parser.sees("(")) return parseArguments(parser);
  const { kind, text } = parser.token;
  const startsValue = kind === "name" ? !["else", "or", "and"].includes(text) : kind === "string" || kind === "number";
  if (!startsValue && !parser.sees("[") && !parser.sees("{")) return NO_ARGUMENTS;
  const only = parseSuffixes(parser, parsePrimary(parser));
  return { positional: (scope) => [only(scope)], keywords: () => NO_KEYWORDS };
}

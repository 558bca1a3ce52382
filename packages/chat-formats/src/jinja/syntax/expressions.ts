// Operators, from the loosest to the tightest. Each function reads its part of the grammar and returns its closure.
import { OPERATORS } from "../values/arithmetic.js";
import { COMPARISONS } from "../values/compare.js";
import { toText } from "../values/print.js";
import { concat } from "../values/text.js";
import { isTrue, tuple, Undefined, type Value } from "../values/value.js";
import { parseOperand } from "./operands.js";
import type { Expression, Parser } from "./parser.js";

const NO_ELSE = new Undefined("an inline if was false, and has no else");
const LEVELS: readonly (readonly string[])[] = [["+", "-"], ["~"], ["*", "/", "//", "%"], ["**"]];

/** An expression, or several with commas between them, which make a tuple. */
export function parseTuple(parser: Parser, parseItem: (parser: Parser) => Expression = parseExpression): Expression {
  const items = [parseItem(parser)];
  if (!parser.sees(",")) return items[0];
  while (parser.takes(",") && parser.token.kind !== "close" && !parser.sees(")")) items.push(parseItem(parser));
  return (scope) => tuple(items.map((item) => item(scope)));
}

export function parseExpression(parser: Parser): Expression {
  const unknownBefore = parser.unknownNames.length;
  let expression = parseOr(parser);
  while (parser.takes("if")) {
    const ifTrue = expression;
    const condition = parseOr(parser);
    const ifFalse = parser.takes("else") ? parser.nested(() => parseExpression(parser)) : (): Value => NO_ELSE;
    expression = (scope): Value => (isTrue(condition(scope)) ? ifTrue(scope) : ifFalse(scope));
    parser.unknownNames.length = unknownBefore;
  }
  return expression;
}

export function parseOr(parser: Parser): Expression {
  return parser.nested(() => parseLogic(parser, "or", () => parseLogic(parser, "and", () => parseNot(parser))));
}

function parseLogic(parser: Parser, word: "and" | "or", parseSide: () => Expression): Expression {
  let expression = parseSide();
  const decidesIf = word === "or";
  while (parser.takes(word)) {
    const [left, right] = [expression, parseSide()];
    expression = (scope): Value => {
      const value = left(scope);
      return isTrue(value) === decidesIf ? value : right(scope);
    };
  }
  return expression;
}

function parseNot(parser: Parser): Expression {
  if (!parser.takes("not")) return parseComparison(parser);
  const operand = parser.nested(() => parseNot(parser));
  return (scope) => !isTrue(operand(scope));
}

function parseComparison(parser: Parser): Expression {
  const first = parseBinary(parser, 0);
  const links: { holds: (left: Value, right: Value) => boolean; operand: Expression }[] = [];
  for (;;) {
    const isNegated = parser.sees("not") && parser.sees("in", 1);
    const holds = COMPARISONS.get(isNegated ? "not in" : parser.token.text);
    if (!holds) break;
    parser.at += isNegated ? 2 : 1;
    links.push({ holds, operand: parseBinary(parser, 0) });
  }
  if (links.length === 0) return first;
  return (scope) => {
    let left = first(scope);
    for (let at = 0; at < links.length; at++) {
      const right = links[at].operand(scope);
      if (!links[at].holds(left, right)) return false;
      left = right;
    }
    return true;
  };
}

function parseBinary(parser: Parser, level: number): Expression {
  if (level === LEVELS.length) return parseOperand(parser);
  let expression = parseBinary(parser, level + 1);
  while (LEVELS[level].includes(parser.token.text)) {
    const sign = parser.tokens[parser.at++].text;
    const apply =
      sign === "~" ? (left: Value, right: Value): Value => concat(toText(left), toText(right)) : OPERATORS[sign];
    const [left, right] = [expression, parseBinary(parser, level + 1)];
    expression = (scope): Value => apply(left(scope), right(scope));
  }
  return expression;
}

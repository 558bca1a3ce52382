import { fail, spend } from "../budget.js";
import { toText } from "../values/print.js";
import { failFor, isTrue, itemsOf, Namespace, type Value } from "../values/value.js";
import { capture, parseBody, parseScopedBody, type Statement } from "./blocks.js";
import { parseExpression, parseOr, parseTuple } from "./expressions.js";
import { syntaxError } from "./lex.js";
import { parseFor } from "./loops.js";
import { parseCallBlock, parseMacro } from "./macros.js";
import { type Applied, parseFilter, variable } from "./operands.js";
import type { Expression, Parser, Scope } from "./parser.js";

export type Target = (scope: Scope, value: Value) => void;

/** Reads from a tag's name up to the delimiter that closes its last tag. */
export function parseStatement(parser: Parser): Statement {
  const { position } = parser.token;
  const name = parser.name();
  switch (name) {
    case "if":
      return parseIf(parser);
    case "for":
      return parseFor(parser);
    case "set":
      return parseSet(parser);
    case "macro":
      return parseMacro(parser);
    case "call":
      return parseCallBlock(parser);
    case "with":
      return parseWith(parser);
    case "filter":
    case "generation": {
      const text = parseCaptured(parser, name, name === "filter" ? [parseFilter(parser)] : []);
      return (scope, output) => void output.add(toText(text(scope)));
    }
    case "break":
    case "continue":
      if (parser.loopDepth === 0) throw syntaxError(`"${name}" is outside a loop`, position);
      return () => name;
    default:
      throw syntaxError(`the tag "${name}" is unknown, or out of place`, position);
  }
}

function parseIf(parser: Parser): Statement {
  const unknownBefore = parser.unknownNames.length;
  const branches: { condition: Expression; body: Statement }[] = [];
  do branches.push({ condition: parseTuple(parser, parseOr), body: parseBody(parser, "elif", "else", "endif") });
  while (parser.takes("elif"));
  const otherwise = parser.takes("else") ? parseBody(parser, "endif") : undefined;
  parser.expect("endif");
  parser.unknownNames.length = unknownBefore;
  return (scope, output) => {
    for (let at = 0; at < branches.length; at++) {
      if (isTrue(branches[at].condition(scope))) return branches[at].body(scope, output);
    }
    return otherwise?.(scope, output);
  };
}

/** What is assigned to: a name, a namespace's field, or several of them. */
export function parseTarget(parser: Parser): Target {
  const targets = [parseSingleTarget(parser)];
  if (!parser.sees(",")) return targets[0];
  while (parser.takes(",") && !["in", "=", ")"].includes(parser.token.text)) targets.push(parseSingleTarget(parser));
  return (scope, value) => {
    const items = itemsOf(value);
    if (items.length !== targets.length) fail(`${items.length} values cannot be unpacked into ${targets.length} names`);
    for (let at = 0; at < items.length; at++) targets[at](scope, items[at]);
  };
}

function parseSingleTarget(parser: Parser): Target {
  if (parser.takes("(")) {
    const inner = parser.nested(() => parseTarget(parser));
    parser.expect(")");
    return inner;
  }
  const name = parser.name();
  const slot = parser.slotOf(name);
  if (!parser.takes(".")) {
    return (scope, value) => {
      scope[slot] = value;
    };
  }
  const owner = variable(parser, name);
  const field = parser.name();
  return (scope, value) => {
    const namespace = owner(scope);
    (namespace instanceof Namespace ? namespace : failFor(namespace, "a namespace")).fields.set(field, value);
  };
}

function parseSet(parser: Parser): Statement {
  const assign = parseTarget(parser);
  const value = parser.takes("=") ? parseTuple(parser) : parseCaptured(parser, "set", []);
  return (scope) => void assign(scope, value(scope));
}

/** A block's output, put through filters. */
function parseCaptured(parser: Parser, tag: string, filters: Applied[]): Expression {
  while (parser.takes("|")) filters.push(parseFilter(parser));
  const body = parseScopedBody(parser, `end${tag}`);
  parser.expect(`end${tag}`);
  return (scope) => filters.reduce<Value>((value, apply) => apply(value, scope), capture(body, innerScope(scope)));
}

function parseWith(parser: Parser): Statement {
  const bindings: [Target, Expression][] = [];
  while (!parser.sees("%}")) {
    if (bindings.length > 0) parser.expect(",");
    const assign = parseTarget(parser);
    parser.expect("=");
    bindings.push([assign, parseExpression(parser)]);
  }
  const body = parseScopedBody(parser, "endwith");
  parser.expect("endwith");
  return (scope, output) => {
    const inner = innerScope(scope);
    for (const [assign, value] of bindings) assign(inner, value(scope));
    return body(inner, output);
  };
}

export function innerScope(scope: Scope): Scope {
  spend(8 + (scope.length >> 3));
  return scope.slice();
}

import { Loop } from "../values/loop.js";
import { Dict, failFor, itemsOf, type Keywords, NO_KEYWORDS, type Value } from "../values/value.js";
import { parseExpression } from "./expressions.js";
import type { Expression, Parser, Scope } from "./parser.js";

export interface Arguments {
  readonly positional: (scope: Scope) => readonly Value[];
  readonly keywords: (scope: Scope) => Keywords;
}

const NO_VALUES: readonly Value[] = [];

export const NO_ARGUMENTS: Arguments = { positional: () => NO_VALUES, keywords: () => NO_KEYWORDS };

export function parseArguments(parser: Parser): Arguments {
  const plain: Expression[] = [];
  const named: [string, Expression][] = [];
  let spreadList: Expression | undefined;
  let spreadDict: Expression | undefined;
  parser.expect("(");
  parser.list(")", () => {
    if (parser.takes("*")) {
      spreadList = parseExpression(parser);
    } else if (parser.takes("**")) {
      spreadDict = parseExpression(parser);
    } else if (parser.sees("=", 1)) {
      const name = parser.name();
      parser.expect("=");
      named.push([name, parseExpression(parser)]);
    } else {
      if (named.length > 0) throw parser.unexpected("a named argument");
      plain.push(parseExpression(parser));
    }
  });

  function positional(scope: Scope): readonly Value[] {
    const values = plain.map((argument) => argument(scope));
    return spreadList ? values.concat(itemsOf(spreadList(scope))) : values;
  }

  function keywords(scope: Scope): Keywords {
    const values = new Map<string, Value>();
    for (const [name, argument] of named) values.set(name, argument(scope));
    const dict = spreadDict?.(scope);
    if (dict === undefined) return values;
    for (const [key, value] of dict instanceof Dict ? dict.fields : failFor(dict, "a dict"))
      values.set(String(key), value);
    return values;
  }

  return { positional, keywords: named.length > 0 || spreadDict ? keywords : NO_ARGUMENTS.keywords };
}

export function call(callee: Value, args: readonly Value[], keywords: Keywords): Value {
  if (typeof callee === "function") return callee(args, keywords);
  return callee instanceof Loop && callee.recurse ? callee.recurse(args[0] ?? null) : failFor(callee, "a function");
}

import { current, fail, nested, spend } from "../budget.js";
import { toText } from "../values/print.js";
import { type Callable, Dict, tuple } from "../values/value.js";
import { capture, parseScopedBody, type Statement } from "./blocks.js";
import { call, parseArguments } from "./calls.js";
import { parseExpression } from "./expressions.js";
import { variable } from "./operands.js";
import type { Expression, Parser, Scope } from "./parser.js";
import { innerScope } from "./statements.js";

interface Parameter {
  readonly name: string;
  readonly slot: number;
  readonly fallback: Expression | undefined;
}

export function parseMacro(parser: Parser): Statement {
  const name = parser.name();
  const slot = parser.slotOf(name);
  const define = parseMacroBody(parser, name, parseParameters(parser), "endmacro");
  return (scope) => {
    scope[slot] = define(scope);
    return undefined;
  };
}

export function parseCallBlock(parser: Parser): Statement {
  const parameters = parser.sees("(") ? parseParameters(parser) : [];
  const callee = variable(parser, parser.name());
  const { positional, keywords } = parseArguments(parser);
  const defineCaller = parseMacroBody(parser, "caller", parameters, "endcall");
  return (scope, output) => {
    const withCaller = new Map(keywords(scope)).set("caller", defineCaller(scope));
    return void output.add(toText(call(callee(scope), positional(scope), withCaller)));
  };
}

function parseParameters(parser: Parser): Parameter[] {
  parser.expect("(");
  return parser.list(")", () => {
    const name = parser.name();
    return { name, slot: parser.slotOf(name), fallback: parser.takes("=") ? parseExpression(parser) : undefined };
  });
}

/** The macro sees the scope that defines it, as that stands at the time of the call. */
function parseMacroBody(
  parser: Parser,
  name: string,
  parameters: readonly Parameter[],
  ending: string,
): (scope: Scope) => Callable {
  const { at: firstToken, loopDepth } = parser;
  parser.loopDepth = 0;
  const body = parseScopedBody(parser, ending);
  parser.loopDepth = loopDepth;
  parser.expect(ending);
  const tokens = parser.tokens.slice(firstToken, parser.at);
  // A macro takes further arguments only if its body names the variable that holds them.
  const [varargs, kwargs, caller] = ["varargs", "kwargs", "caller"].map((special) => {
    const isNamed = tokens.some(({ kind, text }) => kind === "name" && text === special);
    return isNamed && !parameters.some((parameter) => parameter.name === special) ? parser.slotOf(special) : undefined;
  });

  return (scope) => (args, keywords) => {
    spend(tokens.length >> 2);
    const inner = innerScope(scope);
    const unused = new Map(keywords);
    for (const [at, parameter] of parameters.entries()) {
      inner[parameter.slot] = at < args.length ? args[at] : unused.get(parameter.name);
      if (at >= args.length) unused.delete(parameter.name);
    }
    for (const { slot, fallback } of parameters) if (inner[slot] === undefined) inner[slot] = fallback?.(inner);
    if (caller !== undefined) {
      inner[caller] = unused.get("caller");
      unused.delete("caller");
    }
    if (kwargs !== undefined) inner[kwargs] = new Dict(unused);
    else if (unused.size > 0) fail(`the macro "${name}" takes no argument "${[...unused.keys()][0]}"`);
    if (varargs !== undefined) inner[varargs] = tuple(args.slice(parameters.length));
    else if (args.length > parameters.length) fail(`the macro "${name}" takes ${parameters.length} arguments at most`);
    const { position } = current;
    const text = nested(() => capture(body, inner));
    current.position = position;
    return text;
  };
}

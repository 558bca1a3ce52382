import { nested, spend } from "../budget.js";
import { Loop } from "../values/loop.js";
import { TextBuilder } from "../values/text.js";
import { isTrue, itemsOf, type Value } from "../values/value.js";
import { parseScopedBody, type Statement } from "./blocks.js";
import { parseExpression, parseOr, parseTuple } from "./expressions.js";
import type { Parser, Scope } from "./parser.js";
import { innerScope, parseTarget } from "./statements.js";

export function parseFor(parser: Parser): Statement {
  const firstToken = parser.at;
  const assign = parseTarget(parser);
  parser.expect("in");
  const iterable = parseTuple(parser, parseOr);
  const condition = parser.takes("if") ? parseExpression(parser) : undefined;
  const isRecursive = parser.takes("recursive");
  parser.loopDepth++;
  const body = parseScopedBody(parser, "else", "endfor");
  parser.loopDepth--;
  const otherwise = parser.takes("else") ? parseScopedBody(parser, "endfor") : undefined;
  parser.expect("endfor");
  const loopSlot = parser.slotOf("loop");
  const stepsPerRound = (parser.at - firstToken) >> 2;

  function enter(scope: Scope, item: Value): Scope {
    spend(stepsPerRound);
    const inner = innerScope(scope);
    assign(inner, item);
    return inner;
  }

  function run(value: Value, scope: Scope, output: TextBuilder, depth: number): ReturnType<Statement> {
    const items = condition ? itemsOf(value).filter((item) => isTrue(condition(enter(scope, item)))) : itemsOf(value);
    const recurse = (children: Value): Value => {
      const inner = new TextBuilder();
      nested(() => run(children, scope, inner, depth + 1));
      return inner.finish();
    };
    const loop = new Loop(items, depth, isRecursive ? recurse : undefined);
    // As in Jinja, a round that is cut short does not count against the else block.
    let hasFinishedRound = false;
    for (; loop.index < items.length; loop.index++) {
      const inner = enter(scope, items[loop.index]);
      inner[loopSlot] = loop;
      const exit = body(inner, output);
      if (exit === "break") break;
      hasFinishedRound ||= exit === undefined;
    }
    return hasFinishedRound ? undefined : otherwise?.(innerScope(scope), output);
  }

  return (scope, output) => run(iterable(scope), scope, output, 0);
}

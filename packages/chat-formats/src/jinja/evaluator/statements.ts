// Statements become closures that write to an output. Scopes are as in Jinja: a loop, a macro, a `with` and a captured
// block each have their own, and an `if` has none.
import { fail, locate, syntaxError } from "../errors.js";
import { OPERATORS } from "../library/operators.js";
import {
  type Block,
  type Branch,
  type Capture,
  type Expression,
  type ForLoop,
  type Macro,
  namesIn,
  nodesIn,
  type Statement,
  type Target,
} from "../syntax/tree.js";
import { Loop } from "../values/loop.js";
import { isMarkup, isText, type Text, TextBuilder } from "../values/text.js";
import { type Callable, Dict, failFor, isNamespace, isTrue, itemsOf, tuple, type Value } from "../values/value.js";
import {
  type Context,
  call,
  compileArguments,
  compileExpression,
  compileFilter,
  compileList,
  print,
  type Scope,
  slotOf,
} from "./expressions.js";

/** Writes its output, and says whether a loop is to be left. */
export type Run = (scope: Scope, output: TextBuilder) => "break" | "continue" | undefined;

type Assign = (scope: Scope, value: Value) => void;

export function compileBlock(block: Block, context: Context): Run {
  const statements = block.map((statement) => compileStatement(statement, context));
  return (scope, output) => {
    let at = 0;
    try {
      for (; at < statements.length; at++) {
        const exit = statements[at](scope, output);
        if (exit !== undefined) return exit;
      }
      return undefined;
    } catch (thrown) {
      throw locate(thrown, block[at].range);
    }
  };
}

/** In a body with a scope of its own, a condition further out excuses no unknown filter. */
function compileScopedBlock(block: Block, context: Context, isInLoop: boolean = context.isInLoop): Run {
  return compileBlock(block, { ...context, isConditional: false, isInLoop });
}

function compileStatement(node: Statement, context: Context): Run {
  const { budget } = context;
  switch (node.kind) {
    case "text": {
      const { text } = node;
      return (_, output) => void output.add(text);
    }
    case "print":
      return compilePrint(node.value, context);
    case "if":
      return compileIf(node.branches, node.otherwise, { ...context, isConditional: true });
    case "for":
      return compileFor(node, context);
    case "break":
    case "continue": {
      const { kind } = node;
      if (!context.isInLoop) throw syntaxError(`"${kind}" is outside a loop`, node.range);
      return () => kind;
    }
    case "set": {
      const [assign, value] = [compileTarget(node.target, context), compileExpression(node.value, context)];
      return (scope) => void assign(scope, value(scope));
    }
    case "capture":
      return compileCapture(node, context);
    case "with": {
      const targets = node.bindings.map(([target]) => compileTarget(target, context));
      const values = node.bindings.map(([, value]) => compileExpression(value, context));
      const body = compileScopedBlock(node.body, context);
      return (scope, output) => {
        const inner = innerScope(scope, context);
        for (const [at, assign] of targets.entries()) assign(inner, values[at](scope));
        return body(inner, output);
      };
    }
    case "macro": {
      const [assign, define] = [compileTarget(node.target, context), compileMacro(node.macro, context)];
      return (scope) => void assign(scope, define(scope));
    }
    case "callBlock": {
      const [callee, defineCaller] = [compileExpression(node.callee, context), compileMacro(node.caller, context)];
      const { positional, keywords } = compileArguments(node.args, context);
      return (scope, output) => {
        const withCaller = new Map(keywords(scope)).set("caller", defineCaller(scope));
        return void output.add(print(call(callee(scope), positional(scope), withCaller), budget));
      };
    }
  }
}

/**
 * Most output is a sum such as `'<|user|>' + message.content + '<|end|>'`. Adding it up would make a new text, with new
 * marks, at each `+`. So where all terms turn out to be plain texts, they go to the output one by one.
 */
function compilePrint(node: Expression, context: Context): Run {
  const { budget } = context;
  const termNodes = termsOf(node);
  if (termNodes.length === 1) {
    const value = compileExpression(node, context);
    return (scope, output) => void output.add(budget.payForMaking(print(value(scope), budget)));
  }
  const terms = compileList(termNodes, context);
  const add = (sum: Value, term: Value): Value => budget.payForMaking(OPERATORS["+"](sum, term));
  return (scope, output) => {
    const values = terms(scope);
    if (!values.every(isPlainText)) return void output.add(print(values.reduce(add), budget));
    for (let at = 0; at < values.length; at++) output.add(budget.payForMaking(values[at]));
    return undefined;
  };
}

function termsOf(node: Expression): Expression[] {
  const terms: Expression[] = [];
  let rest = node;
  for (; rest.kind === "binary" && rest.operator === "+"; rest = rest.left) terms.push(rest.right);
  return [rest, ...terms.reverse()];
}

function isPlainText(value: Value): value is Text {
  return isText(value) && !isMarkup(value);
}

function compileIf(branches: readonly Branch[], otherwise: Block, context: Context): Run {
  const contexts = branches.map(({ test }) =>
    !context.isInLoop && namesIn(test, "name").has("add_generation_prompt")
      ? { ...context, isInPrompt: true }
      : context,
  );
  const tests = branches.map(({ test }, at) => compileExpression(test, contexts[at]));
  const bodies = [...branches.map(({ body }) => body), otherwise].map((body, at) =>
    body.length > 0 ? compileBlock(body, contexts[at] ?? context) : undefined,
  );
  return (scope, output) => {
    let at = 0;
    try {
      while (at < tests.length && !isTrue(tests[at](scope))) at++;
    } catch (thrown) {
      throw locate(thrown, branches[at].range);
    }
    return bodies[at]?.(scope, output);
  };
}

/** Each round starts from the outer scope. One copy serves them all: only the slots that the body sets are put back. */
function compileFor(node: ForLoop, context: Context): Run {
  const { budget } = context;
  const assign = compileTarget(node.target, context);
  const iterable = compileExpression(node.iterable, context);
  const filter = node.filter && compileExpression(node.filter, context);
  const body = compileScopedBlock(node.body, context, true);
  const otherwise = node.otherwise.length > 0 ? compileScopedBlock(node.otherwise, context) : undefined;
  const loopSlot = slotOf("loop", context);
  const setSlots = Array.from(namesIn(node.body, "bind"), (name) => slotOf(name, context));
  const stepsPerRound = 8 + (nodesIn(node).length >> 1);

  function select(items: readonly Value[], inner: Scope): readonly Value[] {
    if (!filter) return items;
    budget.spend(stepsPerRound * items.length);
    return items.filter((item) => {
      assign(inner, item);
      return isTrue(filter(inner));
    });
  }

  function recurse(children: Value, scope: Scope, depth: number): Text {
    const output = new TextBuilder();
    budget.enter();
    run(children, scope, output, depth);
    budget.leave();
    return output.finish();
  }

  function run(value: Value, scope: Scope, output: TextBuilder, depth: number): ReturnType<Run> {
    const inner = innerScope(scope, context);
    const items = select(itemsOf(isText(value) ? budget.payForMaking(itemsOf(value)) : value), inner);
    const loop = new Loop(
      items,
      depth,
      node.isRecursive ? ([children = null]): Text => recurse(children, scope, depth + 1) : undefined,
    );
    // As in Jinja, a round that is cut short does not count against the else block.
    let hasFinishedRound = false;
    for (; loop.index < items.length; loop.index++) {
      budget.spend(stepsPerRound);
      for (let at = 0; at < setSlots.length; at++) inner[setSlots[at]] = scope[setSlots[at]];
      assign(inner, items[loop.index]);
      inner[loopSlot] = loop;
      const exit = body(inner, output);
      if (exit === "break") break;
      hasFinishedRound ||= exit === undefined;
    }
    return hasFinishedRound ? undefined : otherwise?.(innerScope(scope, context), output);
  }

  return (scope, output) => run(iterable(scope), scope, output, 0);
}

function compileTarget(node: Target, context: Context): Assign {
  if (node.kind === "bind") {
    const slot = slotOf(node.name, context);
    return (scope, value) => {
      scope[slot] = value;
    };
  }
  if (node.kind === "field") {
    const [owner, field] = [compileExpression(node.owner, context), node.name];
    return (scope, value) => {
      const namespace = owner(scope);
      (isNamespace(namespace) ? namespace : failFor(namespace, "a namespace")).fields.set(field, value);
    };
  }
  const targets = node.targets.map((target) => compileTarget(target, context));
  return (scope, value) => {
    const items = itemsOf(value);
    if (items.length !== targets.length) fail(`${items.length} values cannot be unpacked into ${targets.length} names`);
    for (let at = 0; at < items.length; at++) targets[at](scope, items[at]);
  };
}

function compileCapture(node: Capture, context: Context): Run {
  const filters = node.filters.map((filter) => compileFilter(filter, context));
  const body = compileScopedBlock(node.body, context);
  const assign = node.target && compileTarget(node.target, context);
  return (scope, output) => {
    const captured = new TextBuilder();
    const exit = body(innerScope(scope, context), captured);
    if (exit !== undefined) return exit;
    const value = filters.reduce<Value>((text, filter) => filter(text, scope), captured.finish());
    return void (assign ? assign(scope, value) : output.add(print(value, context.budget)));
  };
}

/** The macro sees the scope that defines it, as that stands at the time of the call. */
function compileMacro({ name, parameters, body: block }: Macro, context: Context): (scope: Scope) => Callable {
  const { budget } = context;
  const names = parameters.map((parameter) => parameter.name);
  const slots = names.map((parameter) => slotOf(parameter, context));
  const fallbacks = parameters.map(({ fallback }) => fallback && compileExpression(fallback, context));
  const body = compileScopedBlock(block, context, false);
  const steps = nodesIn(block).length >> 1;
  // A macro takes further arguments only if its body names the variable that holds them.
  const read = namesIn(block, "name");
  const [varargs, kwargs, caller] = ["varargs", "kwargs", "caller"].map((special) =>
    read.has(special) && !names.includes(special) ? slotOf(special, context) : undefined,
  );

  return (scope) => (args, keywords) => {
    const inner = innerScope(scope, context);
    const others = kwargs === undefined ? undefined : new Map<string, Value>();
    for (let at = 0; at < slots.length; at++) inner[slots[at]] = args[at];
    if (caller !== undefined) inner[caller] = keywords.get("caller");
    for (const [keyword, value] of keywords) {
      const at = names.indexOf(keyword);
      if (at >= args.length) inner[slots[at]] = value;
      else if (keyword !== "caller" || caller === undefined)
        (others ?? fail(`the macro "${name}" takes no argument "${keyword}"`)).set(keyword, value);
    }
    for (let at = 0; at < slots.length; at++)
      if (inner[slots[at]] === undefined) inner[slots[at]] = fallbacks[at]?.(inner);
    if (kwargs !== undefined) inner[kwargs] = new Dict(others);
    if (varargs !== undefined) inner[varargs] = tuple(args.slice(slots.length));
    else if (args.length > slots.length) fail(`the macro "${name}" takes ${slots.length} arguments at most`);

    const output = new TextBuilder();
    budget.spend(steps);
    budget.enter();
    body(inner, output);
    budget.leave();
    return output.finish();
  };
}

function innerScope(scope: Scope, { budget }: Context): Scope {
  budget.spend(8 + (scope.length >> 3));
  return scope.slice();
}

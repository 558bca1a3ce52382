// The evaluator walks the tree once, and turns each node into a closure. Whatever does not depend on a row is settled
// then: the slot of a variable, the function of a filter, the list of literal arguments. A render only calls closures.
import { fail, syntaxError } from "../errors.js";
import { FILTERS } from "../library/filters.js";
import { getAttribute, getItem } from "../library/members.js";
import { DICT_METHODS, TEXT_METHODS } from "../library/methods.js";
import { applySign, OPERATORS } from "../library/operators.js";
import type { Builtin } from "../library/signature.js";
import { PREDICATES, TESTS } from "../library/tests.js";
import type { Application, Arguments, Expression, Link, SliceBounds } from "../syntax/tree.js";
import { COMPARISONS } from "../values/compare.js";
import { getSlice } from "../values/items.js";
import { toText } from "../values/print.js";
import { isText, isTraced, sealed, searched, type Text } from "../values/text.js";
import {
  failFor,
  isAttributes,
  isDict,
  isList,
  isTrue,
  isUndefined,
  itemsOf,
  type Keywords,
  lengthOf,
  makeDict,
  NO_KEYWORDS,
  tuple,
  Undefined,
  type Value,
} from "../values/value.js";
import type { Budget } from "./budget.js";
import { SMALL_NUMBER, type Watch } from "./watch.js";

/** A template's variables, each in the slot of its name. An inner scope is a copy, so what it sets stays inside. */
export type Scope = (Value | undefined)[];

export type Evaluate = (scope: Scope) => Value;

/** What compiling a node needs to know of the template around it. */
export interface Context {
  readonly slots: Map<string, number>;
  readonly budget: Budget;
  readonly watch: Watch;
  /** Under a condition, Jinja minds an unknown filter or test only when it is reached. */
  readonly isConditional: boolean;
  readonly isInLoop: boolean;
  /** In the branch that prints the generation prompt. */
  readonly isInPrompt?: boolean;
}

const NO_ELSE = new Undefined("an inline if was false, and has no else");

export function slotOf(name: string, { slots }: Context): number {
  if (!slots.has(name)) slots.set(name, slots.size);
  return slots.get(name) as number;
}

export function compileExpression(node: Expression, context: Context): Evaluate {
  const compile = (child: Expression): Evaluate => compileExpression(child, context);
  switch (node.kind) {
    case "literal": {
      const { value } = node;
      if (!isLargeNumber(node)) return () => value;
      const { watch } = context;
      return () => {
        watch.doubts++;
        return value;
      };
    }
    case "name": {
      const slot = slotOf(node.name, context);
      const absent = new Undefined(`"${node.name}" is undefined`);
      return (scope) => {
        const value = scope[slot];
        return value === undefined ? absent : value;
      };
    }
    case "list":
      return compileList(node.items, context);
    case "tuple": {
      const items = compileList(node.items, context);
      return (scope) => tuple(items(scope));
    }
    case "dict": {
      const pairs = node.pairs.map((pair) => compileList(pair, context));
      return (scope) => makeDict(pairs.map((pair) => pair(scope)));
    }
    case "attribute":
      return watched(compileMember(compile(node.owner), node.name, getAttribute), context);
    case "item":
      return watched(compileItem(compile(node.owner), node.key, context), context);
    case "slice":
      return compileSlice(compile(node.owner), node.bounds, context);
    case "call":
      return compileCall(node.callee, node.args, context);
    case "filter": {
      const [subject, filter] = [compile(node.subject), compileFilter(node.filter, context)];
      return (scope) => filter(subject(scope), scope);
    }
    case "test":
      return compileTest(compile(node.subject), node.test, context);
    case "not": {
      const operand = compile(node.operand);
      return (scope) => !isTrue(operand(scope));
    }
    case "negative":
    case "positive": {
      const [sign, operand] = [node.kind === "negative" ? -1 : 1, compile(node.operand)] as const;
      return (scope) => applySign(sign, operand(scope));
    }
    case "and":
    case "or": {
      const [left, right, decidesIf] = [compile(node.left), compile(node.right), node.kind === "or"];
      return (scope) => {
        const value = left(scope);
        return isTrue(value) === decidesIf ? value : right(scope);
      };
    }
    case "binary": {
      const [left, right, apply] = [compile(node.left), compile(node.right), OPERATORS[node.operator]];
      const { budget, watch } = context;
      if (["*", "**", "/", "//"].includes(node.operator))
        return (scope) => {
          const result = apply(left(scope), right(scope));
          if (!isText(result)) watch.doubts++;
          return budget.payForMaking(result);
        };
      if (node.operator === "%")
        return (scope) =>
          budget.payForReading(apply(budget.payForReading(left(scope)), budget.payForReading(right(scope))));
      if (node.operator === "~")
        return (scope) => budget.payForMaking(apply(print(left(scope), budget), print(right(scope), budget)));
      return (scope) => budget.payForMaking(apply(left(scope), right(scope)));
    }
    case "compare":
      return compileComparison(compileCompared(node.first, node.links, context), node.links, context);
    case "conditional": {
      const parts = [node.test, node.ifTrue, node.ifFalse];
      const [test, ifTrue, ifFalse] = parts.map(
        (part): Evaluate =>
          part ? compileExpression(part, { ...context, isConditional: true }) : (): Value => NO_ELSE,
      );
      return (scope) => (isTrue(test(scope)) ? ifTrue(scope) : ifFalse(scope));
    }
  }
}

function watched(member: Evaluate, { isInPrompt, watch }: Context): Evaluate {
  return isInPrompt ? (scope): Value => watch.readsForPrompt(member(scope)) : member;
}

/** A length that is only compared with a literal tells no more than that literal does, so it is not watched. */
function compileCompared(node: Expression, links: readonly Link[], context: Context): Evaluate {
  const isLength = node.kind === "filter" && node.filter.name === "length" && !hasArguments(node.filter);
  if (!isLength || links.some(({ operand }) => operand.kind !== "literal")) return compileExpression(node, context);
  const subject = compileExpression(node.subject, context);
  const asksIfEmpty = links.length === 1 && links[0].operand.kind === "literal" && links[0].operand.value === 0;
  return (scope) => {
    const value = subject(scope);
    if (asksIfEmpty && isText(value)) return sealed(value).length;
    return isList(value) ? value.length : lengthOf(context.budget.payForReading(value));
  };
}

function isLargeNumber(node: Expression): boolean {
  return node.kind === "literal" && typeof node.value !== "string" && Math.abs(Number(node.value)) > SMALL_NUMBER;
}

/** Python's `str`, paid for. */
export function print(value: Value, budget: Budget): Text {
  return isText(value) ? value : toText(budget.payForReading(value));
}

/** A template cannot change a list, so one of literals is made only once. */
export function compileList(nodes: readonly Expression[], context: Context): (scope: Scope) => readonly Value[] {
  if (nodes.every((node) => node.kind === "literal") && !nodes.some(isLargeNumber)) {
    const values = nodes.map(({ value }) => value);
    return () => values;
  }
  const items = nodes.map((node) => compileExpression(node, context));
  return (scope) => {
    const values = new Array<Value>(items.length);
    for (let at = 0; at < items.length; at++) values[at] = items[at](scope);
    return values;
  };
}

/** Most of a render is `message.role` and the like. Where no method of a dict has the name, that is one lookup. */
function compileMember(owner: Evaluate, name: string, getMember: (owner: Value, name: string) => Value): Evaluate {
  const absent = getMember(makeDict([]), name);
  if (!isUndefined(absent) || DICT_METHODS.has(name)) return (scope) => getMember(owner(scope), name);
  return (scope) => {
    const value = owner(scope);
    const field = isDict(value) ? value.fields.get(name) : isAttributes(value) ? value.get(name) : undefined;
    return field !== undefined ? field : isDict(value) ? absent : getMember(value, name);
  };
}

function compileItem(owner: Evaluate, keyNode: Expression, context: Context): Evaluate {
  if (keyNode.kind === "literal" && typeof keyNode.value === "string")
    return compileMember(owner, keyNode.value, getItem);
  const key = compileExpression(keyNode, context);
  const { budget } = context;
  return (scope) => {
    const value = owner(scope);
    return getItem(isText(value) ? budget.payForReading(value) : value, key(scope));
  };
}

function compileSlice(owner: Evaluate, bounds: SliceBounds, context: Context): Evaluate {
  const [start, stop, step] = bounds.map((bound) => compileExpression(bound, context));
  const { budget } = context;
  return (scope) => {
    const value = owner(scope);
    const stride = step(scope);
    // With a step, a text is taken apart into its characters.
    if (isText(value)) budget.payForReading(stride === null ? value : itemsOf(value));
    return budget.payForMaking(getSlice(value, start(scope), stop(scope), stride));
  };
}

/** The comparison of a role with a literal is the commonest condition, and needs none of Python's general rules. */
function compileComparison(first: Evaluate, links: readonly Link[], context: Context): Evaluate {
  const [{ operator, operand }] = links;
  const { budget, watch } = context;
  const literal = links.length === 1 && operand.kind === "literal" ? operand.value : undefined;
  if (typeof literal === "string" && (operator === "==" || operator === "!=")) {
    const wantsEqual = operator === "==";
    return (scope) => {
      const value = first(scope);
      if (!isTraced(value)) return (value === literal) === wantsEqual;
      watch.compares(value, literal);
      return (searched(value, literal) === literal) === wantsEqual;
    };
  }
  const operands = links.map((link) => compileExpression(link.operand, context));
  const comparisons = links.map((link) => COMPARISONS[link.operator]);
  return (scope) => {
    let left = first(scope);
    for (let at = 0; at < operands.length; at++) {
      const right = budget.payForReading(operands[at](scope));
      watch.compares(left, right);
      if (!comparisons[at](left, right)) return false;
      left = right;
    }
    return true;
  };
}

export interface CompiledArguments {
  readonly positional: (scope: Scope) => readonly Value[];
  readonly keywords: (scope: Scope) => Keywords;
}

export function compileArguments(args: Arguments, context: Context): CompiledArguments {
  const listed = compileList(args.positional, context);
  // An indent tells nothing of a conversation, so it is not watched.
  const named = args.named.map(({ name, value }) => ({
    name,
    value: name === "indent" && value.kind === "literal" ? (): Value => value.value : compileExpression(value, context),
  }));
  const [spreadList, spreadDict] = [args.spreadList, args.spreadDict].map(
    (node) => node && compileExpression(node, context),
  );

  function keywords(scope: Scope): Keywords {
    const values = new Map<string, Value>();
    for (const { name, value } of named) values.set(name, value(scope));
    const dict = spreadDict?.(scope);
    if (dict === undefined) return values;
    for (const [key, value] of isDict(dict) ? dict.fields : failFor(dict, "a dict")) values.set(String(key), value);
    return values;
  }

  return {
    positional: spreadList ? (scope): Value[] => listed(scope).concat(itemsOf(spreadList(scope))) : listed,
    keywords: named.length > 0 || spreadDict ? keywords : (): Keywords => NO_KEYWORDS,
  };
}

export function call(callee: Value, args: readonly Value[], keywords: Keywords): Value {
  if (typeof callee === "function") return callee(args, keywords);
  return isAttributes(callee) && callee.call ? callee.call(args, keywords) : failFor(callee, "a function");
}

/** `text.strip()` goes straight to its method, without the bound function that `text.strip` would make. */
function compileCall(calleeNode: Expression, args: Arguments, context: Context): Evaluate {
  const { positional, keywords } = compileArguments(args, context);
  const { budget, watch } = context;
  if (calleeNode.kind !== "attribute") {
    const callee = compileExpression(calleeNode, context);
    return (scope) => budget.payForMaking(call(callee(scope), positional(scope), keywords(scope)));
  }
  const { name } = calleeNode;
  const owner = compileExpression(calleeNode.owner, context);
  const [textMethod, dictMethod] = [TEXT_METHODS.get(name), DICT_METHODS.get(name)];
  return (scope) => {
    const value = owner(scope);
    const given = positional(scope);
    const named = keywords(scope);
    if (dictMethod && isDict(value)) return budget.payForMaking(dictMethod(value, given, named));
    payForOperands(value, given, named, budget);
    watch.applies(name, value, given);
    if (textMethod && isText(value)) return budget.payForReading(textMethod(value, given, named));
    return budget.payForReading(call(getAttribute(value, name), given, named));
  };
}

function payForOperands(subject: Value, args: readonly Value[], keywords: Keywords, budget: Budget): void {
  budget.payForReading(subject);
  for (let at = 0; at < args.length; at++) budget.payForReading(args[at]);
  if (keywords !== NO_KEYWORDS) budget.payForItems([...keywords.values()]);
}

function hasArguments({ args }: Application): boolean {
  return args.positional.length + args.named.length > 0 || Boolean(args.spreadList ?? args.spreadDict);
}

function lookUp({ name, range }: Application, builtins: ReadonlyMap<string, Builtin>, context: Context): Builtin {
  const reason = `there is no ${builtins === TESTS ? "test" : "filter"} named "${name}"`;
  if (!builtins.has(name) && !context.isConditional) throw syntaxError(reason, range);
  return builtins.get(name) ?? ((): never => fail(reason));
}

export function compileFilter(node: Application, context: Context): (subject: Value, scope: Scope) => Value {
  const filter = lookUp(node, FILTERS, context);
  const { positional, keywords } = compileArguments(node.args, context);
  const { budget, watch } = context;
  const isLength = node.name === "length" && !hasArguments(node);
  return (subject, scope) => {
    // Templates ask for the number of messages in every round of a loop over them, which costs nothing.
    if (isLength && isList(subject)) return subject.length;
    const args = positional(scope);
    const named = keywords(scope);
    payForOperands(subject, args, named, budget);
    watch.applies(node.name, subject, args);
    // `select` and `map` go through their arguments again for each item.
    if (args.length > 1 && isList(subject)) for (const _ of subject) budget.payForItems(args);
    return budget.payForReading(filter(subject, args, named));
  };
}

function compileTest(subject: Evaluate, node: Application, context: Context): Evaluate {
  const test = lookUp(node, TESTS, context);
  const predicate = hasArguments(node) ? undefined : PREDICATES.get(node.name);
  if (predicate) return (scope) => predicate(subject(scope));
  const { positional, keywords } = compileArguments(node.args, context);
  const { budget, watch } = context;
  // Only `lower` and `upper` read their subject without an argument to compare it with.
  const readsSubject = node.args.positional.length > 0 || ["lower", "upper"].includes(node.name);
  return (scope) => {
    const value = subject(scope);
    const args = positional(scope);
    const named = keywords(scope);
    if (readsSubject) payForOperands(value, args, named, budget);
    if (args.length > 0) watch.compares(value, args[0]);
    else if (readsSubject) watch.applies(node.name, value, args);
    return test(value, args, named);
  };
}

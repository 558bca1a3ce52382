// The syntax tree: what the parser makes of a template, and all that the evaluator knows of it. It is plain data.
import type { WholeFloat } from "@x/contracts";
import type { Range } from "../errors.js";

export type Literal = string | number | bigint | WholeFloat | boolean | null;

export type BinaryOperator = "+" | "-" | "~" | "*" | "/" | "//" | "%" | "**";
export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

export interface Arguments {
  readonly positional: readonly Expression[];
  readonly named: readonly { readonly name: string; readonly value: Expression }[];
  /** `*list` and `**dict`. */
  readonly spreadList?: Expression;
  readonly spreadDict?: Expression;
}

/** A filter or a test, with its arguments. The range is that of its name. */
export interface Application {
  readonly name: string;
  readonly args: Arguments;
  readonly range: Range;
}

export type Expression =
  | { readonly kind: "literal"; readonly value: Literal }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list" | "tuple"; readonly items: readonly Expression[] }
  | { readonly kind: "dict"; readonly pairs: readonly (readonly [key: Expression, value: Expression])[] }
  | { readonly kind: "attribute"; readonly owner: Expression; readonly name: string }
  | { readonly kind: "item"; readonly owner: Expression; readonly key: Expression }
  | { readonly kind: "slice"; readonly owner: Expression; readonly bounds: SliceBounds }
  | { readonly kind: "call"; readonly callee: Expression; readonly args: Arguments }
  | { readonly kind: "filter"; readonly subject: Expression; readonly filter: Application }
  | { readonly kind: "test"; readonly subject: Expression; readonly test: Application }
  | { readonly kind: "not" | "negative" | "positive"; readonly operand: Expression }
  | { readonly kind: "and" | "or"; readonly left: Expression; readonly right: Expression }
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: "compare"; readonly first: Expression; readonly links: readonly Link[] }
  | {
      readonly kind: "conditional";
      readonly test: Expression;
      readonly ifTrue: Expression;
      readonly ifFalse?: Expression;
    };

export type SliceBounds = readonly [start: Expression, stop: Expression, step: Expression];

/** One step of a chain such as `a < b < c`. */
export interface Link {
  readonly operator: Comparison;
  readonly operand: Expression;
}

/** What is assigned to: a name, a namespace's field, or several targets. */
export type Target =
  | { readonly kind: "bind"; readonly name: string }
  | { readonly kind: "field"; readonly owner: Expression; readonly name: string }
  | { readonly kind: "unpack"; readonly targets: readonly Target[] };

export type Block = readonly Statement[];

export interface Branch {
  readonly test: Expression;
  readonly body: Block;
  readonly range: Range;
}

export interface Macro {
  readonly name: string;
  readonly parameters: readonly { readonly name: string; readonly fallback?: Expression }[];
  readonly body: Block;
}

export interface ForLoop {
  readonly kind: "for";
  readonly target: Target;
  readonly iterable: Expression;
  readonly filter?: Expression;
  readonly isRecursive: boolean;
  readonly body: Block;
  readonly otherwise: Block;
}

/** A block's output, put through filters, then assigned (`set`) or printed (`filter`, `generation`). */
export interface Capture {
  readonly kind: "capture";
  readonly target?: Target;
  readonly filters: readonly Application[];
  readonly body: Block;
}

export type BareStatement =
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "print"; readonly value: Expression }
  | { readonly kind: "if"; readonly branches: readonly Branch[]; readonly otherwise: Block }
  | ForLoop
  | { readonly kind: "break" | "continue" }
  | { readonly kind: "set"; readonly target: Target; readonly value: Expression }
  | Capture
  | { readonly kind: "with"; readonly bindings: readonly (readonly [Target, Expression])[]; readonly body: Block }
  | { readonly kind: "macro"; readonly target: Target; readonly macro: Macro }
  | { readonly kind: "callBlock"; readonly callee: Expression; readonly args: Arguments; readonly caller: Macro };

/** The range is that of the statement's first tag. */
export type Statement = BareStatement & { readonly range: Range };

export type Node = Expression | Target | Statement;

/** Every node in a part of the tree, parents first. */
export function nodesIn(part: unknown, found: Node[] = []): Node[] {
  if (typeof part !== "object" || part === null) return found;
  if ("kind" in part) found.push(part as Node);
  for (const child of Object.values(part)) nodesIn(child, found);
  return found;
}

/** The variables that a part of the tree reads (`name`) or assigns (`bind`). */
export function namesIn(part: unknown, kind: "name" | "bind"): Set<string> {
  return new Set(nodesIn(part).flatMap((node) => (node.kind === kind ? [node.name] : [])));
}

/**
 * The variables that a template reads before it has assigned them, and so must be given.
 *
 *     {% set text = text|trim %}{% for option in options %}{{ option }}{% endfor %}   gives text and options
 */
export function undeclaredNames(block: Block): Set<string> {
  const [assigned, undeclared] = [new Set(["loop"]), new Set<string>()];
  function read(part: unknown): void {
    for (const name of namesIn(part, "name")) if (!assigned.has(name)) undeclared.add(name);
  }
  for (const node of nodesIn(block)) {
    if (node.kind === "set") read(node.value);
    else if (node.kind === "for") read(node.iterable);
    else if (node.kind === "with") read(node.bindings);
    else if (node.kind === "macro") for (const { name } of node.macro.parameters) assigned.add(name);
    else if (node.kind === "name") read(node);
    else if (node.kind === "bind") assigned.add(node.name);
  }
  return undeclared;
}

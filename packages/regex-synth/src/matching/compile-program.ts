import { phrase } from "@x/contracts";
import { RegexError } from "../regex-error.js";
import type { CharSet } from "./character-sets.js";
import type { PatternNode, RepeatNode } from "./syntax-tree.js";

const MAX_PROGRAM_SIZE = 500_000;

/** Each instruction names what follows it, so a program is a graph that is built from its end. */
export type Instruction =
  | { readonly op: "accept"; readonly onlyAtEnd: boolean }
  | { readonly op: "read"; readonly set: CharSet; readonly backward: boolean; readonly next: number }
  | { readonly op: "split"; readonly next: number; readonly otherwise: number }
  | { readonly op: "save"; readonly register: number; readonly next: number }
  | { readonly op: "ifMoved"; readonly register: number; readonly next: number; readonly otherwise: number }
  | { readonly op: "ifCaptured"; readonly group: number; readonly next: number; readonly otherwise: number }
  | { readonly op: "capture"; readonly group: number; readonly register: number; readonly next: number }
  | { readonly op: "atomic"; readonly body: number; readonly next: number }
  | { readonly op: "look"; readonly body: number; readonly negated: boolean; readonly next: number }
  | { readonly op: "assert"; readonly node: PositionNode; readonly next: number }
  | { readonly op: "reread"; readonly node: BackreferenceNode; readonly backward: boolean; readonly next: number };

export type PositionNode = Extract<PatternNode, { kind: "anchor" | "wordEdge" }>;
export type BackreferenceNode = Extract<PatternNode, { kind: "backreference" }>;

export interface Program {
  readonly instructions: readonly Instruction[];
  readonly start: number;
  /** Whether a later choice can depend on what a group captured. */
  readonly readsCaptures: boolean;
}

class Compiler {
  readonly instructions: Instruction[] = [];
  readsCaptures = false;
  private registers = 0;
  private size = 0;

  add(instruction: Instruction): number {
    return this.instructions.push(instruction) - 1;
  }

  /** The entry of code that matches `node` and goes on to `next`. A lookbehind reads backward. */
  compile(node: PatternNode, next: number, backward: boolean): number {
    if (++this.size > MAX_PROGRAM_SIZE) {
      throw new RegexError(
        "limit-exceeded",
        phrase`With its repeats written out, the pattern has over ${MAX_PROGRAM_SIZE} parts.`,
      );
    }
    switch (node.kind) {
      case "characters":
        return this.add({ op: "read", set: node.set, backward, next });
      case "sequence":
        return (backward ? node.items : node.items.toReversed()).reduce(
          (rest, item) => this.compile(item, rest, backward),
          next,
        );
      case "alternation":
        return node.options
          .map((option) => this.compile(option, next, backward))
          .reduceRight((otherwise, entry) => this.add({ op: "split", next: entry, otherwise }));
      case "repeat":
        return this.repeat(node, next, backward);
      case "capture": {
        const register = this.registers++;
        const close = this.add({ op: "capture", group: node.group, register, next });
        return this.add({ op: "save", register, next: this.compile(node.body, close, backward) });
      }
      case "atomic":
        return this.add({ op: "atomic", body: this.subprogram(node.body, backward), next });
      case "look":
        return this.add({ op: "look", body: this.subprogram(node.body, node.behind), negated: node.negated, next });
      case "anchor":
      case "wordEdge":
        return this.add({ op: "assert", node, next });
      case "backreference":
        this.readsCaptures = true;
        return this.add({ op: "reread", node, backward, next });
      case "conditional": {
        this.readsCaptures = true;
        const [yes, no] = [node.yes, node.no].map((branch) => this.compile(branch, next, backward));
        return this.add({ op: "ifCaptured", group: node.group, next: yes, otherwise: no });
      }
    }
  }

  private subprogram(body: PatternNode, backward: boolean): number {
    return this.compile(body, this.add({ op: "accept", onlyAtEnd: false }), backward);
  }

  private repeat({ body, min, max, lazy }: RepeatNode, exit: number, backward: boolean): number {
    const register = this.registers++;
    // A round that reads nothing ends the repeat, or an open one would never end.
    const optionalRound = (next: number): Instruction => {
      const check = this.add({ op: "ifMoved", register, next, otherwise: exit });
      const round = this.add({ op: "save", register, next: this.compile(body, check, backward) });
      return lazy ? { op: "split", next: exit, otherwise: round } : { op: "split", next: round, otherwise: exit };
    };
    let entry = exit;
    if (max === Infinity) {
      // The loop's head is reserved first, because its body leads back to it.
      entry = this.add({ op: "split", next: exit, otherwise: exit });
      this.instructions[entry] = optionalRound(entry);
    } else {
      for (let round = min; round < max; round++) entry = this.add(optionalRound(entry));
    }
    for (let round = 0; round < min; round++) entry = this.compile(body, entry, backward);
    return entry;
  }
}

/** Compiles a pattern for a match of the whole text. Counted repeats are written out. */
export function compileProgram(tree: PatternNode): Program {
  const compiler = new Compiler();
  const start = compiler.compile(tree, compiler.add({ op: "accept", onlyAtEnd: true }), false);
  return { instructions: compiler.instructions, start, readsCaptures: compiler.readsCaptures };
}

import { phrase } from "@x/contracts";
import { type CharSet, characterRange } from "../matching/character-sets.js";
import type { PositionNode } from "../matching/compile-program.js";
import type { PatternNode, RepeatNode } from "../matching/syntax-tree.js";
import { RegexError } from "../regex-error.js";

const MAX_PARTS = 200_000;
const NEWLINE = characterRange(10);
const END: PatternNode = { kind: "anchor", anchor: "end" };
const FINAL_NEWLINE: PatternNode = { kind: "sequence", items: [{ kind: "characters", set: NEWLINE }, END] };
/** `$` looks two characters ahead, which only a lookahead can do. */
const FINAL_LINE_END: PatternNode = {
  kind: "alternation",
  options: [END, { kind: "look", behind: false, negated: false, body: FINAL_NEWLINE }],
};

/** A node of a nondeterministic automaton. */
export type Instruction = { readonly id: number } & (
  | { readonly kind: "read"; readonly set: CharSet; readonly next: Instruction }
  | { readonly kind: "fork"; readonly options: Instruction[] }
  | { readonly kind: "place"; readonly node: PositionNode; readonly next: Instruction }
  | { readonly kind: "ahead"; readonly body: Instruction; readonly negated: boolean; readonly next: Instruction }
  | { readonly kind: "behind"; readonly set: CharSet; readonly negated: boolean; readonly next: Instruction }
  /** The end of a lookahead stays where it is, whatever text follows. */
  | { readonly kind: "accept"; afterMore?: Instruction }
);

export interface Instructions {
  readonly first: Instruction;
  readonly sets: readonly CharSet[];
  /** The sets that are tested on the character before a place. */
  readonly setsBehind: readonly CharSet[];
}

function unsupported(construct: string): never {
  throw new RegexError(
    "unsupported-pattern",
    phrase`Patterns with ${construct} cannot be compared. Rewrite it without.`,
  );
}

/** Turns a pattern into instructions, with its counted repeats written out. */
export function unroll(tree: PatternNode): Instructions {
  const sets = new Set<CharSet>();
  const setsBehind = new Set<CharSet>();
  let id = 0;

  function repeat({ body, min, max }: RepeatNode, next: Instruction): Instruction {
    let first = next;
    if (max === Infinity) {
      first = { id: id++, kind: "fork", options: [next] };
      first.options.push(link(body, first));
    } else {
      for (let count = min; count < max; count++) {
        const options = [next, link(body, first)];
        first = { id: id++, kind: "fork", options };
      }
    }
    for (let count = 0; count < min; count++) first = link(body, first);
    return first;
  }

  function look({ behind, negated, body }: PatternNode & { kind: "look" }, next: Instruction): Instruction {
    if (behind) {
      if (body.kind !== "characters") unsupported("a lookbehind of more than one class");
      setsBehind.add(body.set);
      return { id: id++, kind: "behind", set: body.set, negated, next };
    }
    const found: Instruction = { id: id++, kind: "accept" };
    found.afterMore = found;
    return { id: id++, kind: "ahead", body: link(body, found), negated, next };
  }

  function link(node: PatternNode, next: Instruction): Instruction {
    if (++id > MAX_PARTS) {
      throw new RegexError("limit-exceeded", "The pattern is too large to compare. Use smaller counted repeats.");
    }
    switch (node.kind) {
      case "characters":
        sets.add(node.set);
        return { id: id++, kind: "read", set: node.set, next };
      case "sequence":
        return node.items.reduceRight((rest, item) => link(item, rest), next);
      case "alternation":
        return { id: id++, kind: "fork", options: node.options.map((option) => link(option, next)) };
      case "repeat":
        return repeat(node, next);
      case "capture":
        return link(node.body, next);
      case "look":
        return look(node, next);
      case "anchor":
        if (node.anchor === "finalLineEnd") return link(FINAL_LINE_END, next);
        if (node.anchor.startsWith("line")) setsBehind.add(NEWLINE);
        return { id: id++, kind: "place", node, next };
      case "wordEdge":
        setsBehind.add(node.word);
        return { id: id++, kind: "place", node, next };
      case "atomic":
        return unsupported("an atomic group or a possessive repeat");
      default:
        return unsupported("a back reference or a conditional");
    }
  }

  const first = link(tree, { id: id++, kind: "accept" });
  return { first, sets: [...sets, ...setsBehind], setsBehind: [...setsBehind] };
}

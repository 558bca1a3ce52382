import type { PatternNode, RepeatNode } from "../matching/syntax-tree.js";
import { atomOf, EVERYTHING } from "./atom.js";
import { choice, group, optional, run, type Shape } from "./shape.js";

const ANY_TEXT: Shape = [optional([run(EVERYTHING, 1, Infinity)])];

function repeated({ body, min, max }: RepeatNode, onCondition: () => void): Shape {
  const items = shapeOf(body, onCondition);
  if (max === 0 || items.length === 0) return [];
  if (min === 1 && max === 1) return items;
  const [only, second] = items;
  if (second || only.kind !== "run" || only.max > 1) return [group(items, min, max)];
  return min > 0 ? [run(only.atom, min, max)] : [optional([run(only.atom, 1, max)])];
}

function alternatives(options: readonly Shape[]): Shape {
  const sets = options.flatMap(([only, second]) =>
    only?.kind === "run" && only.max === 1 && !second ? [only.atom.set] : [],
  );
  return sets.length === options.length ? [run(atomOf(sets.reduce((a, b) => a.union(b))))] : [choice(options)];
}

/**
 * The shape of a parsed pattern. A shape has no conditions, such as a lookaround or a back reference: `onCondition` is
 * called for each, and the shape then matches more than the pattern does.
 */
export function shapeOf(node: PatternNode, onCondition: () => void = () => {}): Shape {
  switch (node.kind) {
    case "characters":
      return [run(atomOf(node.set))];
    case "sequence":
      return node.items.flatMap((item) => shapeOf(item, onCondition));
    case "alternation":
      return alternatives(node.options.map((option) => shapeOf(option, onCondition)));
    case "repeat":
      return repeated(node, onCondition);
    case "capture":
    case "atomic":
      return shapeOf(node.body, onCondition);
    case "anchor":
      return [];
    case "conditional":
      onCondition();
      return alternatives([node.yes, node.no].map((option) => shapeOf(option, onCondition)));
    default:
      onCondition();
      return node.kind === "backreference" ? ANY_TEXT : [];
  }
}

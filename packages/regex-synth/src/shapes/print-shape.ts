import { type Item, run, type Shape } from "./shape.js";

export function printBounds(min: number, max: number): string {
  if (max === Infinity) return ["*", "+"][min] ?? `{${min},}`;
  if (max === 1) return min === 0 ? "?" : "";
  return min === max ? `{${min}}` : `{${min},${max}}`;
}

function printItem(item: Item): string {
  if (item.kind === "choice") return `(?:${item.options.map(printShape).join("|")})`;
  const { min, max } = item;
  if (item.kind === "run") {
    const { source, literal } = item.atom;
    return literal !== undefined && min === 2 && max === 2 ? source + source : source + printBounds(min, max);
  }
  const [only, second] = joinRuns(item.body);
  if (only?.kind === "choice" && !second) return printItem(only) + printBounds(min, max);
  if (only?.kind === "run" && !second && only.min === 1) return only.atom.source + printBounds(min, max * only.max);
  return `(?:${printShape(item.body)})${printBounds(min, max)}`;
}

/** Joins neighbouring runs of one atom: `aa{2}` is `a{3}`. */
function joinRuns(shape: Shape): Shape {
  const joined: Item[] = [];
  for (const item of shape) {
    const last = joined.at(-1);
    if (item.kind === "run" && last?.kind === "run" && last.atom.source === item.atom.source) {
      joined[joined.length - 1] = run(item.atom, last.min + item.min, last.max + item.max);
    } else joined.push(item);
  }
  return joined;
}

/** A shape as a pattern. An alternation is always in a group, so that the caller can put anchors around the whole. */
export function printShape(shape: Shape): string {
  return joinRuns(shape).map(printItem).join("");
}

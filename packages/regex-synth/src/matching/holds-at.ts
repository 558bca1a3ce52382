import type { PositionNode } from "./compile-program.js";

const NEWLINE = 10;

/** Whether an anchor or a word edge holds before the code point `at`. */
export function holdsAt(node: PositionNode, text: readonly number[], at: number): boolean {
  const atEnd = at === text.length;
  if (node.kind === "wordEdge") {
    const before = at > 0 && node.word.has(text[at - 1]);
    const after = !atEnd && node.word.has(text[at]);
    if (before === after) return node.edge === "neither";
    return node.edge === "either" || node.edge === (after ? "start" : "end");
  }
  switch (node.anchor) {
    case "start":
      return at === 0;
    case "end":
      return atEnd;
    case "lineStart":
      return at === 0 || text[at - 1] === NEWLINE;
    case "lineEnd":
      return atEnd || text[at] === NEWLINE;
    case "finalLineEnd":
      return atEnd || (at === text.length - 1 && text[at] === NEWLINE);
  }
}

// Finding where an answer starts takes the generation prompt, and rendering that again for each row would double the
// template's time. Most templates end in a block that prints the same prompt whatever the conversation, so that one
// render serves all rows. Some do not: SmolLM3 looks for `/no_think` in the system message. The syntax tree tells which.
import { type Block, namesIn, nodesIn } from "../jinja/syntax/tree.js";

const FLAG = "add_generation_prompt";
const MOST_ROUNDS = 8;

/** Whether no statement that reads `add_generation_prompt` reads anything that the conversation can have changed. */
export function hasFixedPrompt(tree: Block): boolean {
  const statements = tree.map((statement) => ({
    reads: [...namesIn(statement, "name")],
    sets: [...namesIn(statement, "bind")],
  }));
  // A macro may change any namespace, so none is trusted.
  const namespaces = nodesIn(tree).flatMap((node) => (node.kind === "field" ? [...namesIn(node.owner, "name")] : []));
  const varying = new Set(["messages", "tools", ...namespaces]);
  const dependsOnConversation = (reads: readonly string[]): boolean => reads.some((name) => varying.has(name));
  // A macro sees what is set after its definition, so a change can travel backwards. Few travel far.
  for (let rounds = 0, known = 0; known < varying.size; rounds++) {
    if (rounds === MOST_ROUNDS) return false;
    known = varying.size;
    for (const { reads, sets } of statements)
      if (dependsOnConversation(reads)) for (const name of sets) varying.add(name);
  }
  return statements.every(
    ({ reads, sets }) =>
      !reads.includes(FLAG) || (!dependsOnConversation(reads) && sets.every((name) => name === FLAG)),
  );
}

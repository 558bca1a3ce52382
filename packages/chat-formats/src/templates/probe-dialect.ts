import type { Message } from "../conversation.js";
import type { Dialect } from "./adapt-messages.js";
import { ANSWER, ARGUMENT, callTurn, QUESTION, RESULT, THOUGHT } from "./probes.js";
import { Renderer, type RenderVariables } from "./renderer.js";

const REASONING_FIELDS = ["reasoning_content", "thinking", "reasoning", "thought", "tool_plan"];
const LONG_ID = "call_0123456789abcdef";

/** Finds the shape of messages that a template prints properly, by trying each. */
export function probeDialect(renderVariables: RenderVariables, source: string): Dialect {
  let dialect: Dialect = {
    content: "text",
    toolArguments: "object",
    callContent: "",
    callIds: "any",
    keepsThinkBlock: true,
  };
  const render = (change: Partial<Dialect>, messages: readonly Message[]): string =>
    new Renderer(renderVariables, { ...dialect, ...change }).probe(messages)?.text ?? "";

  function adopt(changes: readonly Partial<Dialect>[], works: (change: Partial<Dialect>) => boolean): boolean {
    const found = changes.find(works);
    dialect = { ...dialect, ...found };
    return found !== undefined;
  }

  adopt([{ content: "text" }, { content: "parts" }], (change) => {
    const text = render(change, [QUESTION, ANSWER]);
    return text.includes(QUESTION.content) && text.includes(ANSWER.content);
  });

  const withCall = (id?: string): Message[] => [QUESTION, callTurn(id), RESULT, ANSWER];
  const callStyles = (["", null] as const).flatMap((callContent) =>
    (["object", "string"] as const).map((toolArguments) => ({ toolArguments, callContent })),
  );
  // A template that wants a string prints an object as Python's repr, and one that wants an object escapes a string.
  const isMangled = (text: string): boolean =>
    text.includes(`{'place': '${ARGUMENT}'}`) || text.includes(`\\"${ARGUMENT}\\"`);
  const printsCall = (change: Partial<Dialect>): boolean => render(change, withCall()).includes(ARGUMENT);
  if (!adopt(callStyles, (change) => printsCall(change) && !isMangled(render(change, withCall()))))
    adopt(callStyles, printsCall);

  const withIds = render({}, withCall());
  if (render({ callIds: "unused" }, withCall()) === withIds) dialect = { ...dialect, callIds: "unused" };
  else if (render({}, withCall(LONG_ID)) === "") dialect = { ...dialect, callIds: "nine-characters" };

  const printsReasoning = (change: Partial<Dialect>): boolean =>
    [ANSWER, callTurn()].some((turn) => render(change, [QUESTION, { ...turn, reasoning: THOUGHT }]).includes(THOUGHT));
  if (
    adopt(
      REASONING_FIELDS.map((reasoningField) => ({ reasoningField })),
      printsReasoning,
    )
  )
    return dialect;
  // Some templates print the field only under a variable. A block in the content would then be a second one.
  if (source.includes(REASONING_FIELDS[0])) return { ...dialect, reasoningField: REASONING_FIELDS[0] };
  return { ...dialect, keepsThinkBlock: printsReasoning({}) };
}

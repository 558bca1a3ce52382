import type { Conversation, Message } from "../../conversation.js";

/** Whether each side of a pair is one turn of the assistant's, as vendors' fine-tuning files need. */
export function hasSingleAnswers({ chosen, rejected }: NonNullable<Conversation["preference"]>): boolean {
  return [chosen, rejected].every((side) => side.length === 1 && side[0].role === "assistant");
}

/** Writes the shared turns, and each side of a pair as their continuation, so that ids go on from theirs. */
export function splitSides<Turn>(
  { messages, preference }: Conversation,
  write: (messages: readonly Message[]) => Turn[],
): { messages: Turn[]; sides?: Turn[][] } {
  const shared = write(messages);
  const sides = preference && [preference.chosen, preference.rejected];
  return { messages: shared, sides: sides?.map((side) => write([...messages, ...side]).slice(shared.length)) };
}

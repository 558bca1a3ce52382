// A probe is a small conversation whose render shows how a template behaves. These are the turns that probes are made of.
import type { Conversation, Message } from "../conversation.js";

export const THOUGHT = "Pondering";
export const ARGUMENT = "Lisbon";

export function callTurn(...ids: (string | undefined)[]): Message {
  const toolCalls = ids.map((id) => ({ id, name: "look_up", arguments: { place: ARGUMENT } }));
  return { role: "assistant", content: "", toolCalls };
}

export const SYSTEM: Message = { role: "system", content: "Be kind" };
export const QUESTION: Message = { role: "user", content: "Hello" };
export const PICTURE: Message = { ...QUESTION, images: [{ source: "", at: 0 }] };
export const ANSWER: Message = { role: "assistant", content: "Welcome" };
export const THINKING: Message = { ...ANSWER, reasoning: THOUGHT };
export const CALL: Message = callTurn(undefined);
export const TWO_CALLS: Message = callTurn(undefined, undefined);
export const THINKING_CALL: Message = { ...CALL, reasoning: THOUGHT };
export const TEXT_AND_CALL: Message = { ...CALL, content: ANSWER.content };
export const RESULT: Message = { role: "tool", content: "Sunny" };

export const TOOLS: Conversation["tools"] = [
  {
    name: "look_up",
    description: "Looks up a place",
    parameters: {
      type: "object",
      properties: { place: { type: "string", description: "The place" } },
      required: ["place"],
    },
  },
];

// Small conversations whose renders show how a template behaves.
import type { Conversation, Message } from "../conversation.js";

export const SYSTEM: Message = { role: "system", content: "Be kind" };
export const QUESTION: Message = { role: "user", content: "Hello" };
export const ANSWER: Message = { role: "assistant", content: "Welcome" };
export const THOUGHT = "Pondering";
export const ARGUMENT = "Lisbon";

export function callTurn(id?: string): Message {
  return { role: "assistant", content: "", toolCalls: [{ id, name: "look_up", arguments: { place: ARGUMENT } }] };
}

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

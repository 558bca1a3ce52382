import { type JsonObject, type JsonValue, jsonEntries, jsonObject } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { linkCalls } from "../link-calls.js";
import { allMessages } from "../message-lists.js";
import { splitSides } from "./sides.js";

function writeContent({ content, reasoning, toolCalls = [] }: Message): JsonValue {
  if (!reasoning && toolCalls.length === 0) return content;
  return [
    ...(reasoning ? [{ type: "thinking", thinking: reasoning }] : []),
    ...(content ? [{ type: "text", text: content }] : []),
    ...toolCalls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input })),
  ];
}

/** The results of parallel calls share one turn of the user's. */
function writeTurns(messages: readonly Message[]): JsonValue[] {
  const turns: JsonValue[] = [];
  let results: JsonValue[] = [];
  for (const message of linkCalls(messages, { addsIds: true })) {
    if (message.role !== "tool") {
      turns.push({ role: message.role, content: writeContent(message) });
      results = [];
    } else if (results.push({ type: "tool_result", tool_use_id: message.toolCallId, content: message.content }) === 1) {
      turns.push({ role: "user", content: results });
    }
  }
  return turns;
}

function writeTool(tool: JsonObject): JsonObject {
  return jsonObject(jsonEntries(tool).map(([key, value]) => [key === "parameters" ? "input_schema" : key, value]));
}

export function writeAnthropic(conversation: Conversation, warn: Warn): DatasetRow {
  const [first] = conversation.messages;
  const hasSystem = first?.role === "system";
  const rest = { ...conversation, messages: conversation.messages.slice(hasSystem ? 1 : 0) };
  for (const { role, name, weight } of allMessages(rest)) {
    if (role === "system") warn("Anthropic's format has no system turn after the start; one was written all the same");
    if (name !== undefined && role !== "tool") warn("Anthropic's format has no place for a speaker's name");
    if (weight === 0) warn("Anthropic's format has no place for weights, so masked turns will be trained");
  }
  const { messages, sides } = splitSides(rest, writeTurns);
  return {
    ...(hasSystem && { system: first.content }),
    messages,
    ...(sides && { chosen: sides[0], rejected: sides[1] }),
    ...(conversation.tools?.length && { tools: conversation.tools.map(writeTool) }),
  };
}

import type { JsonValue } from "@x/contracts";
import { PYTHON_LAYOUT } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { allMessages } from "../message-lists.js";
import { stringifyCalls } from "../sharegpt-message.js";
import { withThinkBlock } from "../think-block.js";
import { splitSides } from "./sides.js";

const SENDERS = { system: "system", user: "human", assistant: "gpt", tool: "observation" };

function writeTurn(message: Message): JsonValue {
  const { role, content, toolCalls, name, weight } = message;
  if (!toolCalls?.length) return { from: SENDERS[role], value: withThinkBlock(content, message), name, weight };
  const calls = stringifyCalls(toolCalls);
  const value = content ? `${content}\n<tool_call>\n${calls}\n</tool_call>` : calls;
  return { from: "function_call", value: withThinkBlock(value, message), name, weight };
}

export function writeShareGpt(conversation: Conversation, warn: Warn): DatasetRow {
  if (allMessages(conversation).some(({ toolCalls, toolCallId }) => toolCallId ?? toolCalls?.some(({ id }) => id))) {
    warn("ShareGPT has no place for the ids of tool calls");
  }
  const { messages, sides } = splitSides(conversation, (turns) => turns.map(writeTurn));
  const [chosen, rejected] = sides?.map((side) => (side.length === 1 ? side[0] : side)) ?? [];
  return {
    conversations: messages,
    ...(sides && { chosen, rejected }),
    ...(conversation.tools?.length && { tools: stringifyJson(conversation.tools, PYTHON_LAYOUT) }),
  };
}

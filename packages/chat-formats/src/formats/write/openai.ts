import type { JsonValue } from "@x/contracts";
import { PYTHON_LAYOUT } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { DatasetRow } from "../dataset-format.js";
import { linkCalls } from "../link-calls.js";
import { splitSides } from "./sides.js";

function writeTurn(
  { role, content, reasoning, toolCalls, toolCallId, name, weight }: Message,
  argumentsAsText: boolean,
): JsonValue {
  const calls = toolCalls?.map((call) => ({
    id: call.id,
    type: "function",
    function: {
      name: call.name,
      arguments: argumentsAsText ? stringifyJson(call.arguments, PYTHON_LAYOUT) : call.arguments,
    },
  }));
  return { role, content, reasoning_content: reasoning, tool_calls: calls, tool_call_id: toolCallId, name, weight };
}

function writeTools({ tools }: Conversation): DatasetRow {
  return tools?.length ? { tools: tools.map((tool) => ({ type: "function", function: tool })) } : {};
}

/** OpenAI's fine-tuning format, which wants ids on calls and their arguments as text. */
export function writeOpenAi(conversation: Conversation): DatasetRow {
  const { messages, sides } = splitSides(conversation, (turns) =>
    linkCalls(turns, { addsIds: true, addsNames: false }).map((turn) => writeTurn(turn, true)),
  );
  if (!sides) return { messages, ...writeTools(conversation) };
  return {
    input: { messages, ...writeTools(conversation) },
    preferred_output: sides[0],
    non_preferred_output: sides[1],
  };
}

/** TRL's conversational formats: a preference pair, a KTO row, or plain messages. */
export function writeTrl(conversation: Conversation): DatasetRow {
  const { messages, sides } = splitSides(conversation, (turns) => turns.map((turn) => writeTurn(turn, false)));
  const tools = writeTools(conversation);
  if (sides) return { prompt: messages, chosen: sides[0], rejected: sides[1], ...tools };
  if (conversation.label === undefined) return { messages, ...tools };
  return { prompt: messages.slice(0, -1), completion: messages.slice(-1), ...tools };
}

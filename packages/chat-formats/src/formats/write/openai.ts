// OpenAI's fine-tuning format, and TRL's, which is nearly the same.
import { type JsonValue, PYTHON_LAYOUT } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { linkCalls } from "../link-calls.js";
import { addressOf, contentParts, imagesColumn, warnOfLosses } from "./parts.js";
import { splitSides } from "./sides.js";

const FORMAT = "OpenAI's format";

function writeTurn(
  { role, reasoning, toolCalls, toolCallId, name, weight }: Message,
  content: JsonValue,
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

const textPart = (text: string): JsonValue => ({ type: "text", text });

function toolsColumn(tools: readonly JsonValue[] | undefined): DatasetRow {
  return tools?.length ? { tools: tools.map((tool) => ({ type: "function", function: tool })) } : {};
}

/** OpenAI wants ids on calls, and their arguments as text. */
export function writeOpenAi(conversation: Conversation, warn: Warn): DatasetRow {
  function writeContent(message: Message): JsonValue {
    if (message.reasoning)
      warn('OpenAI\'s own API has no "reasoning_content"; it was written as vLLM and DeepSeek take it');
    if (message.role === "tool" && !message.toolCallId)
      warn(`${FORMAT} wants each result to follow a call; one that does not was written all the same`);
    if (!message.images) return message.content;
    if (message.role !== "user")
      warn(`${FORMAT} has pictures only in the user's turns; others were written all the same`);
    return contentParts(message, textPart, (image) => ({
      type: "image_url",
      image_url: { url: addressOf(image, FORMAT, /^(?:https?|data):/i, warn), detail: image.detail },
    }));
  }
  const { messages, sides } = splitSides(conversation, (turns) =>
    linkCalls(turns, { addsIds: true, addsNames: false }).map((turn) => writeTurn(turn, writeContent(turn), true)),
  );
  const tools = toolsColumn(conversation.tools);
  if (!sides) return { messages, ...tools };
  return { input: { messages, ...tools }, preferred_output: sides[0], non_preferred_output: sides[1] };
}

/** TRL's conversational formats: a preference pair, a KTO row, or plain messages. */
export function writeTrl(conversation: Conversation, warn: Warn): DatasetRow {
  warnOfLosses("TRL's format", conversation, ["detail"], warn);
  const images = imagesColumn(conversation);
  // A column has one type, so in a row with pictures every turn has parts.
  const writeContent = (turn: Message): JsonValue =>
    images.images ? contentParts(turn, textPart, () => ({ type: "image" })) : turn.content;
  const { messages, sides } = splitSides(conversation, (turns) =>
    turns.map((turn) => writeTurn(turn, writeContent(turn), false)),
  );
  const shared = { ...toolsColumn(conversation.tools), ...images };
  if (sides) return { prompt: messages, chosen: sides[0], rejected: sides[1], ...shared };
  if (conversation.label === undefined) return { messages, ...shared };
  return { prompt: messages.slice(0, -1), completion: messages.slice(-1), ...shared };
}

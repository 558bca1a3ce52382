// Anthropic's Messages API.
import type { JsonValue } from "@x/contracts";
import type { Conversation, Message, MessageImage } from "../../conversation.js";
import { inlineData } from "../../pictures/picture-data.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { linkCalls } from "../link-calls.js";
import {
  addressOf,
  argumentsAsObject,
  contentParts,
  groupingResults,
  linkOf,
  sideOf,
  splitSystem,
  warnOfLosses,
  withObjectSchema,
  writeDefinition,
} from "./parts.js";
import { splitSides } from "./sides.js";

const FORMAT = "Anthropic's format";
const TOOL_KEYS = { name: "name", description: "description", parameters: "input_schema", strict: "strict" };

export function writeAnthropic(conversation: Conversation, warn: Warn): DatasetRow {
  function writeImage(image: MessageImage): JsonValue {
    const inline = inlineData(image);
    if (inline) return { type: "image", source: { type: "base64", media_type: inline.mediaType, data: inline.data } };
    return { type: "image", source: { type: "url", url: addressOf(image, FORMAT, /^https?:/i, warn) } };
  }

  function writeContent(message: Message): JsonValue {
    const { content, images, reasoning, toolCalls = [] } = message;
    if (!reasoning && !images && toolCalls.length === 0) return content;
    if (reasoning) warn("Anthropic's API takes only thinking that it has signed; the signature was written empty");
    return [
      ...(reasoning ? [{ type: "thinking", thinking: reasoning, signature: "" }] : []),
      ...contentParts<JsonValue>(message, (text) => ({ type: "text", text }), writeImage),
      ...toolCalls.map((call) => ({
        type: "tool_use",
        id: call.id,
        name: call.name,
        input: argumentsAsObject(call, FORMAT),
      })),
    ];
  }

  const writeResult = (result: Message): JsonValue => ({
    type: "tool_result",
    tool_use_id: linkOf(result.toolCallId, FORMAT),
    content: writeContent(result),
  });
  const writeTurns = (turns: readonly Message[]): JsonValue[] =>
    groupingResults<JsonValue>(
      linkCalls(turns, { addsIds: true, keepsId: (id) => /^[\w-]+$/.test(id) }),
      (turn) => ({ role: sideOf(turn, FORMAT, warn), content: writeContent(turn) }),
      (results) => ({ role: "user", content: results.map(writeResult) }),
    );

  warnOfLosses(FORMAT, conversation, ["name", "weight", "detail"], warn);
  const { system, rest } = splitSystem(conversation, FORMAT);
  const { messages, sides } = splitSides(rest, writeTurns);
  const tools = conversation.tools?.map((tool) => writeDefinition(withObjectSchema(tool), FORMAT, TOOL_KEYS, warn));
  return {
    ...(system.length > 0 && { system: system.map(({ content }) => content).join("\n\n") }),
    messages,
    ...(sides && { chosen: sides[0], rejected: sides[1] }),
    ...(tools?.length && { tools }),
  };
}

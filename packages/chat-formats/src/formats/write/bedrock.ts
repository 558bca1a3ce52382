// Amazon Bedrock's Converse API, as its fine-tuning files hold it.
import { type JsonObject, type JsonValue, jsonEntries, jsonObject } from "@x/contracts";
import type { Conversation, Message, MessageImage } from "../../conversation.js";
import { inlineData, mediaTypeOf } from "../../pictures/picture-data.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { linkCalls } from "../link-calls.js";
import { peekField } from "../read/fields.js";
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
import { hasSingleAnswers, splitSides } from "./sides.js";

const FORMAT = "Bedrock's format";
const TOOL_KEYS = { name: "name", description: "description", parameters: "inputSchema", strict: "strict" };

function writeCandidate([turn]: readonly JsonValue[], side: number): JsonValue {
  return { content: peekField(turn, "content") ?? [], preferenceLabel: side === 0 ? "preferred" : "non-preferred" };
}

export function writeBedrock(conversation: Conversation, warn: Warn): DatasetRow {
  function writeImage(image: MessageImage): JsonValue {
    const inline = inlineData(image);
    const source = inline ? { bytes: inline.data } : { s3Location: { uri: addressOf(image, FORMAT, /^s3:/i, warn) } };
    return { image: { format: mediaTypeOf(image, warn).slice("image/".length), source } };
  }

  function writeBlocks(message: Message): JsonValue[] {
    const { reasoning, toolCalls = [] } = message;
    const blocks = [
      ...(reasoning ? [{ reasoningContent: { reasoningText: { text: reasoning } } }] : []),
      ...contentParts<JsonValue>(message, (text) => ({ text }), writeImage),
      ...toolCalls.map((call) => ({
        toolUse: { toolUseId: call.id, name: call.name, input: argumentsAsObject(call, FORMAT) },
      })),
    ];
    return blocks.length > 0 ? blocks : [{ text: "" }];
  }

  function writeTool(tool: JsonObject): JsonValue {
    const entries = jsonEntries(writeDefinition(withObjectSchema(tool), FORMAT, TOOL_KEYS, warn));
    const given = entries.filter(([, value]) => value !== "" && value !== null);
    return {
      toolSpec: jsonObject(given.map(([key, value]) => [key, key === "inputSchema" ? { json: value } : value])),
    };
  }

  const writeResult = (result: Message): JsonValue => ({
    toolResult: { toolUseId: linkOf(result.toolCallId, FORMAT), content: writeBlocks(result) },
  });
  const writeTurns = (turns: readonly Message[]): JsonValue[] =>
    groupingResults<JsonValue>(
      linkCalls(turns, { addsIds: true, keepsId: (id) => /^[\w-]{1,64}$/.test(id) }),
      (turn) => ({ role: sideOf(turn, FORMAT, warn), content: writeBlocks(turn) }),
      (results) => ({ role: "user", content: results.map(writeResult) }),
    );

  warnOfLosses(FORMAT, conversation, ["name", "weight", "detail"], warn);
  const hasCandidates = conversation.preference && hasSingleAnswers(conversation.preference);
  if (conversation.preference && !hasCandidates)
    warn(`${FORMAT} holds only one answer on each side of a pair; the sides were written as "chosen" and "rejected"`);
  const { system, rest } = splitSystem(conversation, FORMAT);
  const { messages, sides } = splitSides(rest, writeTurns);
  return {
    schemaVersion: "bedrock-conversation-2024",
    ...(system.length > 0 && { system: [{ text: system.map(({ content }) => content).join("\n\n") }] }),
    ...(sides && hasCandidates
      ? { messages: [...messages, { role: "assistant", candidates: sides.map(writeCandidate) }] }
      : { messages, ...(sides && { chosen: sides[0], rejected: sides[1] }) }),
    ...(conversation.tools?.length && { toolConfig: { tools: conversation.tools.map(writeTool) } }),
  };
}

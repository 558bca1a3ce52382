// Gemini's and Vertex's requests, as their fine-tuning files hold them.
import { type JsonObject, type JsonValue, jsonEntries, jsonField } from "@x/contracts";
import type { Conversation, Message, MessageImage } from "../../conversation.js";
import { inlineData, mediaTypeOf } from "../../pictures/picture-data.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { unsupported } from "../describe.js";
import { linkCalls } from "../link-calls.js";
import { dataAsText, parseIfJson } from "../read/cells.js";
import { isRecord, plainName } from "../read/fields.js";
import {
  addressOf,
  argumentsAsObject,
  contentParts,
  groupingResults,
  linkOf,
  sideOf,
  splitSystem,
  warnOfLosses,
  writeDefinition,
} from "./parts.js";
import { hasSingleAnswers } from "./sides.js";

const FORMAT = "Gemini's format";

export function writeGemini(conversation: Conversation, warn: Warn): DatasetRow {
  function writeImage(image: MessageImage): JsonValue {
    const [inline, mimeType] = [inlineData(image), mediaTypeOf(image, warn)];
    if (inline) return { inlineData: { mimeType, data: inline.data } };
    return { fileData: { mimeType, fileUri: addressOf(image, FORMAT, /^(?:https?|gs):/i, warn) } };
  }

  function writeTurn(message: Message): JsonValue {
    const { reasoning, toolCalls = [] } = message;
    const parts = [
      ...(reasoning ? [{ text: reasoning, thought: true }] : []),
      ...contentParts<JsonValue>(message, (text) => ({ text }), writeImage),
      ...toolCalls.map((call) => ({
        functionCall: { id: call.id, name: call.name, args: argumentsAsObject(call, FORMAT) },
      })),
    ];
    return {
      role: sideOf(message, FORMAT, warn) === "user" ? "user" : "model",
      parts: parts.length > 0 ? parts : [{ text: "" }],
    };
  }

  function writeResult({ toolCallId: id, name, content, images }: Message): JsonValue {
    if (images?.some(({ at }) => at < content.length)) warn(`${FORMAT} has a result's pictures after its text`);
    return {
      functionResponse: {
        id,
        name: linkOf(name, FORMAT),
        response: asResponse(content),
        parts: images?.map(writeImage),
      },
    };
  }

  const { preference } = conversation;
  if (preference && !hasSingleAnswers(preference))
    throw unsupported(`${FORMAT} holds only one answer on each side of a pair. Convert to trl or openai instead`);
  warnOfLosses(FORMAT, conversation, ["name", "weight", "detail"], warn);
  const { system, rest } = splitSystem(conversation, FORMAT);
  const turns = linkCalls(rest.messages, { addsIds: false });
  const functionDeclarations = conversation.tools?.map((tool) => writeDeclaration(tool, warn));
  return {
    ...(system.length > 0 && {
      systemInstruction: { parts: [{ text: system.map(({ content }) => content).join("\n\n") }] },
    }),
    contents: groupingResults(turns, writeTurn, (results) => ({ role: "user", parts: results.map(writeResult) })),
    ...(preference && {
      completions: [
        { score: 1, completion: writeTurn(preference.chosen[0]) },
        { score: 0, completion: writeTurn(preference.rejected[0]) },
      ],
    }),
    ...(functionDeclarations?.length && { tools: [{ functionDeclarations }] }),
  };
}

/** A response is an object. A result that is one stays as it is, if it reads back the same; any other is its `output`. */
function asResponse(content: string): JsonValue {
  const value = parseIfJson(content);
  const isOwn =
    isRecord(value) && dataAsText(value) === content && jsonEntries(value).some(([key]) => plainName(key) !== "output");
  return isOwn ? value : { output: content };
}

/** `parameters` takes only a part of OpenAPI's schemas. `parametersJsonSchema` takes any. */
function writeDeclaration(tool: JsonObject, warn: Warn): JsonValue {
  const parameters = isOpenApiSchema(jsonField(tool, "parameters")) ? "parameters" : "parametersJsonSchema";
  return writeDefinition(tool, FORMAT, { name: "name", description: "description", parameters }, warn);
}

const OPEN_API_TYPES: readonly unknown[] = ["string", "number", "integer", "boolean", "array", "object"];

function isOpenApiSchema(schema: JsonValue | undefined): boolean {
  if (!isRecord(schema)) return false;
  return jsonEntries(schema).every(([key, value]) => {
    if (key === "type") return OPEN_API_TYPES.includes(value);
    if (key === "items") return isOpenApiSchema(value);
    if (key === "properties")
      return isRecord(value) && jsonEntries(value).every(([, property]) => isOpenApiSchema(property));
    if (key === "enum" || key === "required")
      return Array.isArray(value) && value.every((item) => typeof item === "string");
    return key === "description" && typeof value === "string";
  });
}

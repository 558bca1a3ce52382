import { isJsonObject, type JsonObject, type JsonValue, jsonEntries, jsonField, jsonObject } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { ToolCall } from "../../conversation.js";
import { parseEmbedded } from "../../json/parse-embedded.js";
import type { Warn } from "../dataset-format.js";
import { describe } from "../describe.js";
import { readList, readOptionalText, readText } from "./cells.js";
import { Fields, isBlank } from "./fields.js";

/** Reads function definitions, bare or in OpenAI's wrapper, with `parameters` or Anthropic's `input_schema`. */
export function readTools(value: JsonValue | undefined, warn: Warn): JsonObject[] {
  return readList(value, "the tools").map((item, at) => readTool(item, `tool ${at + 1}`, warn));
}

function readTool(item: JsonValue, what: string, warn: Warn): JsonObject {
  const tool = typeof item === "string" ? parseEmbedded(item, what) : item;
  const wrapper = Fields.of(tool, what);
  const type = wrapper.take("type");
  const wrapped = wrapper.take("function");
  const definition = typeof wrapped === "string" ? parseEmbedded(wrapped, what) : (wrapped ?? tool);
  if (!isJsonObject(definition) || typeof jsonField(definition, "name") !== "string") {
    const fault = isBlank(type) || type === "function" ? "has no name" : `is of the type ${describe(type)}`;
    throw new ChatError("unsupported-content", `${what} ${fault}. Only functions with a name can be read`);
  }
  if (wrapped) wrapper.warnOfRest("a tool", warn);
  const hasWrapperType = !wrapped && type === "function";
  if (!hasWrapperType && jsonField(definition, "input_schema") === undefined) return definition;
  const entries = jsonEntries(definition).filter(([key]) => !hasWrapperType || key !== "type");
  return jsonObject(entries.map(([key, field]) => [key === "input_schema" ? "parameters" : key, field]));
}

/** Reads one call or a list of them, as values or as JSON text. */
export function readToolCalls(value: JsonValue | undefined, what: string, warn: Warn): ToolCall[] {
  return readList(value, what).map((call) => {
    const parsed = typeof call === "string" ? parseEmbedded(call, what) : call;
    return readToolCall(Fields.of(parsed, what), what, warn);
  });
}

export function readToolCall(outer: Fields, what: string, warn: Warn): ToolCall {
  outer.take("type");
  outer.take("index");
  const id = readOptionalText(outer.takeFirst(["id", "call_id", "tool_call_id"]), `the id of ${what}`);
  const wrapped = outer.take("function");
  const inner = isBlank(wrapped) ? outer : Fields.of(wrapped, `the function of ${what}`);
  const name = readText(inner.takeFirst(["name"]), `the name of ${what}`);
  const given = inner.takeFirst(["arguments", "parameters", "args", "input"]) ?? {};
  const values = typeof given === "string" ? parseEmbedded(given, `the arguments of ${what}`) : given;
  outer.warnOfRest("a tool call", warn);
  if (inner !== outer) inner.warnOfRest("a tool call", warn);
  return id === undefined ? { name, arguments: values } : { id, name, arguments: values };
}

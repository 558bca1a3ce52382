// Tools' definitions and calls, in each vendor's wrapping.
import {
  isJsonArray,
  isProblem,
  type JsonObject,
  type JsonValue,
  jsonEntries,
  jsonField,
  jsonObject,
  MAX_JSON_DEPTH,
  phrase,
} from "@x/contracts";
import type { ToolCall } from "../../conversation.js";
import { takeJson } from "../../json/take-json.js";
import { describe, unsupported } from "../describe.js";
import { readEmbedded, readList, readOptionalText, readText } from "./cells.js";
import { type Fields, isBlank, isEmpty, isRecord, peekField, plainName } from "./fields.js";
import type { Reading } from "./reading.js";

/** Where Anthropic, Bedrock, MCP and the AI SDK, and Gemini, keep what OpenAI calls `parameters`. */
const SCHEMA_KEYS = ["input_schema", "parameters_json_schema"];

/** Reads function definitions as `name`, `description` and `parameters`. */
export function readTools(value: JsonValue | undefined, reading: Reading): JsonObject[] {
  if (isBlank(value)) return [];
  const given = readEmbedded(value, "the tools");
  const tools: JsonObject[] = [];
  (namedTools(given) ?? readList(given, "the tools")).forEach((item, at) => {
    const what = `tool ${at + 1}`;
    for (const tool of readTool(readEmbedded(item, what), what, reading)) tools.push(tool);
  });
  return tools;
}

/** The AI SDK keeps tools in an object, by name. */
function namedTools(value: JsonValue | undefined): JsonValue[] | undefined {
  if (!isRecord(value) || jsonField(value, "function") !== undefined) return undefined;
  const tools: JsonValue[] = [];
  for (const [name, tool] of jsonEntries(value)) {
    const hasSchema = (peekField(tool, "input_schema") ?? peekField(tool, "parameters")) !== undefined;
    if (!isRecord(tool) || !hasSchema || jsonField(tool, "name") !== undefined) return undefined;
    tools.push(jsonObject([["name", name], ...jsonEntries(tool).filter(([, field]) => typeof field !== "function")]));
  }
  return tools;
}

function readTool(item: JsonValue | undefined, what: string, reading: Reading): JsonObject[] {
  if (isPlainDefinition(item)) return [item];
  const tool = reading.open(item, what, "a tool");
  if (!isBlank(tool.peek("function_declarations"))) {
    const declarations = readList(tool.take("function_declarations"), what);
    return declarations.map((declaration) => readDefinition(asJsonSchema(declaration), what, reading));
  }
  // Bedrock's cache point is no tool, and is named as a key that was not read.
  if (tool.find(["cache_point"])) return [];
  const wrapped = tool.takeFirst(["function", "tool_spec"]);
  if (wrapped === undefined) tool.takeAll();
  else tool.take("type");
  return [readDefinition(readEmbedded(wrapped, what) ?? item, what, reading)];
}

const DEFINITION_KEYS = ["name", "description", "parameters", "strict"];

function isPlainDefinition(value: JsonValue | undefined): value is JsonObject {
  return (
    isRecord(value) &&
    Object.keys(value)[0] === "name" &&
    typeof jsonField(value, "name") === "string" &&
    Object.keys(value).every((key) => DEFINITION_KEYS.includes(key))
  );
}

/** Templates print a definition whole, so its keys stay as they are and in their order, but for a vendor's own. */
function readDefinition(definition: JsonValue | undefined, what: string, reading: Reading): JsonObject {
  if (isPlainDefinition(definition)) return definition;
  const type = peekField(definition, "type");
  const entries = isRecord(definition) ? jsonEntries(definition) : [];
  const schemaKey = entries.find(([key, field]) => field !== null && SCHEMA_KEYS.includes(plainName(key)))?.[0];
  const isFunction = isBlank(type) || type === "function" || schemaKey || entries.some(([key]) => key === "parameters");
  if (!isRecord(definition) || typeof jsonField(definition, "name") !== "string" || !isFunction) {
    const fault = isFunction ? "has no name" : `is of the type ${describe(type)}`;
    throw unsupported(phrase`${what} ${fault}. Only functions with a name can be read`);
  }
  if (schemaKey === undefined && type !== "custom" && jsonField(definition, "cache_control") === undefined) {
    return type === "function" ? jsonObject(entries.filter(([key]) => key !== "type")) : definition;
  }
  const fields = reading.open(definition, what, "a tool");
  fields.take("type");
  return jsonObject(
    entries.flatMap(([key]): [string, JsonValue][] => {
      if (key === schemaKey) return [["parameters", unwrapSchema(fields.takeKey(key), what, reading)]];
      return ["name", "description", "strict", schemaKey ?? "parameters"].includes(key)
        ? [[key, fields.take(key) ?? null]]
        : [];
    }),
  );
}

/** Bedrock has the schema under `json`. The AI SDK takes its own wrapper, or a schema of a library such as Zod. */
function unwrapSchema(given: JsonValue | undefined, what: string, reading: Reading): JsonValue {
  type Library = { "~standard"?: { jsonSchema?: { input(options: { target: string }): JsonValue } } };
  const standard = (given as Library | undefined)?.["~standard"];
  if (standard?.jsonSchema) return standard.jsonSchema.input({ target: "draft-07" });
  if (standard) throw unsupported(phrase`the schema of ${what} is an object of a library. Give its JSON Schema`);
  const schema = readEmbedded(given, what) ?? null;
  if (peekField(schema, "json") === undefined) return peekField(schema, "json_schema") ?? schema;
  return readEmbedded(reading.open(schema, what, "a tool's schema").take("json"), what) ?? null;
}

const SNAKE_CASE_KEYWORD =
  /^(?:any_of|(?:min|max)_(?:items|length|properties)|additional_properties|property_ordering)$/;

/**
 * Gemini's schemas as JSON Schema. Its Python SDK also writes a null for each keyword that is not set.
 *
 *     { type: "ARRAY", min_items: 1, format: null }   gives   { type: "array", minItems: 1 }
 */
function asJsonSchema(schema: JsonValue, depth = 0): JsonValue {
  if (depth > MAX_JSON_DEPTH) return schema;
  if (isJsonArray(schema)) return schema.map((item) => asJsonSchema(item, depth + 1));
  if (!isRecord(schema)) return schema;
  const given = jsonEntries(schema).filter(([, value]) => value !== null);
  return jsonObject(
    given.map(([own, value]): [string, JsonValue] => {
      const key = SNAKE_CASE_KEYWORD.test(own) ? own.replace(/_(.)/, (_, first: string) => first.toUpperCase()) : own;
      if (key === "type" && typeof value === "string") return [key, value.toLowerCase()];
      if (key === "properties" && isRecord(value)) {
        const properties = jsonEntries(value).filter(([, property]) => property !== null);
        return [key, jsonObject(properties.map(([name, property]) => [name, asJsonSchema(property, depth + 1)]))];
      }
      return [key, ["parameters", "items", "anyOf"].includes(key) ? asJsonSchema(value, depth + 1) : value];
    }),
  );
}

/** Reads one call or a list of them, as values or as JSON text. */
/** A call that is only history may have arguments that are no JSON, since a model can learn to mend them. */
export function readToolCalls(
  value: JsonValue | undefined,
  what: string,
  reading: Reading,
  isHistory = false,
): ToolCall[] {
  return readList(value, what).map((call) =>
    readToolCall(reading.open(readEmbedded(call, what), what, "a tool call"), what, reading, isHistory),
  );
}

export const CALL_ID_KEYS: readonly string[] = ["call_id", "tool_call_id", "tool_use_id", "id"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];

export function readToolCall(outer: Fields, what: string, reading: Reading, isHistory = false): ToolCall {
  outer.take("type");
  outer.take("index");
  const id = readOptionalText(outer.takeFirst(CALL_ID_KEYS), `the id of ${what}`);
  const wrapped = outer.take("function");
  const inner = isBlank(wrapped) ? outer : reading.open(wrapped, `the function of ${what}`, "a tool call");
  const name = readText(inner.takeFirst(["name", "tool_name"]), `the name of ${what}`);
  const given = inner.takeFirst(ARGUMENT_KEYS);
  if (given === undefined) refuseHiddenArguments([...inner.rest(), ...outer.rest()], what);
  const values = readArguments(given, what, isHistory) ?? {};
  if (id === undefined) return { name, arguments: values };
  reading.callIds ??= new Set();
  reading.callIds.add(id);
  return { id, name, arguments: values };
}

function readArguments(given: JsonValue | undefined, what: string, isHistory: boolean): JsonValue | undefined {
  if (typeof given === "object") return takeJson(given, "a call's arguments");
  try {
    return readEmbedded(given, `the arguments of ${what}`);
  } catch (error) {
    if (isHistory && isProblem(error, "invalid-json", "invalid-row")) return given;
    throw error;
  }
}

/** A call that lost its arguments would teach the model to give none. */
function refuseHiddenArguments(unread: readonly [string, JsonValue][], what: string): void {
  const hidden = unread.find(
    ([key, value]) =>
      !isEmpty(value) &&
      !/^(?:cache|provider|caller|extra)/i.test(key) &&
      (isRecord(value) || /arg|param|input/i.test(key)),
  );
  if (!hidden) return;
  throw unsupported(
    phrase`${what} has no arguments, unless they are in ${describe(hidden[0])}. Name that key "arguments"`,
  );
}

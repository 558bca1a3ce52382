// Salesforce's xLAM: a `query`, and as its `answers` the calls to make.
import { isJsonArray, type JsonObject, type JsonValue, jsonEntries, jsonField, jsonObject } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { invalidRow } from "../describe.js";
import { parseIfJson } from "./cells.js";
import { type Fields, isRecord, peekField } from "./fields.js";
import { readPrompt } from "./prompts.js";
import type { Reader, Reading } from "./reading.js";
import { readToolCalls, readTools } from "./tools.js";

export const XLAM: Reader = {
  name: "xlam",
  columns: ["answers"],
  detect(row: Fields): boolean {
    if (!row.find(["query"]) || row.find(["response", "answer"])) return false;
    const answers = parseIfJson(row.peek("answers"));
    return (
      isJsonArray(answers) &&
      answers.every((call) => (peekField(call, "name") ?? peekField(call, "function")) !== undefined)
    );
  },
  read(row: Fields, reading: Reading): Conversation {
    const toolCalls = readToolCalls(row.take("answers"), 'a call in "answers"', reading);
    if (toolCalls.length === 0) throw invalidRow('"answers" has no call, and the row has no other answer');
    return {
      messages: [...readPrompt(row, "query", reading), { role: "assistant", content: "", toolCalls }],
      tools: readTools(row.take("tools"), reading).map(withJsonSchema),
    };
  },
};

/**
 * xLAM lists parameters by name, with Python's types. Templates and vendors want JSON Schema.
 *
 *     { port: { type: "str, optional" } }   gives   { type: "object", properties: { port: { type: "string" } }, required: [] }
 */
function withJsonSchema(tool: JsonObject): JsonObject {
  const parameters = jsonField(tool, "parameters");
  if (
    !isRecord(parameters) ||
    !jsonEntries(parameters).every(([, value]) => typeof peekField(value, "type") === "string")
  )
    return tool;
  const required: string[] = [];
  const properties = jsonEntries(parameters).map(([name, parameter]): [string, JsonValue] => {
    const type = String(peekField(parameter, "type"));
    if (!/optional|default/i.test(type) && peekField(parameter, "required") !== false) required.push(name);
    const others = jsonEntries(parameter as JsonObject).filter(([key]) => key !== "type" && key !== "required");
    return [name, jsonObject([...jsonEntries(schemaOf(type.slice(0, MAX_TYPE_LENGTH))), ...others])];
  });
  const schema = { type: "object", properties: jsonObject(properties), required };
  return jsonObject(jsonEntries(tool).map(([key, value]) => [key, key === "parameters" ? schema : value]));
}

const MAX_TYPE_LENGTH = 200;
const JSON_TYPES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    dict: "object",
    list: "array",
    set: "array",
    tuple: "array",
  }),
);

function schemaOf(pythonType: string): JsonObject {
  const [, name = "", inner] = /^\s*(\w+)(?:\[(.*)\])?/.exec(pythonType) ?? [];
  if (name === "Optional" && inner) return schemaOf(inner);
  const type = JSON_TYPES.get(name.toLowerCase()) ?? [...JSON_TYPES.values()].find((known) => known === name);
  // JSON Schema has no word for such types as Callable or Union, so Python's stays.
  if (type === undefined) return { title: pythonType };
  return type === "array" && inner && !/^tuple/i.test(name) ? { type, items: schemaOf(inner) } : { type };
}

// Tagged arguments are all text: `007` is a string for one tool and no number for another. The tool's schema tells.
import { isJsonArray, isJsonObject, type JsonObject, type JsonValue, jsonField } from "@x/contracts";
import { parseLiteral } from "../json/literal.js";

type JsonType = "string" | "number" | "boolean" | "null" | "array" | "object";

/** Datasets also use Python's names. */
const TYPE_NAMES: readonly (readonly [RegExp, JsonType])[] = [
  [/^str/i, "string"],
  [/^(?:int|num|float|double)/i, "number"],
  [/^bool/i, "boolean"],
  [/^(?:null|none)/i, "null"],
  [/^(?:array|list|tuple)/i, "array"],
  [/^(?:object|dict)/i, "object"],
];

function field(value: JsonValue | undefined, key: string): JsonValue | undefined {
  return isJsonObject(value) ? jsonField(value, key) : undefined;
}

function listOf(value: JsonValue | undefined): readonly JsonValue[] {
  return isJsonArray(value) ? value : value === undefined ? [] : [value];
}

function typeOf(value: JsonValue): JsonType {
  if (value === null) return "null";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "boolean";
  return isJsonArray(value) ? "array" : isJsonObject(value) ? "object" : "number";
}

function findTool(tools: readonly JsonObject[], name: string): JsonValue | undefined {
  return tools.map((given) => field(given, "function") ?? given).find((one) => field(one, "name") === name);
}

/** What a conversation says of one tool. */
export class ToolSchema {
  readonly isDeclared: boolean;
  private readonly parameters: JsonValue | undefined;

  constructor(
    private readonly tools: readonly JsonObject[],
    name: string,
  ) {
    const tool = findTool(tools, name);
    this.isDeclared = tool !== undefined;
    this.parameters = field(tool, "parameters");
  }

  /** Whether the same conversation has a tool of this name. */
  hasTool(name: string): boolean {
    return findTool(this.tools, name) !== undefined;
  }

  declares(key: string): boolean {
    return this.property(key) !== undefined;
  }

  /** A value that was spelled as a string. It stays one unless the schema rules that out and it spells another type. */
  fromString(key: string, text: string): JsonValue {
    const types = this.typesOf(key);
    if (types.size === 0 || types.has("string")) return text;
    const value = parseLiteral(text);
    return value !== undefined && types.has(typeOf(value)) ? value : text;
  }

  /** A value whose spelling does not show its type. Nothing if it must be a list or an object, and spells none. */
  fromBareText(key: string, text: string): JsonValue | undefined {
    const types = this.typesOf(key);
    if (types.size === 1 && types.has("string")) return text;
    const value = parseLiteral(text);
    if (value !== undefined && typeof value !== "string" && (!types.has("string") || types.has(typeOf(value))))
      return value;
    return !types.has("string") && (types.has("array") || types.has("object")) ? undefined : text;
  }

  private property(key: string): JsonValue | undefined {
    return field(field(this.parameters, "properties") ?? this.parameters, key);
  }

  private typesOf(key: string): Set<JsonType> {
    const types = new Set<JsonType>();
    // A set is walked as it grows, and holds a schema that refers to itself only once.
    const schemas = new Set(listOf(this.property(key)));
    for (const schema of schemas) {
      for (const name of listOf(field(schema, "type"))) {
        const type = TYPE_NAMES.find(([spelling]) => spelling.test(String(name)))?.[1];
        if (type) types.add(type);
      }
      for (const value of listOf(field(schema, "enum"))) types.add(typeOf(value));
      const [constant, reference] = [field(schema, "const"), field(schema, "$ref")];
      if (constant !== undefined) types.add(typeOf(constant));
      if (field(schema, "nullable") === true && types.size > 0) types.add("null");
      for (const union of ["anyOf", "oneOf", "allOf"]) for (const one of listOf(field(schema, union))) schemas.add(one);
      if (typeof reference === "string")
        schemas.add(reference.split("/").slice(1).reduce(field, this.parameters) ?? null);
    }
    return types;
  }
}

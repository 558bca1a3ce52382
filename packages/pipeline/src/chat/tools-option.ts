import { isJsonArray, isJsonObject, type JsonValue, jsonField, option, parseExactJson, phrase } from "@x/contracts";
import { optionError, problemOf } from "../pipeline-error.js";

/** The tools in a file: a list, a request or an MCP server's answer that holds one, or a tool on each line. */
export function parseTools(text: string): readonly JsonValue[] {
  let value: JsonValue;
  try {
    value = parseExactJson(text);
  } catch (error) {
    const lines = text.split("\n").filter((line) => line.trim());
    if (lines.length > 1 && lines.every((line) => /^\s*\{.*\}\s*$/.test(line))) return lines.flatMap(parseTools);
    throw optionError(phrase`${option("tools")} must hold JSON: ${problemOf(error)?.phrase ?? String(error)}`);
  }
  for (const key of ["result", "tools"]) if (isJsonObject(value)) value = jsonField(value, key) ?? value;
  return isJsonArray(value) ? (value as readonly JsonValue[]) : [value];
}

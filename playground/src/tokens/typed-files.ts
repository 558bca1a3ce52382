// What is typed becomes a file. The page reads that very file, and offers it for the command.
import { isJsonArray, isJsonObject, type JsonValue, jsonField, parseExactJson, stringifyExactJson } from "@x/contracts";

/** The name tells JSON from CSV where the first line is damaged. */
export function fileOfRows(text: string): File {
  if (!/^\s*[[{]/.test(text) && !/^\{"/m.test(text)) return new File([text], "rows.csv");
  return new File([isListOfTurns(text) ? `{"messages": ${text}}` : text], "rows.jsonl");
}

/** In a file, a list that spans lines is the list of rows. */
function isListOfTurns(text: string): boolean {
  if (!/^\s*\[/.test(text)) return false;
  const isTurn = (item: JsonValue): boolean =>
    isJsonObject(item) && (jsonField(item, "role") ?? jsonField(item, "from")) !== undefined;
  try {
    const items = parseExactJson(text) as JsonValue[];
    return items.length > 0 && items.every(isTurn);
  } catch {
    return false;
  }
}

/** The prompt's row, with the reply as its `completion`. A prompt that is no row is left for the reader to refuse. */
export function fileOfReply(prompt: string, completion: string): File {
  let text = prompt;
  try {
    const value = parseExactJson(prompt.trim() || "[]");
    const row = isJsonArray(value) ? { messages: value } : value instanceof Map ? Object.fromEntries(value) : value;
    if (isJsonObject(row)) text = stringifyExactJson({ ...row, completion });
  } catch {
    // The reader words the error, as it would for the command.
  }
  return new File([text], "reply.jsonl");
}

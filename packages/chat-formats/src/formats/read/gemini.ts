// Gemini and Vertex: `contents`, each with `parts`, and a `systemInstruction`.
import type { JsonValue } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { parseIfJson } from "./cells.js";
import { readPlainContent } from "./content-parts.js";
import { type Fields, isEmpty, peekField } from "./fields.js";
import type { Reader, Reading } from "./reading.js";
import { readTools } from "./tools.js";
import { readTurns } from "./turns.js";
import { readVertexPair } from "./vendor-pairs.js";

export const GEMINI: Reader = {
  name: "gemini",
  columns: ["contents", "system_instruction", "completions"],
  detect: (row) => row.peek("contents") !== undefined && [parseIfJson(row.peek("contents"))].flat().some(isContent),
  read(row: Fields, reading: Reading): Conversation {
    const given = parseIfJson(row.take("contents")) ?? [];
    // The SDKs also take a text or bare parts, as the user's turn. A turn with no role is the user's too.
    const contents = [given].flat().some(isContent) ? given : [{ parts: given }];
    const messages = readTurns(contents, "contents", reading, "user");
    // The SDKs hold in `config` what the REST API has beside `contents`.
    const config = isEmpty(row.peek("config"))
      ? row
      : reading.open(parseIfJson(row.take("config")), '"config"', '"config"');
    const system = readInstruction(row.take("system_instruction") ?? config.take("system_instruction"), reading);
    const preference = readVertexPair(row, reading);
    return {
      ...(preference && { preference }),
      messages: system ? [{ role: "system", content: system }, ...messages] : messages,
      ...(config !== row && { tools: readTools(config.take("tools"), reading) }),
    };
  },
};

function isContent(value: JsonValue | undefined): boolean {
  return peekField(value, "parts") !== undefined;
}

function readInstruction(value: JsonValue | undefined, reading: Reading): string {
  const what = '"systemInstruction"';
  const given = parseIfJson(value);
  if (!isContent(given)) return readPlainContent(value, what, reading);
  const content = reading.open(given, what, "a turn");
  content.take("role");
  return readPlainContent(content.take("parts"), what, reading);
}

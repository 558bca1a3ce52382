// Every format that is read. To add one, write a `Reader` (`xlam.ts` is a short one) and list it in `READERS`.
import { isJsonArray, isJsonObject, type JsonValue, jsonField } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { invalidRow } from "../describe.js";
import { readList, readText } from "./cells.js";
import { COMMON_COLUMNS, TURN_COLUMNS } from "./columns.js";
import { ALPACA, missingColumn, PROMPT_COMPLETION } from "./exchanges.js";
import { type Fields, isBlank } from "./fields.js";
import { GEMINI } from "./gemini.js";
import { readGlaive } from "./glaive.js";
import { isGlaiveChat } from "./glaive-turns.js";
import { isChatMl, isTranscript, readChatMl, readTranscript } from "./marked-text.js";
import { OPEN_ASSISTANT } from "./open-assistant.js";
import { pairColumns, readPair } from "./preference.js";
import type { Reader, Reading } from "./reading.js";
import { REQUEST_LOG, withLoggedAnswer } from "./request-logs.js";
import { RESPONSES } from "./responses.js";
import { readTurns } from "./turns.js";
import { readNovaPair } from "./vendor-pairs.js";
import { XLAM } from "./xlam.js";

/** Takes any pair, whatever else the row holds. */
export const PREFERENCE: Reader = orPair({
  name: "preference",
  detect: (row) => pairColumns(row) !== undefined,
  read(row: Fields): never {
    throw missingColumn(row, ["chosen", "rejected"]);
  },
});

/** One reader takes all the dialects of `messages`. The others are its names, for `detectFormat` and `from`. */
export const MESSAGES: Reader = turnListReader("openai", TURN_COLUMNS, (row) => !isBlank(row.peek("messages")));
export const MESSAGES_DIALECTS: readonly string[] = [
  "anthropic",
  "llama-factory",
  "bedrock",
  "ai-sdk",
  "langchain",
  "ms-swift",
];

export const READERS: readonly Reader[] = [
  MESSAGES,
  turnListReader(
    "sharegpt",
    ["conversations", "conversation", "messages"],
    (row) => row.find(["conversations", "conversation"]) !== undefined,
  ),
  { name: "glaive", detect: (row) => isGlaiveChat(row.peek("chat")), read: readGlaive },
  orPair(ALPACA),
  orPair(PROMPT_COMPLETION),
  orPair({
    name: "chatml",
    detect: (row) => isChatMl(row.peek("text")),
    read: (row, reading) => ({ messages: readChatMl(readText(row.take("text"), '"text"'), "text", reading) }),
  }),
  orPair({ name: "transcript", detect: (row) => isTranscript(row.peek("text")), read: readTranscriptRow }),
  { ...GEMINI, read: (row, reading) => withLoggedAnswer(GEMINI.read(row, reading), row, reading) },
  RESPONSES,
  REQUEST_LOG,
  XLAM,
  OPEN_ASSISTANT,
];

/** Every column that a built-in format reads. */
export const KNOWN_COLUMNS: ReadonlySet<string> = new Set([
  ...COMMON_COLUMNS,
  ...READERS.flatMap(({ columns = [] }) => columns),
]);

/** A format's rows may also be preference pairs. */
export function orPair(reader: Reader): Reader {
  function read(row: Fields, reading: Reading): Conversation {
    const columns = pairColumns(row);
    return columns ? readPair(row, columns, reading) : reader.read(row, reading);
  }
  return { ...reader, read };
}

function turnListReader(name: string, columns: readonly string[], detect: Reader["detect"]): Reader {
  function read(row: Fields, reading: Reading): Conversation {
    const column = row.find(columns);
    if (!column) throw missingColumn(row, [columns[0]]);
    // Bedrock's files name their format in each row.
    if (String(row.peek("schema_version")).startsWith("bedrock-")) row.take("schema_version");
    const items = readList(row.take(column), `"${column}"`);
    const pair = readNovaPair(items, column, reading);
    return pair ?? withLoggedAnswer({ messages: readTurns(items, column, reading) }, row, reading);
  }
  return orPair({ name, detect, read });
}

/** Whose dialect a row's `messages` are in. */
export function messagesDialect(row: Fields): string {
  const messages = row.peek("messages");
  const field = (value: JsonValue, key: string): JsonValue | undefined =>
    (isJsonObject(value) ? jsonField(value, key) : undefined) ?? undefined;
  for (const turn of isJsonArray(messages) ? messages : []) {
    if (field(turn, "role") === "tool_call") return "ms-swift";
    if (field(turn, "lc_serializable") || (field(turn, "type") && !field(turn, "role"))) return "langchain";
    const content = field(turn, "parts") ?? field(turn, "content");
    for (const part of isJsonArray(content) ? content : []) {
      const type = field(part, "type");
      if (!isBlank(field(part, "value"))) return "llama-factory";
      if (type === "tool_use" || type === "tool_result" || type === "thinking") return "anthropic";
      if (type === undefined && isJsonObject(part)) return "bedrock";
      if (field(turn, "parts") || String(type).startsWith("tool-")) return "ai-sdk";
    }
  }
  return isBlank(row.peek("system")) || !isJsonArray(messages) ? "openai" : "anthropic";
}

function readTranscriptRow(row: Fields): Conversation {
  const text = row.take("text");
  if (isTranscript(text)) return { messages: readTranscript(text) };
  throw invalidRow('the row has no "text" with Human: and Assistant: paragraphs');
}

// What any built-in format may have beside its turns: a system prompt, tools, reasoning, variables and a KTO verdict.
import { type JsonObject, jsonEntries, option, phrase } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";
import { parseIfJson, readBit, readBoolean, readEmbedded } from "./cells.js";
import { REASONING_KEYS, SYSTEM_COLUMNS, TOOL_COLUMNS, TURN_COLUMNS } from "./columns.js";
import { readPlainContent } from "./content-parts.js";
import { type Fields, isBlank, isEmpty, isRecord, peekField } from "./fields.js";
import type { Reading } from "./reading.js";
import { readTools } from "./tools.js";

export function addSharedColumns(conversation: Conversation, row: Fields, reading: Reading): Conversation {
  if (row.isAllTaken && conversation.tools === undefined) return conversation;
  const listed = readToolColumns(row, reading);
  const tools = listed.length > 0 ? listed : conversation.tools;
  const messages = withSystemPrompt(conversation.messages, row, row.find(SYSTEM_COLUMNS), reading);
  const variables = readVariables(row) ?? conversation.variables;
  const { preference } = conversation;
  return {
    messages,
    ...(tools?.length && { tools }),
    ...(preference && { preference }),
    ...(variables && { variables }),
  };
}

function readToolColumns(row: Fields, reading: Reading): JsonObject[] {
  const column = TOOL_COLUMNS.find((name) => !row.isTaken(name) && !isEmpty(row.peek(name)));
  if (column) return readTools(row.take(column), reading);
  // Bedrock's. Gemini's object of this name has only settings.
  if (peekField(parseIfJson(row.peek("tool_config")), "tools") === undefined) return [];
  const config = reading.open(parseIfJson(row.take("tool_config")), '"toolConfig"', '"toolConfig"');
  return readTools(config.take("tools"), reading);
}

function readVariables(row: Fields): Conversation["variables"] {
  const given = readEmbedded(row.take("chat_template_kwargs"), '"chat_template_kwargs"');
  if (isEmpty(given)) return undefined;
  if (!isRecord(given)) throw invalidRow(phrase`"chat_template_kwargs" must be an object, but is ${describe(given)}`);
  // A table pads each row's variables with the other rows', as nulls.
  return Object.fromEntries(jsonEntries(given).filter(([, value]) => value !== null));
}

/** Puts a column's system prompt before the turns. */
function withSystemPrompt(
  messages: readonly Message[],
  row: Fields,
  column: string | undefined,
  reading: Reading,
): readonly Message[] {
  if (!column || row.isTaken(column)) return messages;
  const given = row.peek(column);
  const isBlocks = typeof given === "string" && /^\s*\[\s*\{\s*["'](?:text|type)["']/.test(given);
  const text = readPlainContent(isBlocks ? parseIfJson(given) : given, `"${column}"`, reading);
  const own = messages[0]?.role === "system" ? messages[0].content : undefined;
  if (own !== undefined && own !== text) {
    reading.note("unread-system", `"${column}" was not read, since the turns start with another system prompt`);
    return messages;
  }
  row.take(column);
  return own === undefined && text ? [{ role: "system", content: text }, ...messages] : messages;
}

/** A column of reasoning belongs to the row's answer. Beside a list of several answers it says not which. */
export function addReasoningColumn(conversation: Conversation, row: Fields): Conversation {
  const column = row.find(REASONING_KEYS);
  if (!column || row.isTaken(column) || conversation.preference) return conversation;
  const { messages } = conversation;
  const [answer, reasoning] = [messages.at(-1), row.peek(column)];
  if (answer?.role !== "assistant" || typeof reasoning !== "string" || readBoolean(reasoning) !== undefined)
    return conversation;
  const isList = TURN_COLUMNS.some((name) => row.isTaken(name));
  if (isList && messages.filter(({ role }) => role === "assistant").length > 1) return conversation;
  if (answer.reasoning !== undefined && answer.reasoning.trim() !== reasoning.trim()) return conversation;
  row.take(column);
  return { ...conversation, messages: messages.with(-1, { reasoning, ...answer }) };
}

export function hasVerdict(row: Fields): boolean {
  return !isBlank(row.peek("kto_tag")) || readBoolean(row.peek("label")) !== undefined;
}

/** A KTO row's verdict. A `label` that is not true or false is another kind of label, and passes through. */
export function readVerdict(row: Fields, reading: Reading, isKept: boolean): boolean | undefined {
  if (!hasVerdict(row)) {
    const bit = row.isTaken("label") ? undefined : readBit(row.peek("label"));
    // These are TRL's columns for KTO, so the answer may be one that the model is to avoid.
    if (bit === 0 && !isKept && row.isTaken("completion")) {
      const remedy = phrase`If it is a KTO verdict, use ${option("columns", { label: "kto_tag" })}; if not, ${option("ignore", "label")}`;
      throw invalidRow(phrase`a "label" of 0 may say that the completion is undesirable. ${remedy}`);
    }
    if (bit !== undefined) {
      const remedy = phrase`If it is one, use ${option("columns", { label: "kto_tag" })}`;
      reading.note("unread-label", phrase`a "label" of 0 or 1 was not read as a KTO verdict. ${remedy}`);
    }
    return undefined;
  }
  const value = row.takeFirst(["kto_tag", "label"]);
  const bit = readBit(value);
  if (bit === undefined) throw invalidRow(phrase`"kto_tag" must be true or false, but is ${describe(value)}`);
  return bit === 1;
}

// ms-swift lets one answer span several messages, and joins them with nothing between:
//
//     "It is ", "noon.", a call   gives   one turn: "It is noon." with the call
import { isJsonArray, isJsonObject, type JsonValue, jsonField } from "@x/contracts";
import type { Message } from "../../conversation.js";
import type { Fields } from "./fields.js";

const OWN_ROLES: readonly unknown[] = ["tool_call", "tool_response"];
const OWN_TURN_KEYS: readonly string[] = ["loss", "loss_scale"];
const OWN_COLUMNS: readonly string[] = ["rejected_response", "rejected_messages"];

/** Its plain rows are OpenAI's too, so only a role, a key or a column of its own tells. */
export function isSwiftRow(row: Fields): boolean {
  const messages = row.peek("messages");
  const isOwn = (turn: JsonValue): boolean =>
    isJsonObject(turn) &&
    (OWN_ROLES.includes(jsonField(turn, "role")) ||
      OWN_TURN_KEYS.some((key) => (jsonField(turn, key) ?? null) !== null));
  return (
    isJsonArray(messages) && (messages.some(isOwn) || OWN_COLUMNS.some((name) => (row.peek(name) ?? null) !== null))
  );
}

export function hasAnswersInARow(messages: readonly Message[]): boolean {
  return messages.some(({ role }, at) => role === "assistant" && messages[at + 1]?.role === "assistant");
}

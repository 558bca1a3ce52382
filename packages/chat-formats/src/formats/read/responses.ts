// OpenAI's Responses: `instructions`, and lists of items as `input` and `output`.
import { isJsonArray, type JsonValue, phrase } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { describe, unsupported } from "../describe.js";
import { textMessage } from "../think-block.js";
import { parseIfJson } from "./cells.js";
import { readEnding } from "./endings.js";
import { type Fields, isBlank, isEmpty, peekField } from "./fields.js";
import type { Reader, Reading } from "./reading.js";
import { readTurns } from "./turns.js";

const ITEM_TYPES: readonly unknown[] = ["message", "reasoning", "function_call", "function_call_output"];

export const RESPONSES: Reader = {
  name: "responses",
  columns: ["instructions"],
  detect(row: Fields): boolean {
    if (isBlank(row.peek("input")) || row.find(["instruction"])) return false;
    if (row.find(["previous_response_id"])) return true;
    const [input, output] = [itemsOf(row.peek("input")), itemsOf(row.peek("output"))];
    if ([...input, ...output].some((item) => ITEM_TYPES.includes(peekField(item, "type")))) return true;
    const hasTurns = input.some((item) => peekField(item, "role") !== undefined);
    return (
      hasTurns && (!isBlank(row.peek("instructions")) || !row.find(["output", "response", "completion", "answer"]))
    );
  },
  read(row: Fields, reading: Reading): Conversation {
    const turnsOf = (column: string, role: "user" | "assistant"): Conversation["messages"] => {
      const value = row.take(column);
      const isText = typeof value === "string" && value !== "" && itemsOf(value).length === 0;
      return isText ? [textMessage(role, value)] : readTurns(value, column, reading);
    };
    refuseStoredHistory(row);
    if (!reading.isPrompt) readEnding(row, "the row", reading);
    const messages = [...turnsOf("input", "user"), ...turnsOf("output", "assistant")];
    const instructions = row.takeFirst(["instructions"]);
    if (typeof instructions === "string") return { messages: [textMessage("system", instructions), ...messages] };
    return { messages: [...readTurns(instructions, "instructions", reading), ...messages] };
  },
};

/** A request may go on from turns that only OpenAI has, and its response repeats the pointer to them. */
export function refuseStoredHistory(fields: Fields): void {
  const conversation = fields.peek("conversation");
  const isStored = String(peekField(conversation, "id") ?? conversation).startsWith("conv_");
  if (!isStored && isEmpty(fields.peek("previous_response_id"))) return;
  const key = fields.keyOf(isStored ? "conversation" : "previous_response_id");
  throw unsupported(
    phrase`the row goes on from turns that it does not hold, as its ${describe(key)} says. Put those turns in its "input", and take that key out`,
  );
}

function itemsOf(value: JsonValue | undefined): readonly JsonValue[] {
  const list = parseIfJson(value);
  const isItem = (item: JsonValue): boolean => (peekField(item, "role") ?? peekField(item, "type")) !== undefined;
  return isJsonArray(list) && list.every(isItem) ? list : [];
}

// OpenAI's Responses: `instructions`, and lists of items as `input` and `output`.
import { isJsonArray, type JsonValue } from "@x/contracts";
import type { Conversation } from "../../conversation.js";
import { textMessage } from "../think-block.js";
import { parseIfJson } from "./cells.js";
import { type Fields, isBlank, peekField } from "./fields.js";
import type { Reader, Reading } from "./reading.js";
import { readEnding } from "./turn-marks.js";
import { readTurns } from "./turns.js";

const ITEM_TYPES: readonly unknown[] = ["message", "reasoning", "function_call", "function_call_output"];

export const RESPONSES: Reader = {
  name: "responses",
  columns: ["instructions"],
  detect(row: Fields): boolean {
    if (isBlank(row.peek("input")) || row.find(["instruction"])) return false;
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
    const messages = [...turnsOf("input", "user"), ...turnsOf("output", "assistant")];
    readEnding(row, "the row");
    const instructions = row.takeFirst(["instructions"]);
    if (typeof instructions === "string") return { messages: [textMessage("system", instructions), ...messages] };
    return { messages: [...readTurns(instructions, "instructions", reading), ...messages] };
  },
};

function itemsOf(value: JsonValue | undefined): readonly JsonValue[] {
  const list = parseIfJson(value);
  const isItem = (item: JsonValue): boolean => (peekField(item, "role") ?? peekField(item, "type")) !== undefined;
  return isJsonArray(list) && list.every(isItem) ? list : [];
}

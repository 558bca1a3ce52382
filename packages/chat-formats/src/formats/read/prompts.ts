import { isJsonArray, isJsonObject, type JsonValue } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Message } from "../../conversation.js";
import { describe } from "../describe.js";
import { readList, readOptionalText, readText } from "./cells.js";
import type { Fields } from "./fields.js";
import { isOpenPrompt, readMarkedText } from "./marked-text.js";
import type { Reading } from "./reading.js";
import { readTurns, textMessage } from "./turns.js";

const OPENS_A_TURN = /^\s*(?:\[\s*)?\{\s*["'](?:role|from|content|value|tool_calls)["']\s*:/i;
const NAMES_A_ROLE = /["'](?:role|from)["']\s*:\s*["'](?:system|user|human|assistant|gpt|function_call)["']/i;

/** Whether a column that may hold text or turns holds turns, perhaps as JSON in a cell. */
export function holdsTurns(value: JsonValue | undefined): boolean {
  if (typeof value === "string") return OPENS_A_TURN.test(value) && NAMES_A_ROLE.test(value);
  return isJsonArray(value) || isJsonObject(value);
}

/** The turns before an answer: Alpaca's `history`, then the question with its `input` or `context`. */
export function readPrompt(row: Fields, column: string, reading: Reading): Message[] {
  const value = row.take(column);
  if (holdsTurns(value)) return readTurns(value, column, reading);
  const history = readHistory(row.take("history"), reading);
  const marked = isOpenPrompt(value) && readMarkedText(value, column, reading);
  if (marked) return [...history, ...marked.slice(0, -1)];
  const material = row.takeFirst(column === "input" ? ["context"] : ["input", "context"]);
  const texts = [readOptionalText(value, `"${column}"`), readOptionalText(material, '"input" or "context"')];
  return [...history, textMessage("user", texts.filter(Boolean).join("\n\n"))];
}

/** The turns of an answer. After an open prompt it goes on in the prompt's own markup. */
export function readAnswer(row: Fields, column: string, prompt: JsonValue | undefined, reading: Reading): Message[] {
  const value = row.take(column);
  if (holdsTurns(value)) return readTurns(value, column, reading);
  const text = readText(value, `"${column}"`);
  if (!isOpenPrompt(prompt)) return [textMessage("assistant", text)];
  const header = prompt.trimEnd().endsWith(":")
    ? "\n\nHuman:\n\nAssistant:"
    : "<|im_start|>user<|im_end|><|im_start|>assistant\n";
  return readMarkedText(header + text, column, reading)?.slice(1) ?? [];
}

function readHistory(value: JsonValue | undefined, reading: Reading): Message[] {
  const items = readList(value, '"history"');
  if (items.every(isJsonObject)) return readTurns(items, "history", reading);
  return items.flatMap((pair, at) => {
    const what = `item ${at + 1} of "history"`;
    if (!isJsonArray(pair) || pair.length !== 2) {
      throw new ChatError("invalid-row", `${what} must be a question and its answer, but is ${describe(pair)}`);
    }
    return [textMessage("user", readText(pair[0], what)), textMessage("assistant", readText(pair[1], what))];
  });
}

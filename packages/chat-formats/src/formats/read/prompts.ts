// A question and an answer that each have a column.
import { isJsonArray, isJsonObject, type JsonValue, option, phrase } from "@x/contracts";
import type { Message } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";
import { textMessage } from "../think-block.js";
import { readList, readOptionalText, readText } from "./cells.js";
import type { Fields } from "./fields.js";
import { isOpenPrompt, readMarkedText } from "./marked-text.js";
import type { Reading } from "./reading.js";
import { readTurns } from "./turns.js";

const OPENS_A_TURN = /^\s*(?:\[\s*)?\{\s*["'](?:role|from|content|value|tool_calls)["']\s*:/i;
const NAMES_A_ROLE = /["'](?:role|from)["']\s*:\s*["'](?:system|user|human|assistant|gpt|function_call)["']/i;

/** How the prompts of Llama, Mistral, Gemma, Phi, DeepSeek, gpt-oss and ChatML begin once a template has made them. */
const TEMPLATE_MARKUP =
  /^\s*(?:(?:<s>|<bos>|<\|begin_of_text\|>|<\|startoftext\|>|\[gMASK\]<sop>)\s*)?(\[INST\]|\[SYSTEM_PROMPT\]|<start_of_turn>|<\|(?:start_header_id|im_start|start|system|user)\|>|<｜(?:begin▁of▁sentence|User)｜>)/;

/** Whether a column that may hold text or turns holds turns, perhaps as JSON in a cell. */
export function holdsTurns(value: JsonValue | undefined): boolean {
  if (typeof value === "string") return OPENS_A_TURN.test(value) && NAMES_A_ROLE.test(value);
  return isJsonArray(value) || isJsonObject(value);
}

/** Whether a question's column holds turns. Only TRL's `prompt` has them as JSON text: elsewhere that is a question. */
export function asksInTurns(row: Fields, column: string): boolean {
  const value = row.peek(column);
  return holdsTurns(value) && (typeof value !== "string" || column === "prompt" || column === "input");
}

/** The turns before an answer: Alpaca's `history`, then the question with its `input` or `context`. */
export function readPrompt(row: Fields, column: string, reading: Reading): Message[] {
  if (reading.prompt === undefined && asksInTurns(row, column)) return readTurns(row.take(column), column, reading);
  const history = readHistory(row.take("history"), reading);
  if (reading.prompt !== undefined) return [...history, textMessage("user", reading.prompt)];
  const value = row.take(column);
  const marked = isOpenPrompt(value) && readMarkedText(value, column, reading);
  if (marked) return [...history, ...marked.slice(0, -1)];
  const question = readOptionalText(value, `"${column}"`);
  const markup = question && TEMPLATE_MARKUP.exec(question)?.[1];
  if (markup) {
    const remedy = phrase`Take the markup out of the question and the answer; ${option("prompt")} can rewrite the question`;
    throw invalidRow(
      phrase`"${column}" starts with ${markup}, so a chat template has made it already, and a second would wrap it again. ${remedy}`,
    );
  }
  const material = row.takeFirst(column === "input" ? ["context"] : ["input", "context"]);
  const texts = [question, readOptionalText(material, '"input" or "context"')];
  if (!texts.some(Boolean)) reading.note("empty-question", `the question in "${column}" is empty`);
  return [...history, textMessage("user", texts.filter(Boolean).join("\n\n"))];
}

/**
 * The turns of an answer. After an open prompt it goes on in the prompt's own markup. Text that spells turns in JSON is
 * read as turns only if `mayEmbedTurns`: a model may well be taught to write such JSON.
 */
export function readAnswer(
  row: Fields,
  column: string,
  { prompt, mayEmbedTurns }: { readonly prompt?: JsonValue; readonly mayEmbedTurns: boolean },
  reading: Reading,
): Message[] {
  const value = row.take(column);
  if (holdsTurns(value) && (mayEmbedTurns || typeof value !== "string")) return readTurns(value, column, reading);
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
      throw invalidRow(phrase`${what} must be a question and its answer, but is ${describe(pair)}`);
    }
    return [textMessage("user", readText(pair[0], what)), textMessage("assistant", readText(pair[1], what))];
  });
}

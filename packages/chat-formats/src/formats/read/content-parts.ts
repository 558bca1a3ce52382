import { isJsonArray, isJsonObject, type JsonValue, jsonField, PYTHON_LAYOUT } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Message, Role, ToolCall } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { Warn } from "../dataset-format.js";
import { describe } from "../describe.js";
import { readOptionalText, readText } from "./cells.js";
import { Fields } from "./fields.js";
import { readToolCall, readToolCalls } from "./tools.js";

/** What a turn's content holds. */
export interface Content {
  /** Undefined when there is no text part. */
  text?: string;
  reasoning?: string;
  readonly calls: ToolCall[];
  /** Anthropic puts tools' results in the user's turn. */
  readonly results: Message[];
}

const TEXT_TYPES: readonly JsonValue[] = ["text", "input_text", "output_text", "refusal"];
const MEDIA_TYPE = /^(?:input_)?(?:image|audio|video|document|file)(?:_url)?$/;
const TEXT_KEYS = ["text", "value", "content", "refusal"];
const REASONING_KEYS = ["thinking", "reasoning", ...TEXT_KEYS];

/** Reads plain text, or the typed parts of OpenAI, Anthropic or LLaMA-Factory. */
export function readContent(value: JsonValue, role: Role, what: string, warn: Warn): Content {
  const content: Content = { calls: [], results: [] };
  if (role === "tool" && isData(value)) content.text = stringifyJson(value, PYTHON_LAYOUT);
  else if (isJsonArray(value)) for (const part of value) addPart(content, part, what, warn);
  else content.text = readText(value, `the content of ${what}`);
  return content;
}

/** Whether a tool's result is a value that the tool returned, and not a list of parts. */
function isData(value: JsonValue): boolean {
  if (!isJsonArray(value)) return typeof value !== "string";
  const isPart = (item: JsonValue): boolean => {
    const type = isJsonObject(item) ? jsonField(item, "type") : undefined;
    return typeof type === "string" && (TEXT_TYPES.includes(type) || type === "tool_result" || MEDIA_TYPE.test(type));
  };
  return value.length === 0 || !value.every(isPart);
}

function addPart(content: Content, value: JsonValue, what: string, warn: Warn): void {
  const part = Fields.of(typeof value === "string" ? { text: value } : value, `a part of ${what}`);
  const type = part.take("type") ?? (part.peek("text") === undefined ? null : "text");
  if (TEXT_TYPES.includes(type)) {
    const text = partText(part, TEXT_KEYS, what);
    if (text.trim() && content.calls.length > 0) warn("text after a tool call was moved before it");
    content.text = (content.text ?? "") + text;
  } else if (type === "thinking" || type === "reasoning") {
    if (content.text?.trim() || content.calls.length > 0) warn("reasoning inside a turn was moved to its start");
    content.reasoning = (content.reasoning ?? "") + partText(part, REASONING_KEYS, what);
  } else if (type === "tool_call" || type === "tool_use") {
    const name = `a tool call of ${what}`;
    const held = part.takeFirst(["value"]);
    for (const call of held ? readToolCalls(held, name, warn) : [readToolCall(part, name, warn)])
      content.calls.push(call);
    if (!held) return;
  } else if (type === "tool_result") {
    if (content.text?.trim()) warn("text before a tool's result was moved after it");
    content.results.push(readResult(part, what, warn));
  } else if (type === "redacted_thinking") {
    part.take("data");
    warn("redacted reasoning was left out");
  } else {
    const reason = "Only text, reasoning, tool calls and their results can be read";
    throw new ChatError("unsupported-content", `${what} has a part of the type ${describe(type)}. ${reason}`);
  }
  part.warnOfRest("a content part", warn);
}

function partText(part: Fields, keys: readonly string[], what: string): string {
  const key = part.find(keys) ?? keys.find((name) => part.peek(name) === "") ?? keys[0];
  return readText(part.take(key), `the text of a part of ${what}`);
}

function readResult(part: Fields, what: string, warn: Warn): Message {
  const toolCallId = readOptionalText(part.takeFirst(["tool_use_id", "tool_call_id"]), `a result's id in ${what}`);
  const { text = "", results } = readContent(part.takeFirst(["content", "value"]) ?? "", "tool", what, warn);
  if (results.length > 0) throw new ChatError("invalid-row", `${what} has a tool's result inside another`);
  return { role: "tool", content: text, ...(toolCallId !== undefined && { toolCallId }) };
}

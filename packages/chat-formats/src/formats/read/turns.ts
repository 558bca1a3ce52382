import type { JsonValue } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Message, Role, ToolCall } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { Warn } from "../dataset-format.js";
import { describe, describeNames } from "../describe.js";
import { splitThinkBlock } from "../think-block.js";
import { readBit, readList, readOptionalText, readText } from "./cells.js";
import { readContent } from "./content-parts.js";
import { Fields, isBlank } from "./fields.js";
import { splitCallTags } from "./hermes.js";
import type { Reading } from "./reading.js";
import { readSender } from "./senders.js";
import { readToolCalls } from "./tools.js";

type Draft = { -readonly [Key in keyof Message]: Message[Key] };

const ROLE_KEYS = ["role", "from", "speaker"];
const CONTENT_KEYS = ["content", "value", "text"];
const REASONING_KEYS = ["reasoning_content", "reasoning", "thinking"];
const CALL_KEYS = ["tool_calls", "function_call"];
const WEIGHT_KEYS = ["weight", "loss_weight", "loss", "train", "training"];
/** Dialects that hold a question and its answer in one item. */
const EXCHANGE_KEYS = [
  ["human", "assistant"],
  ["user", "assistant"],
  ["input", "output"],
];

/** Reads a list of turns in any dialect: ShareGPT's, OpenAI's, Anthropic's or LLaMA-Factory's. */
export function readTurns(value: JsonValue | undefined, column: string, reading: Reading): Message[] {
  const messages: Message[] = [];
  readList(value, `"${column}"`).forEach((item, at) => {
    const what = `turn ${at + 1} of "${column}"`;
    const turn = Fields.of(item, what, reading.turnKeys);
    const role = turn.takeFirst(ROLE_KEYS);
    for (const message of role === undefined ? readExchange(turn, what) : readTurn(turn, role, what, reading)) {
      messages.push(message);
    }
    turn.warnOfRest("a turn", reading.warn);
  });
  return messages;
}

/** A turn that is plain text, but for the assistant's `<think>` block. */
export function textMessage(role: Role, text: string): Message {
  return role === "assistant" ? { role, ...splitThinkBlock(text) } : { role, content: text };
}

/** A `function_call` turn: the calls as JSON or in tags, perhaps after a `<think>` block. */
export function callMessage(text: string, what: string, warn: Warn): Message {
  const message = textMessage("assistant", text);
  const { content } = message;
  if (!/^\s*[[{]/.test(content) && content.includes("<tool_call>")) return splitCallTags(message, what, warn);
  const toolCalls = readToolCalls(content, `the tool call in ${what}`, warn);
  if (toolCalls.length === 0) throw new ChatError("invalid-row", `${what} is a function_call with no call in it`);
  return { ...message, content: "", toolCalls };
}

function readTurn(turn: Fields, roleName: JsonValue, what: string, reading: Reading): Message[] {
  const { warn } = reading;
  const sender = readSender(roleName, what, reading);
  const role = sender === "function_call" ? "assistant" : sender;
  const key = turn.find(CONTENT_KEYS) ?? CONTENT_KEYS.find((name) => turn.peek(name) !== undefined);
  const value = key && turn.take(key);
  const given = readToolCalls(turn.takeFirst(CALL_KEYS), `a tool call of ${what}`, warn);
  if (sender === "function_call" && given.length === 0 && !isBlank(value)) {
    const text = typeof value === "string" ? value : stringifyJson(value);
    return [addDetails({ ...callMessage(text, what, warn) }, turn, what, warn)];
  }
  const { text, reasoning: thought, calls, results } = readContent(value ?? "", role, what, warn);
  const reasoning = readReasoning(turn, thought, what, warn);
  const toolCalls: ToolCall[] = calls.concat(given);
  if (role !== "assistant" && (reasoning || toolCalls.length > 0)) {
    throw new ChatError("invalid-row", `${what} has ${reasoning ? "reasoning" : "tool calls"}, but is the ${role}'s`);
  }
  if (results.length > 0 && role === "assistant") {
    throw new ChatError("unsupported-content", `${what} is the assistant's, but holds a tool's result`);
  }
  if (results.length > 0 && !text) return results;
  if (isBlank(value) && value !== "" && !reasoning && toolCalls.length === 0) {
    if (value === undefined) throw missingKey("content", turn, what);
    warn("a turn whose content is null was read as empty");
  }
  const message: Draft = reasoning ? { role, content: text ?? "", reasoning } : textMessage(role, text ?? "");
  if (toolCalls.length > 0) message.toolCalls = toolCalls;
  return [...results, addDetails(message, turn, what, warn)];
}

function readReasoning(turn: Fields, fromParts: string | undefined, what: string, warn: Warn): string | undefined {
  let reasoning = fromParts;
  for (const key of REASONING_KEYS) {
    const text = readOptionalText(turn.take(key), `the reasoning of ${what}`);
    reasoning ||= text;
    if (text && text !== reasoning) warn(`a turn's second, different reasoning ("${key}") was left out`);
  }
  return reasoning;
}

function addDetails(message: Draft, turn: Fields, what: string, warn: Warn): Message {
  const name = readOptionalText(turn.take("name"), `the name of ${what}`);
  if (name !== undefined) message.name = name;
  const id = message.role === "tool" ? readOptionalText(turn.take("tool_call_id"), `the id of ${what}`) : undefined;
  if (id !== undefined) message.toolCallId = id;
  const given = turn.takeFirst(WEIGHT_KEYS);
  if (given === undefined) return message;
  const weight = readBit(given);
  if (weight === undefined) {
    const reason = "Labels can only train a turn or mask it, so use 0 or 1";
    throw new ChatError("unsupported-content", `${what} has the weight ${describe(given)}. ${reason}`);
  }
  if (message.role === "assistant") message.weight = weight;
  else if (weight === 1) warn(`a weight of 1 on the ${message.role}'s turn was left out`);
  return message;
}

function readExchange(turn: Fields, what: string): Message[] {
  const keys = EXCHANGE_KEYS.find((pair) => pair.every((key) => typeof turn.peek(key) === "string"));
  if (!keys) throw missingKey("role", turn, what);
  const system = readOptionalText(turn.take("system"), `the system prompt of ${what}`);
  const [question, answer] = keys.map((key) => readText(turn.take(key), what));
  const exchange = [textMessage("user", question), textMessage("assistant", answer)];
  return system ? [textMessage("system", system), ...exchange] : exchange;
}

function missingKey(key: string, turn: Fields, what: string): ChatError {
  const remedy = `If one of them is the ${key}, map it with the columns option (--column KEY=${key})`;
  return new ChatError("invalid-row", `${what} has no ${key}. Its keys are ${describeNames(turn.keys)}. ${remedy}`);
}

// Logs and batch files: a request to a vendor's API, and the response that it got.
import { type JsonValue, jsonEntries, phrase } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { describe, invalidRow, unfitRow } from "../describe.js";
import { textMessage } from "../think-block.js";
import { parseIfJson, readList } from "./cells.js";
import { hasReason, readEnding } from "./endings.js";
import { type Fields, isBlank, isEmpty, isRecord, peekField, plainName } from "./fields.js";
import { GEMINI } from "./gemini.js";
import type { Reader, Reading } from "./reading.js";
import { RESPONSES, refuseStoredHistory } from "./responses.js";
import { addSharedColumns } from "./shared-columns.js";
import { readTurns } from "./turns.js";

const REQUEST_KEYS = ["request", "request_body", "body", "params", "model_input", "input", "input_body_json"];
const RESPONSE_KEYS = [
  "response",
  "response_body",
  "body",
  "result",
  "model_output",
  "output",
  "output_body_json",
  "completion",
];
/** A request or a response may lie in an envelope, such as `response.body`. */
const MAX_ENVELOPES = 3;

export const REQUEST_LOG: Reader = {
  name: "request-log",
  columns: ["request", "response"],
  detect: (row) => REQUEST_KEYS.some((key) => holdsRequest(row.peek(key), key, 0)),
  read(row: Fields, reading: Reading): Conversation {
    let request = row;
    for (let depth = 0; depth < MAX_ENVELOPES; depth++) {
      const key = REQUEST_KEYS.find((name) => holdsRequest(request.peek(name), name, depth));
      if (key) request = reading.open(parseIfJson(request.take(key)), `"${key}"`, "a request");
    }
    const asked = request.find(["messages"])
      ? { messages: readTurns(request.take("messages"), "messages", reading) }
      : (request.find(["contents"]) ? GEMINI : RESPONSES).read(request, reading);
    return withLoggedAnswer(addSharedColumns(asked, request, reading), row, reading);
  },
};

function holdsRequest(cell: JsonValue | undefined, key: string, depth: number): boolean {
  if (cell === undefined) return false;
  // An `input` of JSON text is far more often a question's material than a request.
  const value = key === "input" ? cell : parseIfJson(cell);
  if (!isRecord(value) || depth >= MAX_ENVELOPES) return false;
  if (["messages", "contents", "input"].some((name) => !isBlank(peekField(value, name)))) return true;
  return REQUEST_KEYS.some((name) => holdsRequest(peekField(value, name), name, depth + 1));
}

/** Adds the answer that a row holds beside turns that wait for one. */
export function withLoggedAnswer(conversation: Conversation, row: Fields, reading: Reading): Conversation {
  const { messages } = conversation;
  if (row.isAllTaken || conversation.preference) return conversation;
  const last = messages.at(-1);
  if (last?.role === "assistant") {
    // Anthropic's prefill: the response goes on from the request's last words.
    const isPrefill = RESPONSE_KEYS.some((key) => !row.isTaken(key) && peekField(row.peek(key), "stop_reason"));
    if (!isPrefill) return conversation;
    const [rest, ...others] = readResponse(row, 0, reading);
    const whole = { ...last, ...rest, content: last.content + (rest?.content ?? "") };
    return { ...conversation, messages: [...messages.slice(0, -1), whole, ...others] };
  }
  if (!reading.isPrompt) for (const [key, value] of row.rest()) refuseFailure(plainName(key), value, 0);
  return { ...conversation, messages: [...messages, ...readResponse(row, 0, reading)] };
}

/** A request that failed or was blocked has a record of that where its answer would be. */
function refuseFailure(key: string, cell: JsonValue | undefined, depth: number): void {
  const isOuter = RESPONSE_KEYS.includes(key) && depth < MAX_ENVELOPES;
  const value = key === "error" || key === "prompt_feedback" || isOuter ? parseIfJson(cell) : undefined;
  if (!isRecord(value) || isEmpty(value)) return;
  if (key === "error" || ["errored", "canceled", "expired"].includes(String(peekField(value, "type"))))
    throw unfitRow("the request failed, so the row has no answer");
  if (!isBlank(peekField(value, "block_reason"))) throw unfitRow("the request was blocked, so the row has no answer");
  if (isOuter) for (const [name, inner] of jsonEntries(value)) refuseFailure(plainName(name), inner, depth + 1);
}

/** The answer in a response of OpenAI (both APIs), Anthropic, Gemini, Bedrock or Ollama. */
function readResponse(response: Fields, depth: number, reading: Reading): Message[] {
  if (depth > 0) refuseStoredHistory(response);
  if (!reading.isPrompt) readEnding(response, "the response", reading);
  const list = ["choices", "candidates"].find((name) => holdsAnswers(response.peek(name)));
  if (list) {
    const [first, ...others] = readList(response.take(list), `"${list}"`);
    if (others.length > 0) reading.lose("unread-key", `all "${list}" but the first were left out`, list);
    const choice = reading.open(first, `"${list}"`, "a response");
    choice.take("index");
    if (!reading.isPrompt) readEnding(choice, "the response", reading);
    return readTurns(choice.takeFirst(["message", "content"]), list, reading, "assistant");
  }
  const key = ["message", ...RESPONSE_KEYS].find((name) => !isEmpty(response.peek(name)) && !response.isTaken(name));
  if (!key) return [];
  const value = parseIfJson(response.peek(key));
  if ([value].flat().every(isTurn)) return readTurns(parseIfJson(response.take(key)), key, reading);
  if (isRecord(value) && depth < MAX_ENVELOPES && isEnvelope(value)) {
    return readResponse(reading.open(parseIfJson(response.take(key)), `"${key}"`, "a response"), depth + 1, reading);
  }
  const text = response.peek(key);
  if (typeof text === "string" && ["response", "completion", "output"].includes(key)) {
    response.take(key);
    return [textMessage("assistant", text)];
  }
  if (depth === 0) return [];
  throw invalidRow(phrase`the response has no answer: its "${key}" is ${describe(value)}`);
}

function holdsAnswers(value: JsonValue | undefined): boolean {
  const [first] = [parseIfJson(value)].flat();
  return hasReason(first) || isRecord(peekField(first, "message") ?? peekField(first, "content"));
}

function isTurn(value: JsonValue | undefined): boolean {
  const isItem = ["reasoning", "function_call"].includes(String(peekField(value, "type")));
  return isItem || !isBlank(peekField(value, "role"));
}

function isEnvelope(value: JsonValue): boolean {
  return ["choices", "candidates", "message", ...RESPONSE_KEYS].some(
    (name) => typeof peekField(value, name) === "object",
  );
}

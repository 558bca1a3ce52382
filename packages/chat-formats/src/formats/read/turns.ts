// A list of turns, in any dialect: each item gives its speaker, its content, and details such as calls and a weight.
import { isJsonArray, type JsonValue, option, phrase } from "@x/contracts";
import type { Message, Role, ToolCall } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import { describeNames, invalidRow } from "../describe.js";
import { textMessage } from "../think-block.js";
import { callMessage } from "./call-tags.js";
import { parseIfJson, readList, readOptionalText, readText } from "./cells.js";
import { IMAGE_COLUMNS, REASONING_KEYS } from "./columns.js";
import { readContent, readOutcome, type Step } from "./content-parts.js";
import { readEnding } from "./endings.js";
import { type Fields, isBlank, isEmpty, isRecord, plainName } from "./fields.js";
import { unwrapLangChain } from "./langchain.js";
import { pictureSlots, unsupportedMedia } from "./picture-slots.js";
import type { Reading } from "./reading.js";
import { readResponsesItem } from "./responses-items.js";
import { findSender, isDropped, readSender } from "./senders.js";
import { readToolCall, readToolCalls } from "./tools.js";
import { isMasked, readWeight, refuseDoubtfulAnswer } from "./turn-marks.js";

type Draft = { -readonly [Key in keyof Message]: Message[Key] };

const ROLE_KEYS = ["role", "from", "speaker"];
const CONTENT_KEYS = ["parts", "content", "content_blocks", "value", "text", "refusal"];
const CALL_KEYS = ["tool_calls", "function_call", "function_calls", "tool_call"];
const PLAIN_KEYS: ReadonlySet<string> = new Set([...ROLE_KEYS, ...CONTENT_KEYS, ...CALL_KEYS, ...REASONING_KEYS]);
const PLAIN_SPEAKERS: ReadonlyMap<unknown, Role> = new Map([
  ...(["system", "user", "assistant", "tool"] as const).map((role) => [role, role] as const),
  ["human", "user"],
  ["gpt", "assistant"],
]);
const MEDIA_KEYS = ["videos", "video", "audios", "audio", "attachments", "experimental_attachments"];

/** Reads a list of turns. Items with no role are `defaultRole`'s, in a format that has such a rule. */
export function readTurns(
  value: JsonValue | undefined,
  column: string,
  reading: Reading,
  defaultRole?: Role,
): Message[] {
  const items = readList(value, `"${column}"`);
  if (items.length > 0 && items.every(isBareText)) return readAlternating(items, column, reading);
  const messages: Message[] = [];
  for (let at = 0; at < items.length; at++) {
    const plain = readPlainTurn(items[at], reading);
    if (plain) messages.push(plain);
    else {
      const item = parseIfJson(items[at]);
      const what = `turn ${at + 1} of "${column}"`;
      const read = isJsonArray(item) ? readTuple(item, what, reading) : readItem(item, what, reading, defaultRole);
      for (const message of read) messages.push(message);
    }
  }
  return messages;
}

function isBareText(item: JsonValue): item is string {
  return typeof item === "string" && typeof parseIfJson(item) === "string";
}

/** Most turns are only a speaker and a text, perhaps with reasoning. They leave no key to account for. */
function readPlainTurn(item: JsonValue, { settings }: Reading): Message | undefined {
  const isRenamed = settings.turnKeys ?? settings.columns ?? settings.roles ?? settings.droppedNames;
  if (isRenamed || typeof item !== "object" || item === null) return undefined;
  const turn = item as Readonly<Record<string, unknown>>;
  const [speaker, text, reasoning] = [turn.role ?? turn.from, turn.content ?? turn.value, turn.reasoning_content];
  const role = PLAIN_SPEAKERS.get(speaker);
  if (!role || typeof text !== "string" || Object.getPrototypeOf(turn) !== Object.prototype) return undefined;
  if (Object.keys(turn).length !== (reasoning === undefined ? 2 : 3)) return undefined;
  const message = textMessage(role, text);
  if (reasoning === undefined) return message;
  const isOwn = role === "assistant" && typeof reasoning === "string" && reasoning !== "" && !message.reasoning;
  return isOwn ? { role, content: text, reasoning } : undefined;
}

/** UltraChat and LIMA list only the texts. */
function readAlternating(texts: readonly string[], column: string, reading: Reading): Message[] {
  reading.note(
    "no-roles",
    `"${column}" lists texts without roles, which were read as the user's and the assistant's in turn`,
  );
  return texts.map((text, at) => textMessage(at % 2 ? "assistant" : "user", text));
}

/** `["human", "Hi"]` is LangChain's short form of a turn. Any other two texts are a question and its answer. */
function readTuple(items: readonly JsonValue[], what: string, reading: Reading): Message[] {
  if (items.length !== 2) throw invalidRow(phrase`${what} must be an object, but is a list`);
  const [first, content] = items;
  if (typeof first === "string" && (findSender(first, reading) || isDropped(first, reading)))
    return readItem({ role: first, content }, what, reading);
  return [textMessage("user", readText(first, what)), textMessage("assistant", readText(content, what))];
}

function readItem(item: JsonValue | undefined, what: string, reading: Reading, defaultRole?: Role): Message[] {
  const firstOpened = reading.opened.length;
  let turn = reading.open(item, what, "a turn", reading.settings.turnKeys);
  let role: JsonValue | undefined = turn.takeFirst(ROLE_KEYS) ?? defaultRole;
  let messages: Message[] | undefined;
  if (role === undefined && turn.find(["type"])) {
    if (turn.peek("type") === "function_call") refuseUnfinished(turn, what, reading);
    messages = readResponsesItem(turn, what, reading);
    if (messages) messages = messages.map((message) => addWeight({ ...message }, turn, what, reading));
    else ({ turn, role } = unwrapLangChain(turn, what, reading));
  }
  if (isDropped(role, reading)) {
    reading.opened.length = firstOpened;
    return [];
  }
  // This comes first, since a cut answer often has half a call, and a blocked one no content.
  if (!messages && turn.keys.length > 1 && isAnswer(role, reading)) refuseUnfinished(turn, what, reading);
  messages ??= role === undefined ? readExchange(turn, what, reading) : readTurn(turn, role, what, reading);
  // Most turns are read whole, and leave nothing to doubt.
  if (reading.isAllTakenSince(firstOpened)) return messages;
  if (turn.peek("type") === "message" || turn.peek("type") === "chat") turn.take("type");
  if (messages.some((message) => message.role === "assistant")) {
    if (turn.peek("status") === "completed") turn.take("status");
    refuseDoubtfulAnswer(messages, turn, reading.opened.slice(firstOpened), what);
  } else if (turn.peek("status") === "completed") turn.take("status");
  return messages;
}

function isAnswer(role: JsonValue | undefined, reading: Reading): boolean {
  const sender = typeof role === "string" ? findSender(role, reading) : "assistant";
  return sender === "assistant" || sender === "function_call";
}

/** An answer that is only history may well have been cut. */
function refuseUnfinished(turn: Fields, what: string, reading: Reading): void {
  if (turn.keys.every((key) => PLAIN_KEYS.has(key)) || reading.isPrompt || isMasked(turn)) return;
  readEnding(turn, what, reading);
}

function readTurn(turn: Fields, roleName: JsonValue, what: string, reading: Reading): Message[] {
  const sender = readSender(roleName, what, reading);
  const role = sender === "function_call" ? "assistant" : sender;
  const key = contentKey(turn);
  const value = key && turn.take(key);
  if (sender === role && turn.isAllTaken && key !== undefined) {
    if (typeof value === "string") return [textMessage(role, value)];
    return messagesOf(readContent(value ?? "", role, what, reading), role, what);
  }

  // LangChain keeps what a vendor adds to a message in an object of its own.
  const vendors = isRecord(turn.peek("additional_kwargs"))
    ? reading.open(turn.take("additional_kwargs"), what, "a turn")
    : undefined;
  const given = readCalls(turn, what, reading).concat(vendors ? readCalls(vendors, what, reading) : []);
  let messages: Draft[];
  if (sender === "function_call" && given.length === 0) messages = [{ ...readCallTurn(turn, value, what, reading) }];
  else {
    const steps = readContent(value ?? "", role, what, reading);
    const last = steps[steps.length - 1];
    for (const call of withoutCopies(given, steps)) last.calls.push(call);
    // The AI SDK once kept a message's text beside its parts.
    if (key === "parts" && turn.peek("content") === steps.map(({ text = "" }) => text).join("")) turn.take("content");
    if (turn.find(IMAGE_COLUMNS)) steps[0].text = withPictures(steps[0].text ?? "", turn, what, reading);
    messages = messagesOf(steps, role, what);
  }
  if (turn.isAllTaken && !vendors && (key !== undefined || given.length > 0)) return messages;

  const own = messages.filter((message) => message.role === role);
  for (const holder of [turn, vendors]) if (holder && own[0]) addReasoning(own[0], holder, what, reading);
  if (key === undefined && own[0] && !own[0].content && !own[0].reasoning && !own[0].toolCalls) {
    if (CONTENT_KEYS.every((name) => turn.peek(name) === undefined)) throw missingKey("content", turn, what);
    reading.note("null-content", "a turn whose content is null was read as empty");
  }
  const medium = MEDIA_KEYS.find((name) => !isEmpty(turn.peek(name)));
  if (medium) throw unsupportedMedia(what, medium);
  for (const message of own) addDetails(message, turn, what, reading);
  return messages;
}

/** The first key with content, or else one that is there but empty. */
function contentKey(turn: Fields): string | undefined {
  for (const name of CONTENT_KEYS) if (!isEmpty(turn.peek(name))) return name;
  return CONTENT_KEYS.findLast((name) => (turn.peek(name) ?? null) !== null);
}

function readCalls(holder: Fields, what: string, reading: Reading): ToolCall[] {
  const key = CALL_KEYS.find((name) => !isEmpty(holder.peek(name)));
  return key ? readToolCalls(holder.take(key), `a tool call of ${what}`, reading, isMasked(holder)) : [];
}

/** LangChain holds one call up to three times: as a part, as its own call, and as the vendor's. */
function withoutCopies(calls: readonly ToolCall[], steps: readonly Step[]): readonly ToolCall[] {
  if (calls.length === 0 || calls.length + steps[0].calls.length < 2) return calls;
  const identity = ({ id, name, arguments: values }: ToolCall): string =>
    stringifyJson([id ?? null, name, values], { sortKeys: true });
  const seen = new Set(steps.flatMap((step) => step.calls.map(identity)));
  return calls.filter((call) => call.id === undefined || seen.size < seen.add(identity(call)).size);
}

/** A `function_call` turn has its calls as its content, or the keys of one call as its own. */
function readCallTurn(turn: Fields, value: JsonValue | undefined, what: string, reading: Reading): Message {
  if (!isBlank(value)) {
    const message = callMessage(typeof value === "string" ? value : stringifyJson(value), what, reading);
    const [call, ...others] = message.toolCalls ?? [];
    const id =
      others.length === 0 && call.id === undefined ? turn.takeFirst(["tool_call_id", "call_id", "id"]) : undefined;
    return id === undefined ? message : { ...message, toolCalls: [{ id: readText(id, `the id of ${what}`), ...call }] };
  }
  if (!turn.find(["name", "function"])) throw invalidRow(phrase`${what} is a function_call with no call in it`);
  return { role: "assistant", content: "", toolCalls: [readToolCall(turn, what, reading)] };
}

/** Ollama keeps pictures on the turn. They stand at its markers, or else before its text. */
function withPictures(text: string, turn: Fields, what: string, reading: Reading): string {
  const slots = pictureSlots(turn.takeFirst(IMAGE_COLUMNS), what, reading);
  const pieces = text.split("<image>");
  return pieces.length === slots.length + 1
    ? pieces.map((piece, at) => piece + (slots[at] ?? "")).join("")
    : slots.join("") + text;
}

function messagesOf(steps: readonly Step[], role: Role, what: string): Draft[] {
  return steps.length === 1
    ? stepMessages(steps[0], role, what)
    : steps.flatMap((step) => stepMessages(step, role, what));
}

function stepMessages({ text, reasoning, calls, results }: Step, role: Role, what: string): Draft[] {
  if (role !== "assistant" && (reasoning || calls.length > 0)) {
    throw invalidRow(phrase`${what} has ${reasoning ? "reasoning" : "tool calls"}, but is the ${role}'s`);
  }
  if (results.length > 0 && !text && calls.length === 0) return results;
  // The AI SDK gives an approval a tool's message of its own, which the model never sees.
  if (role === "tool" && text === undefined) return [];
  const message: Draft = reasoning ? { role, content: text ?? "", reasoning } : textMessage(role, text ?? "");
  if (calls.length > 0) message.toolCalls = calls;
  if (results.length === 0) return [message];
  return role === "assistant" ? [message, ...results] : [...results, message];
}

function addReasoning(message: Draft, holder: Fields, what: string, reading: Reading): void {
  for (const key of REASONING_KEYS) {
    // A flag or an object under one of these names is not the reasoning, and is named as unread.
    const text = holder.peek(key);
    if (typeof text !== "string" || !holder.take(key) || text === message.reasoning) continue;
    if (message.role !== "assistant") throw invalidRow(phrase`${what} has reasoning, but is the ${message.role}'s`);
    if (!message.reasoning) message.reasoning = text;
    else if (text.trim() !== message.reasoning.trim()) {
      reading.lose("unread-key", `a turn's second, different reasoning ("${key}") was left out`, key);
    }
  }
}

function addDetails(message: Draft, turn: Fields, what: string, reading: Reading): void {
  const isResult = message.role === "tool";
  const isCallName = message.toolCalls && turn.isTaken("name") && message.toolCalls[0].name === turn.peek("name");
  const name = readOptionalText(turn.takeFirst(isResult ? ["name", "tool_name"] : ["name"]), `the name of ${what}`);
  if (name !== undefined && !isCallName) message.name = name;
  if (isResult) {
    const id = readOptionalText(turn.takeFirst(["tool_call_id", "call_id", "tool_use_id"]), `the id of ${what}`);
    if (id !== undefined) message.toolCallId ??= id;
    const link = turn.rest().find(([, value]) => typeof value === "string" && reading.callIds?.has(value));
    if (link) message.toolCallId ??= String(turn.takeKey(link[0]));
    Object.assign(message, readOutcome(message, turn, reading));
  }
  addWeight(message, turn, what, reading);
}

function addWeight(message: Draft, turn: Fields, what: string, reading: Reading): Message {
  const weight = readWeight(turn, what);
  if (weight !== undefined && message.role === "assistant") message.weight = weight;
  else if (weight === 1 && turn.peek("masked") === undefined) {
    reading.lose("unread-key", `a weight of 1 on the ${message.role}'s turn was left out`, "weight");
  }
  return message;
}

/** Some dialects hold a question and its answer in one item, each under its speaker's name. */
function readExchange(turn: Fields, what: string, reading: Reading): Message[] {
  const keyOf = (role: Role, other: string): string | undefined =>
    [role, ...turn.keys.filter((key) => findSender(key, reading) === role).map(plainName), other].find(
      (name) => typeof turn.peek(name) === "string",
    );
  const [asking, answering] = [keyOf("user", "input"), keyOf("assistant", "output")];
  if (!asking || !answering) throw missingKey("role", turn, what);
  const system = readOptionalText(turn.take("system"), `the system prompt of ${what}`);
  const question = textMessage("user", readText(turn.take(asking), what));
  const answer = addWeight({ ...textMessage("assistant", readText(turn.take(answering), what)) }, turn, what, reading);
  return system ? [textMessage("system", system), question, answer] : [question, answer];
}

function missingKey(key: "role" | "content", turn: Fields, what: string): Error {
  const mapping = phrase`If one of them is the ${key}, use ${option("columns", { KEY: key })}`;
  const exchange = phrase`; if two are a question and its answer, ${option("columns", { QUESTION: "user", ANSWER: "assistant" })}`;
  const calls = phrase`; if one holds tool calls, ${option("columns", { KEY: "tool_calls" })}`;
  return invalidRow(
    phrase`${what} has no ${key}. Its keys are ${describeNames(turn.keys)}. ${mapping}${key === "role" ? exchange : calls}`,
  );
}

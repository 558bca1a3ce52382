// What an app passes as a conversation. Ours goes through as it is, and what `apply_chat_template` usually gets is put
// into our shape. Anything else is refused, since a key that nobody reads would vanish from the prompt.
import {
  isJsonObject,
  isRecord,
  type JsonObject,
  type JsonValue,
  jsonEntries,
  jsonField,
  jsonObject,
  type OptionNames,
  type Phrase,
  phrase,
  quote,
} from "@x/contracts";
import { ChatError } from "./chat-error.js";
import type { Conversation, Message, ToolCall } from "./conversation.js";
import { parseJson } from "./json/json.js";
import { takeJson } from "./json/take-json.js";

/** A message in the shape of OpenAI's API and of `apply_chat_template`. */
export interface ApiMessage {
  readonly role: string;
  readonly content?: string | null | readonly object[];
  readonly reasoning_content?: string | null;
  readonly tool_calls?: readonly object[] | null;
  readonly tool_call_id?: string | null;
}

/** A conversation whose messages and tools may also have the shape of OpenAI's API, or just the list of its messages. */
export type ConversationLike =
  | readonly (Message | ApiMessage)[]
  | (Omit<Conversation, "messages"> & { readonly messages: readonly (Message | ApiMessage)[] });

type Given = Record<string, unknown>;

const CONVERSATION_KEYS: OptionNames<Conversation> = {
  messages: true,
  tools: true,
  preference: true,
  label: true,
  variables: true,
  kept: true,
  notices: true,
};
const MESSAGE_KEYS: OptionNames<Message> = {
  role: true,
  content: true,
  images: true,
  reasoning: true,
  reasoningTags: true,
  toolCalls: true,
  toolCallId: true,
  name: true,
  weight: true,
};
const OUR_KEYS = new Map<string, keyof Message>([
  ["tool_calls", "toolCalls"],
  ["tool_call_id", "toolCallId"],
  ["reasoning_content", "reasoning"],
  ["thinking", "reasoning"],
]);
const ROLES: readonly unknown[] = ["system", "user", "assistant", "tool"];

/** Gives the same object if nothing changes, and builds nothing on the way, since every row of a run comes through here. */
export function takeConversation(value: ConversationLike): Conversation {
  const given: unknown = value;
  if (Array.isArray(given)) return { messages: takeMessages(given) };
  if (!isRecord(given)) throw refuse(phrase`the conversation is ${quote(given)}`);
  let hasNull = false;
  for (const key in given) {
    if (given[key] === null) hasNull = true;
    else if (!Object.hasOwn(CONVERSATION_KEYS, key) && !isBlank(given[key])) throw refuseKey(key);
  }
  const conversation = (hasNull ? withoutNulls(given) : given) as unknown as Conversation;
  const { label, kept } = conversation;
  if (kept !== undefined && !isRecord(kept)) throw refuse(phrase`"kept" is ${quote(kept)}, and not an object`);
  if (label !== undefined && typeof label !== "boolean")
    throw refuse(phrase`the label is ${quote(label)}, and not true or false`);
  const messages = takeMessages(conversation.messages);
  const tools = isBlank(conversation.tools) ? undefined : takeList(conversation.tools, "tools", takeTool);
  const preference = takePreference(conversation.preference);
  const variables = takeVariables(conversation.variables);
  const isSame =
    messages === conversation.messages &&
    tools === conversation.tools &&
    preference === conversation.preference &&
    variables === conversation.variables;
  return isSame ? conversation : { ...conversation, messages, tools, preference, variables };
}

function withoutNulls(given: Given): Given {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
}

function takePreference(given: Conversation["preference"]): Conversation["preference"] {
  if (!given) return undefined;
  const chosen = takeMessages(given.chosen);
  const rejected = takeMessages(given.rejected);
  return chosen === given.chosen && rejected === given.rejected ? given : { chosen, rejected };
}

function takeVariables(given: unknown): Conversation["variables"] {
  if (given === undefined) return undefined;
  const variables = takeJson(given, '"variables"');
  if (!isJsonObject(variables)) throw refuse(phrase`"variables" is ${quote(given)}, and not an object`);
  const isPlain = Object.getPrototypeOf(variables) === Object.prototype;
  return isPlain ? (variables as Conversation["variables"]) : Object.fromEntries(jsonEntries(variables));
}

export function takeMessages(given: readonly (Message | ApiMessage)[]): readonly Message[] {
  return takeList(given, "messages", takeMessage);
}

function takeList<Item>(list: unknown, name: string, take: (item: unknown, at: number) => Item): readonly Item[] {
  if (!Array.isArray(list)) throw refuse(phrase`a list of ${name} is needed, and not ${quote(list)}`);
  let taken: Item[] = list;
  for (let at = 0; at < list.length; at++) {
    const item = take(list[at], at);
    if (item === list[at]) continue;
    if (taken === list) taken = [...list];
    taken[at] = item;
  }
  return taken;
}

function takeMessage(given: unknown, at: number): Message {
  if (!isRecord(given)) throw refuse(phrase`message ${at + 1} is ${quote(given)}`);
  const message = hasOurKeys(given) ? given : withOurKeys(given, at);
  const { role, reasoning, name, toolCallId, toolCalls, images, weight, reasoningTags } = message;
  if (!ROLES.includes(role)) throw refuse(phrase`message ${at + 1} has the role ${quote(role)}`);
  if (!isTextOrUnset(reasoning) || !isTextOrUnset(name) || !isTextOrUnset(toolCallId)) {
    throw refuse(phrase`the reasoning, the name or the call's id of message ${at + 1} is no text`);
  }
  if (images !== undefined && !(Array.isArray(images) && images.every(isPlacedPicture))) {
    throw refuse(phrase`the pictures of message ${at + 1} need a source, and a place in its text`);
  }
  if (weight !== undefined && weight !== 0 && weight !== 1)
    throw refuse(phrase`message ${at + 1} has the weight ${quote(weight)}`);
  if (
    reasoningTags !== undefined &&
    !(
      Array.isArray(reasoningTags) &&
      reasoningTags.length === 2 &&
      reasoningTags.every((tag) => typeof tag === "string")
    )
  ) {
    throw refuse(phrase`the reasoningTags of message ${at + 1} are no pair of texts`);
  }
  const content = takeContent(message.content, at);
  const calls =
    toolCalls === undefined ? undefined : takeList(toolCalls, "calls", weight === 0 ? takeMaskedCall : takeTrainedCall);
  return (content === message.content && calls === toolCalls
    ? message
    : { ...message, content, toolCalls: calls }) as unknown as Message;
}

function hasOurKeys(message: Given): boolean {
  for (const key in message) if (message[key] === null || !Object.hasOwn(MESSAGE_KEYS, key)) return false;
  return true;
}

function withOurKeys(given: Given, at: number): Given {
  const message: Given = {};
  for (const [key, value] of Object.entries(given)) {
    if (isBlank(value) || (value === "" && OUR_KEYS.has(key))) continue;
    const ours = OUR_KEYS.get(key) ?? key;
    const clashes = ours in message && message[ours] !== value;
    if (clashes || !Object.hasOwn(MESSAGE_KEYS, ours))
      throw refuse(phrase`${quote(key)} of message ${at + 1} would not be read`);
    message[ours] = value;
  }
  return message;
}

function takeContent(content: unknown, at: number): string {
  if (isTextOrUnset(content)) return content ?? "";
  if (Array.isArray(content) && content.every(isTextPart)) return content.map(({ text }) => text).join("");
  throw refuse(phrase`the content of message ${at + 1} is not only text`);
}

const takeTrainedCall = (given: unknown): ToolCall => takeCall(given, false);
const takeMaskedCall = (given: unknown): ToolCall => takeCall(given, true);

/** A call that is not trained may keep arguments that are no JSON, as the model wrote them. */
function takeCall(given: unknown, isMasked: boolean): ToolCall {
  const call = isRecord(given) ? given : {};
  const { name, arguments: raw } = isRecord(call.function) ? call.function : call;
  const id = call.id ?? undefined;
  if (typeof name !== "string" || raw === undefined || !isTextOrUnset(id)) {
    throw refuse(phrase`a call needs a name and arguments, and any id must be text`);
  }
  const values = takeJson(raw, "a call's arguments") ?? {};
  if (typeof values !== "string") {
    const isOurs = !call.function && id === call.id && values === raw;
    return isOurs ? (call as unknown as ToolCall) : { id, name, arguments: values };
  }
  try {
    return { id, name, arguments: parseJson(values || "{}") ?? {} };
  } catch {
    if (isMasked) return { id, name, arguments: values };
    throw refuse(phrase`the arguments of a call to ${quote(name)} are no JSON`);
  }
}

function takeTool(given: unknown, at: number): JsonObject {
  const tool = given as JsonValue;
  if (!isJsonObject(tool)) throw refuse(phrase`tool ${at + 1} is ${quote(given)}, and not its JSON schema`);
  if (jsonField(tool, "input_schema") !== undefined)
    throw refuse(phrase`tool ${at + 1} has "input_schema" for "parameters"`);
  const wrapped = jsonField(tool, "function");
  const definition = takeJson(isJsonObject(wrapped) ? wrapped : tool, "a tool");
  if (!isJsonObject(definition)) throw refuse(phrase`tool ${at + 1} is ${quote(definition)}, and not its JSON schema`);
  // The Responses API has `type` beside the name. A template gets it on the wrapper, and would print it twice.
  if (jsonField(definition, "type") !== "function") return definition;
  return jsonObject(jsonEntries(definition).filter(([key]) => key !== "type"));
}

/** `apply_chat_template` hands any other key to the template, as it does `documents` and `enable_thinking`. */
function refuseKey(key: string): ChatError {
  return new ChatError(
    "invalid-row",
    phrase`a conversation has no ${quote(key)}. If the template reads it, put it in "variables". If this is a dataset's row, pass it through readConversation`,
  );
}

function refuse(fault: Phrase): ChatError {
  return new ChatError(
    "invalid-row",
    phrase`${fault}. Give { messages, tools }, or pass it through readConversation, which reads more shapes`,
  );
}

function isTextPart(part: unknown): boolean {
  if (!isRecord(part) || part.type !== "text" || typeof part.text !== "string") return false;
  return Object.entries(part).every(([key, value]) => key === "type" || key === "text" || isBlank(value));
}

function isPlacedPicture(image: unknown): boolean {
  if (!isRecord(image) || typeof image.at !== "number") return false;
  return typeof image.source === "string" || ArrayBuffer.isView(image.source);
}

function isTextOrUnset(value: unknown): value is string | undefined {
  return value === undefined || typeof value === "string";
}

/** APIs send `refusal: null` and `annotations: []` with every reply. */
function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

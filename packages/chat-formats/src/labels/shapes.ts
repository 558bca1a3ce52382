// A conversation is a shape, filled with data. The shape has the roles, which fields each turn has, the white space at the
// ends of each text, and which names and ids are the same. The data is the rest of each text, and each tool and arguments
// object as JSON. Most datasets have few shapes.
import { isJsonObject, type JsonObject, jsonEntries, PYTHON_LAYOUT, stringifyExactJson } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { isSpace } from "../jinja/values/text.js";
import { adaptTool } from "../templates/known-tools.js";
import type { Chat } from "../templates/renderer.js";

/** Longer conversations seldom share a shape. */
const MOST_MESSAGES = 32;
const LONGEST_KEY = 512;
/** A row with more data may meet a limit of the template engine, which its stand-in does not. */
const MOST_CHARACTERS = 2 ** 18;

/** A conversation, taken apart. */
export interface Shaped {
  /** The same for all conversations of one shape. */
  readonly key: string;
  /** With the white space at their ends. The tools come first. */
  readonly data: readonly string[];
}

/** Nothing for a conversation that is long, or has pictures or arguments that are no object. */
export function shapeOf({ messages, tools = [] }: Chat, trained: readonly number[]): Shaped | undefined {
  if (messages.length > MOST_MESSAGES) return undefined;
  const data: string[] = [];
  for (const tool of tools) data.push(adaptTool(tool).text);
  let key = String(tools.length);
  let names: string[] | undefined;

  function add(field: string, text: string): void {
    data.push(text);
    const { lead, trail } = spaceAround(text);
    key += field;
    if (lead === text.length) key += `[${text}]`;
    else if (lead + trail > 0) key += `(${text.slice(0, lead)},${text.slice(text.length - trail)})`;
  }

  function addName(field: string, name: string | undefined): void {
    if (name === undefined) return;
    names ??= [];
    if (names.includes(name)) key += `${field}=${names.indexOf(name)};`;
    else {
      names.push(name);
      add(field, name);
    }
  }

  for (let at = 0; at < messages.length; at++) {
    const { role, content, reasoning, reasoningTags, toolCalls, toolCallId, name, images } = messages[at];
    if (images?.length) return undefined;
    add(trained.includes(at) ? "A" : role[0], content);
    if (reasoning !== undefined) add("r", reasoning);
    if (reasoningTags) key += JSON.stringify(reasoningTags);
    addName("n", name);
    addName("i", toolCallId);
    if (!toolCalls) continue;
    key += "c";
    for (const call of toolCalls) {
      if (!isJsonObject(call.arguments)) return undefined;
      addName("f", call.name);
      addName("d", call.id);
      if (jsonEntries(call.arguments).length > 0) key += "+";
      data.push(spell(call.arguments));
    }
  }
  let characters = 0;
  for (const datum of data) characters += datum.length;
  return key.length > LONGEST_KEY || characters > MOST_CHARACTERS ? undefined : { key, data };
}

/** A conversation of the same shape, in which each piece of data is short, plain and part of no other. */
export function standInFor({ messages, tools }: Chat): Chat {
  let count = 0;
  // The hyphen keeps a word from passing for an id of nine letters and digits.
  const word = (): string => `Datum-${count++}x`;
  function text(given: string): string {
    const { lead, trail } = spaceAround(given);
    return lead === given.length ? given : given.slice(0, lead) + word() + given.slice(given.length - trail);
  }
  const names = new Map<string, string>();
  function name<Given extends string | undefined>(given: Given): Given | string {
    if (given === undefined) return given;
    if (!names.has(given)) names.set(given, text(given));
    return names.get(given) as string;
  }
  const message = (given: Message): Message => ({
    role: given.role,
    content: text(given.content),
    reasoning: given.reasoning && text(given.reasoning),
    reasoningTags: given.reasoningTags,
    name: name(given.name),
    toolCallId: name(given.toolCallId),
    toolCalls: given.toolCalls?.map((call) => ({
      name: name(call.name),
      id: name(call.id),
      arguments: jsonEntries(call.arguments as JsonObject).length > 0 ? { [word()]: 0 } : {},
    })),
  });
  return { messages: messages.map(message), tools: tools?.map(() => ({ name: word() })) };
}

/** How long the white space at each end is, as Python or JavaScript sees it. A blank text is all `lead`. */
export function spaceAround(text: string): { lead: number; trail: number } {
  let lead = 0;
  let end = text.length;
  while (lead < end && isBlank(text.charCodeAt(lead))) lead++;
  while (end > lead && isBlank(text.charCodeAt(end - 1))) end--;
  return { lead, trail: text.length - end };
}

function isBlank(unit: number): boolean {
  return isSpace(unit) || unit === 0xfeff;
}

function spell(json: JsonObject): string {
  return stringifyExactJson(json, PYTHON_LAYOUT, ChatError);
}

import { type JsonValue, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message, ToolCall } from "../../conversation.js";
import { JsonReader } from "../../json/json.js";
import { type ShareGptMessage, stringifyCalls } from "../sharegpt-message.js";
import { textMessage } from "../think-block.js";
import { readOptionalText, readText } from "./cells.js";
import type { Fields } from "./fields.js";
import { hidesMarker, splitGlaiveTurns } from "./glaive-turns.js";
import { Reading } from "./reading.js";
import { readToolCalls, readTools } from "./tools.js";

const CALL_MARKER = "<functioncall>";
const QUOTED_ARGUMENTS = /"arguments"\s*:\s*'/;
const SENDER_NAMES = { system: "system", user: "human", assistant: "gpt", tool: "tool" };

/**
 * Converts a raw Glaive row to ShareGPT messages. A call becomes a `function_call` turn of valid JSON. The system
 * prompt stays whole: use `readConversation` to have its function definitions as tools.
 *
 * @example
 * glaiveToShareGpt({ chat: "USER: Hi\nASSISTANT: Hello <|endoftext|>" });
 * // [{ from: "human", value: "Hi" }, { from: "gpt", value: "Hello" }]
 */
export function glaiveToShareGpt(row: { readonly system?: string | null; readonly chat: string }): ShareGptMessage[] {
  const system = systemPrompt(row.system);
  const turns = splitGlaiveTurns(readText(row.chat, '"chat"')).flatMap(({ role, content }, at) => {
    const { text, calls } =
      role === "assistant" ? splitCalls(content, at, new Reading()) : { text: content, calls: [] };
    const said = text || calls.length === 0 ? [{ from: SENDER_NAMES[role], value: text }] : [];
    return calls.length > 0 ? [...said, { from: "function_call", value: stringifyCalls(calls) }] : said;
  });
  return system ? [{ from: "system", value: system }, ...turns] : turns;
}

export function readGlaive(row: Fields, reading: Reading): Conversation {
  const system = systemPrompt(row.take("system"));
  const turns = splitGlaiveTurns(readText(row.take("chat"), '"chat"'));
  if (turns.some(hidesMarker))
    reading.lose(
      "hidden-turn",
      'a marker such as ASSISTANT: inside a line of "chat" was read as text, and not as a new turn',
    );
  const definitions: JsonValue[] = [];
  const messages = (system ? [textMessage("system", system), ...turns] : turns).flatMap((turn, at): Message[] => {
    if (turn.role === "system") {
      const content = takeDefinitions(turn.content, definitions);
      return content ? [{ ...turn, content }] : [];
    }
    if (turn.role !== "assistant") return [turn];
    const { text, calls } = splitCalls(turn.content, system ? at - 1 : at, reading);
    return [{ ...textMessage("assistant", text), ...(calls.length > 0 && { toolCalls: calls }) }];
  });
  return { messages, tools: readTools(definitions, reading) };
}

function systemPrompt(value: JsonValue | undefined): string | undefined {
  return readOptionalText(value, '"system"')?.replace(/^\s*SYSTEM: ?/, "");
}

/** Moves the JSON objects that open with a name to `definitions`, and gives the prose that is left. */
function takeDefinitions(prompt: string, definitions: JsonValue[]): string {
  const opening = /\{\s*"name"\s*:\s*"[^"\n]*"\s*,\s*"(?:description|parameters)"/g;
  const prose: string[] = [];
  let done = 0;
  for (let match = opening.exec(prompt); match; match = opening.exec(prompt)) {
    prose.push(prompt.slice(done, match.index).trim());
    const reader = new JsonReader(prompt, match.index);
    definitions.push(readValue(reader, "a function definition in the system prompt"));
    done = opening.lastIndex = reader.position;
  }
  return [...prose, prompt.slice(done).trim()].filter(Boolean).join("\n");
}

function splitCalls(content: string, turn: number, reading: Reading): { text: string; calls: ToolCall[] } {
  const what = `the ${CALL_MARKER} in turn ${turn + 1} of "chat"`;
  const [lead, ...pieces] = content.split(/<functioncall>\s*(?=\{)/);
  const texts = [lead.trimEnd()];
  const calls = pieces.flatMap((piece) => {
    const json = withArgumentsUnquoted(piece, what);
    const reader = new JsonReader(json);
    const call = readValue(reader, what);
    const later = json.slice(reader.position).replace("</functioncall>", "").trim();
    if (later) reading.lose("moved", "text after a tool call was moved before it");
    texts.push(later);
    return readToolCalls(call, what, reading);
  });
  return { text: texts.filter(Boolean).join("\n"), calls };
}

/** Glaive puts the arguments' JSON in single quotes and escapes none inside, so only parsing finds its end. */
function withArgumentsUnquoted(call: string, what: string): string {
  const opening = QUOTED_ARGUMENTS.exec(call);
  if (!opening) return call;
  const quote = opening.index + opening[0].length - 1;
  // Some rows do escape an apostrophe, which JSON does not allow.
  const rest = call.slice(quote + 1).replace(/\\[\\']/g, (found) => (found === "\\'" ? "'" : found));
  if (rest.startsWith("'")) return `${call.slice(0, quote)}{}${rest.slice(1)}`;
  const reader = new JsonReader(rest);
  readValue(reader, `the arguments of ${what}`);
  return call.slice(0, quote) + rest.slice(0, reader.position) + rest.slice(reader.position).replace(/^'/, "");
}

function readValue(reader: JsonReader, what: string): JsonValue {
  try {
    return reader.readValue();
  } catch (error) {
    const { code, message } = error as ChatError;
    throw new ChatError(code, phrase`${what}: ${message}`, { cause: error });
  }
}

// Hermes and Qwen keep tools, calls and results in tags inside the text of any other format.
import type { JsonObject, JsonValue } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { JsonReader } from "../../json/json.js";
import { allMessages, mapMessageLists } from "../message-lists.js";
import { trimLineBreaks } from "../think-block.js";
import { CALL_OPENING, splitCallTags } from "./call-tags.js";
import type { Reading } from "./reading.js";
import { readTools } from "./tools.js";

const DEFINITIONS_OPENING = /<tools>\s*(?=[[{])/;

/** The sentences with which Hermes and Qwen explain the tags. Another model's template explains its own. */
const TAG_INSTRUCTIONS = new RegExp(
  [
    "# Tools\\s+You may call one or more functions to assist with the user query\\.",
    "You are provided with function signatures within <tools> ?</tools> XML tags[.:]",
    "Here are the available tools:",
    "Use the following pydantic model json schema for each tool call you will make: \\{[^\\n]{0,600}\\}",
    "For each function call,? return a json object[^\\n]{0,300}:\\s*<tool_call>[^]{0,300}?</tool_call>",
  ]
    .map((sentence) => `(?:${sentence}) ?`)
    .join("|"),
  "g",
);

/** Whether tools are defined in tags, or an answer ends in a tagged call. An answer that only shows the tags is text. */
export function hasHermesTags(conversation: Conversation): boolean {
  return allMessages(conversation).some(({ role, content }) =>
    role === "system"
      ? DEFINITIONS_OPENING.test(content) && content.includes("</tools>")
      : role === "assistant" && content.trimEnd().endsWith("</tool_call>") && CALL_OPENING.test(content),
  );
}

/** Turns `<tools>`, `<tool_call>` and `<tool_response>` tags into tools, calls and results. */
export function readHermesTags(conversation: Conversation, reading: Reading): Conversation {
  let tools = conversation.tools;
  const read = (message: Message, at: number): Message[] => {
    if (message.role === "assistant") return [splitCallTags(message, `turn ${at + 1}`, reading)];
    if (message.role !== "system") return splitResponseTags(message);
    const found = splitDefinitions(message.content, reading);
    if (!found) return [message];
    tools ??= found.tools;
    return found.prose ? [{ ...message, content: found.prose }] : [];
  };
  const tagless = mapMessageLists(conversation, (messages) => messages.flatMap(read));
  return tools?.length ? { ...tagless, tools } : tagless;
}

function splitResponseTags(message: Message): Message[] {
  const { inside, outside } = splitTags(message.content, "tool_response");
  if (inside.length === 0 || outside.some((text) => text.trim())) return [message];
  return inside.map((body) => ({ ...message, role: "tool", content: trimLineBreaks(body) }));
}

function splitDefinitions(prompt: string, reading: Reading): { prose: string; tools: JsonObject[] } | undefined {
  const opening = DEFINITIONS_OPENING.exec(prompt);
  const end = opening ? prompt.indexOf("</tools>", opening.index) : -1;
  if (!opening || end < 0) return undefined;
  const body = prompt.slice(opening.index + opening[0].length, end);
  const parts = [prompt.slice(0, opening.index), prompt.slice(end + "</tools>".length)];
  const kept = parts.map((part) => part.replace(TAG_INSTRUCTIONS, ""));
  if (kept.some((part, at) => part !== parts[at]))
    reading.note("tag-instructions", "the system prompt's instructions on tool tags were left out");
  const prose = kept.map((part) => part.trim()).filter(Boolean);
  return { prose: prose.join("\n"), tools: readTools(asList(body), reading) };
}

/** Hermes lists the definitions in an array, and Qwen one after another. */
function asList(body: string): JsonValue {
  if (!/^\{\s*"/.test(body)) return body;
  const reader = new JsonReader(body);
  const values: JsonValue[] = [];
  while (reader.position < body.length) {
    values.push(reader.readValue());
    if (body[reader.position] === ",") reader.position++;
  }
  return values;
}

/** The texts inside each pair of tags, and the one more that lie around them. */
function splitTags(text: string, tag: string): { inside: string[]; outside: string[] } {
  const [opening, closing] = [`<${tag}>`, `</${tag}>`];
  const inside: string[] = [];
  const outside: string[] = [];
  let done = 0;
  for (;;) {
    const start = text.indexOf(opening, done);
    const end = start < 0 ? -1 : text.indexOf(closing, start);
    if (end < 0) return { inside, outside: [...outside, text.slice(done)] };
    outside.push(text.slice(done, start));
    inside.push(text.slice(start + opening.length, end));
    done = end + closing.length;
  }
}

// Tool calls that a turn holds as text: bare JSON, or JSON between <tool_call> tags.
import { phrase } from "@x/contracts";
import type { Message } from "../../conversation.js";
import { JsonReader } from "../../json/json.js";
import { invalidRow } from "../describe.js";
import { textMessage } from "../think-block.js";
import type { Reading } from "./reading.js";
import { readToolCalls } from "./tools.js";

/** A tag that no JSON follows is only spoken of. The Hermes data has a backslash and an "n" for some line breaks. */
export const CALL_OPENING = /<tool_call>(?:\s|\\n)*(?=[[{])/;
const CALL_CLOSING = "</tool_call>";

/** A `function_call` turn: the calls as JSON or in tags, perhaps after a `<think>` block. */
export function callMessage(text: string, what: string, reading: Reading): Message {
  const message = textMessage("assistant", text);
  const { content } = message;
  const isBare = /^\s*[[{]/.test(content) && /[\]}]$/.test(content.trimEnd());
  const start = isBare ? -1 : content.search(CALL_OPENING);
  if (start >= 0) {
    // One line break parts the text from the tag. Any other white space is the text's own.
    const lead = content.slice(0, start).replace(/\r?\n$/, "");
    const { content: later, toolCalls } = splitCallTags({ ...message, content: content.slice(start) }, what, reading);
    return { ...message, content: [lead, later].filter(Boolean).join("\n"), toolCalls };
  }
  const toolCalls = readToolCalls(content, `the tool call in ${what}`, reading);
  if (toolCalls.length === 0) throw invalidRow(phrase`${what} is a function_call with no call in it`);
  return { ...message, content: "", toolCalls };
}

/** Moves the tagged calls out of an answer's text. */
export function splitCallTags(message: Message, what: string, reading: Reading): Message {
  const { content: text } = message;
  const opening = new RegExp(CALL_OPENING, "g");
  const outside: string[] = [];
  const bodies: string[] = [];
  let done = 0;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = text.indexOf(CALL_CLOSING, endOfJson(text, opening.lastIndex));
    if (end < 0) throw invalidRow(phrase`${what} has a <tool_call> that is never closed`);
    outside.push(text.slice(done, match.index));
    bodies.push(text.slice(opening.lastIndex, end).trim().replace(/\\n$/, ""));
    done = opening.lastIndex = end + CALL_CLOSING.length;
  }
  if (bodies.length === 0) return message;
  const calls = bodies.flatMap((body) => readToolCalls(body, `the <tool_call> in ${what}`, reading));
  const later = [...outside.slice(1), text.slice(done)]
    .map((piece) => piece.trim())
    .filter((piece) => piece && piece !== "\\n");
  if (later.length > 0) reading.lose("moved", "text after a tool call was moved before it");
  const content = [outside[0].trimEnd(), ...later].filter(Boolean).join("\n");
  return { ...message, content, toolCalls: [...calls, ...(message.toolCalls ?? [])] };
}

/** An argument may hold the closing tag, so the tag is looked for after the JSON. Python's literals are not JSON. */
function endOfJson(text: string, start: number): number {
  if (/^[[{\s]*'/.test(text.slice(start, start + 40))) return start;
  const reader = new JsonReader(text, start);
  try {
    reader.readValue();
    return reader.position;
  } catch {
    return start;
  }
}

// Templates leave things out without a word. The marks of a render show what was printed, so whatever has no mark is
// lost. A loss is named; where the rest would teach the model something false, the row is refused.

import { isJsonObject, jsonEntries, type Notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message, Role } from "../conversation.js";
import { isSpace } from "../jinja/values/text.js";
import { emptyThinkBlock } from "./dialect.js";
import { loss, note } from "./notices.js";
import type { DataMark, Origin, TracedText } from "./origin.js";
import type { Chat, Renderer } from "./renderer.js";

const ANOTHER_TEMPLATE = phrase`Use a ${option("template")} that prints it`;

/** Its remedy depends on what the text is for, so the encoder adds that. */
export const LOST_REASONING: Notice = loss("reasoning-dropped", "the template leaves out the reasoning of some turns");
const LOST_TOOLS = loss(
  "tools-dropped",
  "the template leaves out the tools' definitions",
  phrase`Use a ${option("template")} that prints them`,
);
const LOST_SYSTEM = loss("system-dropped", "the template leaves out the system message", ANOTHER_TEMPLATE);
const LOST_TEXT = loss("call-text-dropped", "the template leaves out the text beside a tool call", ANOTHER_TEMPLATE);
const LOST_NAME = loss("name-dropped", "the template leaves out a speaker's name", ANOTHER_TEMPLATE);
const THINK_BLOCK = note("think-block", "the template has no field for reasoning, so it went in a <think> block");

function lostPart(role: Role): Notice {
  return loss("text-dropped", `the template leaves out part of a ${role} message`, ANOTHER_TEMPLATE);
}

/** `marks` are those of each message. */
export function findLosses(
  { messages, tools }: Chat,
  rendered: TracedText,
  marks: readonly (readonly DataMark[])[],
  renderer: Renderer,
): Notice[] {
  const notices: Notice[] = [];
  if (tools?.length && !rendered.marks.some(({ source }) => source.field === "tool")) notices.push(LOST_TOOLS);
  if (losesName(messages, rendered)) notices.push(LOST_NAME);
  for (let at = 0; at < messages.length; at++) {
    const message = messages[at];
    const own = marks[at];
    if (message.images?.length && !renderer.showsPictures())
      throw dropped(phrase`the picture in turn ${at + 1}`, renderer.diagnose([message]));
    if (message.toolCalls) checkCalls(message, own, at, renderer);

    if (message.reasoning?.trim() && printedLength(own, "reasoning") === 0) notices.push(LOST_REASONING);
    else if (message.reasoning && !renderer.dialect.reasoningField && !message.reasoningTags) notices.push(THINK_BLOCK);

    const printed = printedContent(message, own, rendered.text);
    if (printed === "all") continue;
    if (printed === "answer") notices.push(LOST_REASONING);
    else if (printed === "part") notices.push(lostPart(message.role));
    else if (message.role === "system") notices.push(LOST_SYSTEM);
    else if (message.toolCalls?.length) notices.push(LOST_TEXT);
    else throw dropped(phrase`the ${toPhrase(message.role)} message in turn ${at + 1}`, renderer.diagnose([message]));
  }
  return notices;
}

/** A result's name only repeats that of its call, so it is no loss. */
function losesName(messages: readonly Message[], { marks }: TracedText): boolean {
  const isNamed = ({ role, name }: Message): boolean => role !== "tool" && Boolean(name?.trim());
  if (!messages.some(isNamed)) return false;
  const details = marks.filter(({ source }) => source.field === "detail" && source.call === undefined);
  const printed = new Set(details.map(({ source }) => source.message));
  return messages.some((message, at) => isNamed(message) && !printed.has(at));
}

/** Models whose prompt ends in `<think>` write reasoning with no opening tag, and close it on a line of its own. */
const UNOPENED_REASONING_END = /\n<\/think>|<\/think>\n/;

/** How much of a message's content is printed, white space aside. `"answer"` is all but such unopened reasoning. */
export function printedContent(
  message: Message,
  own: readonly DataMark[],
  text: string,
): "all" | "answer" | "part" | "none" {
  if (printedLength(own, "content") >= message.content.length) return "all";
  const content = message.content.slice(emptyThinkBlock(message).length);
  let printed = 0;
  for (const { start, end, source } of own) if (source.field === "content") printed += countVisible(text, start, end);
  const lacking = countVisible(content, 0, content.length) - printed;
  if (lacking <= 0) return "all";
  const tag = message.role === "assistant" && !content.includes("<think>") && UNOPENED_REASONING_END.exec(content);
  if (tag && lacking <= "</think>".length) return "all";
  if (tag && printed >= countVisible(content, tag.index + tag[0].length, content.length)) return "answer";
  return printed > 0 ? "part" : "none";
}

function countVisible(text: string, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if (!isSpace(text.charCodeAt(at))) count++;
  return count;
}

function printedLength(own: readonly DataMark[], field: Origin["field"]): number {
  let length = 0;
  for (const { start, end, source } of own) if (source.field === field) length += end - start;
  return length;
}

function checkCalls(message: Message, own: readonly DataMark[], at: number, renderer: Renderer): void {
  const { toolCalls = [] } = message;
  const named: boolean[] = [];
  const argued: boolean[] = [];
  for (const { source } of own)
    if (source.call !== undefined) (source.field === "callName" ? named : argued)[source.call] = true;

  for (let index = 0; index < toolCalls.length; index++) {
    const values = toolCalls[index].arguments;
    if (named[index] && (argued[index] || !isJsonObject(values) || jsonEntries(values).length === 0)) continue;
    const call = toolCalls.length > 1 ? phrase`tool call ${index + 1}` : phrase`the tool call`;
    if (named[index]) throw dropped(phrase`the arguments of ${call} in turn ${at + 1}`);
    const hiddenByText = phrase`this template shows a call only in a turn with no text. ${ANOTHER_TEMPLATE}`;
    const diagnosis = renderer.diagnose([message]) ?? (message.content ? hiddenByText : undefined);
    throw dropped(phrase`${call} in turn ${at + 1}`, diagnosis);
  }
}

function dropped(what: Phrase, diagnosis?: Phrase): ChatError {
  const rest = diagnosis ? phrase`: ${diagnosis}` : phrase`. ${ANOTHER_TEMPLATE}`;
  return new ChatError("content-dropped", phrase`the template leaves out ${what}${rest}`);
}

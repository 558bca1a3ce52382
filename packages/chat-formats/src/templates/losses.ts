// Templates leave things out without a word. The marks of a render show what was printed, so whatever has no mark is
// lost. A loss is named; where the rest would teach the model something false, the row is refused.

import { isJsonObject, jsonEntries, jsonField, type Notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message, Role } from "../conversation.js";
import { UNOPENED_REASONING_END } from "../formats/think-block.js";
import { isSpace } from "../jinja/values/text.js";
import { emptyThinkBlock } from "./dialect.js";
import { loss, note } from "./notices.js";
import type { DataMark, Origin, TracedText } from "./origin.js";
import type { Chat, Renderer } from "./renderer.js";

const ANOTHER_TEMPLATE = phrase`Use a ${option("template")} that prints it`;

const LOST_REASONING = loss("reasoning-dropped", "the template leaves out the reasoning of some turns");
const LOST_IN_ONE_SAMPLE = loss(
  "reasoning-dropped",
  "the template leaves out the reasoning of some turns",
  phrase`To train it, leave out ${option("splitTurns", false)}; or use ${option("reasoning", "drop")} to train without any`,
);

/** In training, lost reasoning has a remedy. */
export function withTrainingRemedy(lost: Notice): Notice {
  return lost === LOST_REASONING ? LOST_IN_ONE_SAMPLE : lost;
}

const LOST_TOOLS = loss(
  "tools-dropped",
  "the template leaves out the tools' definitions",
  phrase`Use a ${option("template")} that prints them`,
);
const LOST_SYSTEM = loss("system-dropped", "the template leaves out the system message", ANOTHER_TEMPLATE);
const LOST_TEXT = loss("call-text-dropped", "the template leaves out the text beside a tool call", ANOTHER_TEMPLATE);
const LOST_NAME = loss("name-dropped", "the template leaves out a speaker's name", ANOTHER_TEMPLATE);
const UNDEFINED_TOOL = loss(
  "undefined-tool",
  "a turn calls a tool that the row does not define",
  phrase`Add its definition to the row's "tools"`,
);
const THINK_BLOCK = note("think-block", "the template has no field for reasoning, so it went in a <think> block");

function lostPart(role: Role): Notice {
  return loss("text-dropped", `the template leaves out part of a ${role} message`, ANOTHER_TEMPLATE);
}

/**
 * `marks` are those of each message. With `trained`, the other turns are history, of which a template may forget the
 * reasoning and the text beside a call: the model is served that way, and each has a sample of its own.
 */
export function findLosses(
  { messages, tools }: Chat,
  rendered: TracedText,
  marks: readonly (readonly DataMark[])[],
  renderer: Renderer,
  trained?: readonly { readonly message: number }[],
): Notice[] {
  const notices: Notice[] = [];
  let trainedTurns: ReadonlySet<number> | undefined;
  function forget(at: number, lost: Notice): void {
    trainedTurns ??= trained && new Set(trained.map(({ message }) => message));
    if (trainedTurns?.has(at) ?? true) notices.push(lost);
  }
  if (tools?.length && !rendered.marks.some(({ source }) => source.field === "tool")) notices.push(LOST_TOOLS);
  if (losesName(messages, rendered)) notices.push(LOST_NAME);
  const { reasoningField, reasoningPart } = renderer.dialect;
  for (let at = 0; at < messages.length; at++) {
    const message = messages[at];
    const own = marks[at];
    if (message.images?.length && !renderer.showsPictures())
      throw dropped(phrase`the picture in turn ${at + 1}`, renderer.diagnose([message]));
    if (message.toolCalls) checkCalls(message, own, at, renderer, rendered);

    if (message.reasoning?.trim() && printedLength(own, "reasoning") === 0) forget(at, LOST_REASONING);
    else if (message.reasoning && !reasoningField && !reasoningPart && !message.reasoningTags)
      notices.push(THINK_BLOCK);

    const printed = printedContent(message, own, rendered.text);
    if (printed === "all") continue;
    if (printed === "answer") forget(at, LOST_REASONING);
    else if (printed === "part") notices.push(lostPart(message.role));
    else if (message.role === "system") notices.push(LOST_SYSTEM);
    else if (message.toolCalls?.length) forget(at, LOST_TEXT);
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

function checkCalls(
  message: Message,
  own: readonly DataMark[],
  at: number,
  renderer: Renderer,
  rendered: TracedText,
): void {
  const { toolCalls = [] } = message;
  const named: boolean[] = [];
  const argued: boolean[] = [];
  for (const { source } of own)
    if (source.call !== undefined) (source.field === "callName" ? named : argued)[source.call] = true;

  for (let index = 0; index < toolCalls.length; index++) {
    const { name, arguments: values } = toolCalls[index];
    const id = named[index] ? undefined : printedId(rendered, at, index);
    // Some templates print only a call's id, such as `functions.tide:0`, and expect it to hold the name.
    named[index] ||= id?.includes(name) ?? false;
    if (named[index] && (argued[index] || !isJsonObject(values) || jsonEntries(values).length === 0)) continue;
    const call = toolCalls.length > 1 ? phrase`tool call ${index + 1}` : phrase`the tool call`;
    if (named[index]) throw dropped(phrase`the arguments of ${call} in turn ${at + 1}`);
    if (id !== undefined) {
      const remedy = phrase`this template prints only a call's id. Give each call an id that holds its tool's name`;
      throw dropped(phrase`the name of ${call} in turn ${at + 1}`, remedy);
    }
    const hiddenByText = phrase`this template shows a call only in a turn with no text. ${ANOTHER_TEMPLATE}`;
    const diagnosis = renderer.diagnose([message]) ?? (message.content ? hiddenByText : undefined);
    throw dropped(phrase`${call} in turn ${at + 1}`, diagnosis);
  }
}

const CALL_IDS = new WeakMap<TracedText, ReadonlyMap<string, string>>();

function printedId(rendered: TracedText, message: number, call: number): string | undefined {
  if (!CALL_IDS.has(rendered)) {
    const ids = rendered.marks.filter(({ source }) => source.field === "detail" && source.call !== undefined);
    const textOf = ({ start, end }: DataMark): string => rendered.text.slice(start, end);
    CALL_IDS.set(rendered, new Map(ids.map((mark) => [`${mark.source.message}.${mark.source.call}`, textOf(mark)])));
  }
  return CALL_IDS.get(rendered)?.get(`${message}.${call}`);
}

/** A model that is trained to call a tool which its prompt never names learns to invent tools. */
export function findUndefinedTools({ messages, tools = [] }: Chat, trained: readonly number[]): Notice[] {
  const notices: Notice[] = [];
  for (const at of trained) {
    for (const { name } of messages[at].toolCalls ?? []) {
      if (tools.some((tool) => jsonField(tool, "name") === name)) continue;
      // Some datasets describe their tools in the first messages.
      if (!messages.slice(0, Math.min(at, 2)).some(({ content }) => content.includes(name)))
        notices.push(UNDEFINED_TOOL);
    }
  }
  return notices;
}

function dropped(what: Phrase, diagnosis?: Phrase): ChatError {
  const rest = diagnosis ? phrase`: ${diagnosis}` : phrase`. ${ANOTHER_TEMPLATE}`;
  return new ChatError("content-dropped", phrase`the template leaves out ${what}${rest}`);
}

import { isJsonObject, jsonEntries } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Conversation, Message } from "../conversation.js";
import type { Dialect } from "./adapt-messages.js";
import type { DataMark, Origin, TracedText } from "./origin.js";

export const DROPS_REASONING = "the template leaves out the reasoning of some turns";

/** Warnings about what the template left out. It throws where the rest would teach the model something false. */
export function findLosses(
  { messages, tools }: Pick<Conversation, "messages" | "tools">,
  rendered: TracedText,
  marks: readonly (readonly DataMark[])[],
  { reasoningField }: Dialect,
): string[] {
  const warnings = new Set<string>();
  if (tools?.length && !rendered.marks.some(({ source }) => source.field === "tool")) {
    warnings.add("the template leaves out the tools' definitions");
  }
  for (const [at, message] of messages.entries()) {
    checkCalls(message, marks[at], at);
    if (message.reasoning?.trim() && printedLength(marks[at], "reasoning") === 0) warnings.add(DROPS_REASONING);
    else if (message.reasoning && !reasoningField && !message.reasoningTags)
      warnings.add("the template has no field for reasoning, so it went in a <think> block");
    const printed = printedLength(marks[at], "content");
    if (printed >= message.content.length) continue;
    const wanted = message.content.replace(/^\s*<think>\s*<\/think>|[\s\x85]+/g, "").length;
    if (printed >= wanted) continue;
    if (printed > 0) warnings.add(`the template leaves out part of a ${message.role} message`);
    else if (message.role === "system") warnings.add("the template leaves out the system message");
    else if (message.toolCalls?.length) warnings.add("the template leaves out the text beside a tool call");
    else throw dropped(`the ${message.role} message in turn ${at + 1}`);
  }
  return [...warnings];
}

function printedLength(marks: readonly DataMark[], field: Origin["field"]): number {
  let length = 0;
  for (const { start, end, source } of marks) if (source.field === field) length += end - start;
  return length;
}

function checkCalls({ toolCalls }: Message, marks: readonly DataMark[], at: number): void {
  if (!toolCalls) return;
  const printed = new Set(marks.map(({ source }) => `${source.field}${source.call}`));
  for (const [index, { arguments: values }] of toolCalls.entries()) {
    const what = `${toolCalls.length > 1 ? `tool call ${index + 1}` : "the tool call"} in turn ${at + 1}`;
    if (!printed.has(`callName${index}`)) throw dropped(what);
    const hasArguments = isJsonObject(values) && jsonEntries(values).length > 0;
    if (hasArguments && !printed.has(`arguments${index}`)) throw dropped(`the arguments of ${what}`);
  }
}

function dropped(what: string): ChatError {
  return new ChatError("content-dropped", `the template leaves out ${what}. Use a template that prints it`);
}

import type { Message, Role } from "../conversation.js";

const OPENING = /^\s*<think>[\r\n]*/;
const CLOSING = "</think>";

/** What stands around the reasoning, unless the dataset had it otherwise. */
export const THINK_TAGS: readonly [string, string] = ["<think>\n", `\n${CLOSING}\n\n`];

/** Models whose prompt ends in `<think>` write reasoning with no opening tag, and close it on a line of its own. */
export const UNOPENED_REASONING_END: RegExp = /\n<\/think>|<\/think>\n/;

/** A turn that is plain text, but for the assistant's `<think>` block. */
export function textMessage(role: Role, text: string): Message {
  return role === "assistant" && OPENING.test(text) ? { role, ...splitThinkBlock(text) } : { role, content: text };
}

/** The turn with its reasoning out of its text, where a script left a block there or the block was never opened. */
export function withReasoningApart(message: Message): Message {
  const { role, content, reasoning, images } = message;
  if (role !== "assistant" || reasoning || images?.length || !content.includes(CLOSING)) return message;
  if (OPENING.test(content)) return { ...message, ...splitThinkBlock(content) };
  if (content.includes("<think>") || !UNOPENED_REASONING_END.test(content)) return message;
  const apart = splitThinkBlock(THINK_TAGS[0] + content);
  return apart.reasoning ? { ...message, ...apart } : message;
}

export function hasOpenThinkBlock({ content }: Message): boolean {
  return OPENING.test(content) && !content.includes(CLOSING);
}

/** Moves a leading `<think>` block out of the text. The line breaks around the tags are layout, and go with them. */
function splitThinkBlock(text: string): Pick<Message, "content" | "reasoning" | "reasoningTags"> {
  const opening = OPENING.exec(text)?.[0] ?? "";
  const end = opening ? text.indexOf(CLOSING, opening.length) : -1;
  const reasoning = end < 0 ? "" : trimLineBreaks(text.slice(opening.length, end));
  if (!reasoning.trim()) return { content: text };
  const content = text.slice(end + CLOSING.length).replace(/^[\r\n]+/, "");
  const closing = text.slice(opening.length + reasoning.length, text.length - content.length);
  return { content, reasoning, reasoningTags: [opening, closing] };
}

export function withThinkBlock(
  text: string,
  { reasoning, reasoningTags: [opening, closing] = THINK_TAGS }: Pick<Message, "reasoning" | "reasoningTags">,
): string {
  return reasoning ? opening + reasoning + closing + text : text;
}

export function trimLineBreaks(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end).replace(/^[\r\n]+/, "");
}

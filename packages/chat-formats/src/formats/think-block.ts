import type { Message } from "../conversation.js";

const OPENING = /^\s*<think>/;
const CLOSING = "</think>";

/** Moves a leading `<think>` block out of the text. The line breaks around the tags are layout, and go with them. */
export function splitThinkBlock(text: string): Pick<Message, "content" | "reasoning"> {
  const start = OPENING.exec(text)?.[0].length;
  const end = start === undefined ? -1 : text.indexOf(CLOSING, start);
  if (end < 0) return { content: text };
  const reasoning = trimLineBreaks(text.slice(start, end));
  if (!reasoning.trim()) return { content: text };
  return { content: text.slice(end + CLOSING.length).replace(/^[\r\n]+/, ""), reasoning };
}

export function withThinkBlock(text: string, reasoning: string | undefined): string {
  return reasoning ? `<think>\n${reasoning}\n${CLOSING}\n\n${text}` : text;
}

export function trimLineBreaks(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n" || text[end - 1] === "\r") end--;
  return text.slice(0, end).replace(/^[\r\n]+/, "");
}

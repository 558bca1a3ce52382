import { phrase } from "@x/contracts";
import type { Message } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";
import { textMessage } from "../think-block.js";
import { callMessage } from "./call-tags.js";
import type { Reading } from "./reading.js";
import { isDropped, readSender } from "./senders.js";

const CHATML_START = "<|im_start|>";
const CHATML_END = "<|im_end|>";
const CHATML_OPENING = /^\s*(?:<s>\s*|<\|(?:begin_of_text|startoftext|endoftext)\|>\s*)?<\|im_start\|>/;
const CHATML_GAP = /^\s*(?:(?:<\/s>|<\|(?:end_of_text|endoftext)\|>)\s*)?$/;
// A spreadsheet trims the line breaks before the first turn.
const TRANSCRIPT_MARKER = /(?:^\s*|\r?\n\r?\n)(Human|Assistant):(?: |(?=\s|$))/;

export function isChatMl(value: unknown): value is string {
  return typeof value === "string" && CHATML_OPENING.test(value);
}

/** Whether text is a dialogue of `Human:` and `Assistant:` paragraphs. */
export function isTranscript(value: unknown): value is string {
  return typeof value === "string" && /(?:^\s*|\n\r?\n)Human:/.test(value) && /\n\r?\nAssistant:/.test(value);
}

/** Reads ChatML. The last turn may be open, as in a prompt or a text whose end token is added later. */
export function readChatMl(text: string, column: string, reading: Reading): Message[] {
  if (!isChatMl(text)) {
    throw invalidRow(phrase`"${column}" must start with ${CHATML_START}, but is ${describe(text)}`);
  }
  const turns = text.split(CHATML_START).slice(1);
  return turns.flatMap((turn, at) => {
    const what = `turn ${at + 1} of "${column}"`;
    const end = turn.indexOf(CHATML_END);
    if (end < 0 && at < turns.length - 1) throw invalidRow(phrase`${what} has no ${CHATML_END}`);
    const gap = end < 0 ? "" : turn.slice(end + CHATML_END.length);
    if (!CHATML_GAP.test(gap)) throw invalidRow(phrase`${describe(gap)} after ${what} is in no turn`);
    const body = end < 0 ? turn : turn.slice(0, end);
    const header = body.split("\n", 1)[0];
    const content = body.slice(header.length + 1);
    if (isDropped(header, reading)) return [];
    const sender = readSender(header.trim(), what, reading);
    return sender === "function_call" ? callMessage(content, what, reading) : textMessage(sender, content);
  });
}

/** Reads a transcript. Text before the first turn is the system prompt. */
export function readTranscript(text: string): Message[] {
  const [system, ...pieces] = text.split(TRANSCRIPT_MARKER);
  const messages = system.trim() ? [textMessage("system", system)] : [];
  for (let at = 0; at < pieces.length; at += 2) {
    messages.push(textMessage(pieces[at] === "Human" ? "user" : "assistant", pieces[at + 1]));
  }
  return messages;
}

/** The turns of ChatML or of a transcript, or undefined for any other text. */
export function readMarkedText(text: unknown, column: string, reading: Reading): Message[] | undefined {
  if (isChatMl(text)) return readChatMl(text, column, reading);
  return isTranscript(text) ? readTranscript(text) : undefined;
}

/** Whether a prompt is ChatML or a transcript that stops where the assistant is to speak. */
export function isOpenPrompt(value: unknown): value is string {
  if (isChatMl(value)) return value.trimEnd().endsWith(`${CHATML_START}assistant`);
  return isTranscript(value) && value.trimEnd().endsWith("\nAssistant:");
}

import { phrase } from "@x/contracts";
import type { Message, Role } from "../../conversation.js";
import { describe, invalidRow } from "../describe.js";

const END_MARKER = "<|endoftext|>";
const MARKER = /(?<![\p{L}\p{N}_])(SYSTEM|USER|ASSISTANT|FUNCTION RESPONSE):(?=\s|$)/gu;
const ROLES: Readonly<Record<string, Role>> = {
  SYSTEM: "system",
  USER: "user",
  ASSISTANT: "assistant",
  "FUNCTION RESPONSE": "tool",
};

interface Marker {
  readonly role: Role;
  readonly start: number;
  readonly end: number;
  /** Whether it stands where a turn can start: on a new line, after another marker, or after the end marker. */
  readonly isAtBoundary: boolean;
}

export function isGlaiveChat(value: unknown): boolean {
  return typeof value === "string" && /^\s*(?:SYSTEM|USER|ASSISTANT|FUNCTION RESPONSE):(?:\s|$)/.test(value);
}

/** Splits Glaive's `chat` text at its role markers, and takes the end markers off. */
export function splitGlaiveTurns(chat: string): Message[] {
  if (chat.trim() && !isGlaiveChat(chat)) {
    throw invalidRow(phrase`"chat" must start with USER: or ASSISTANT:, but is ${describe(chat)}`);
  }
  const markers = turnMarkers(chat);
  const texts = markers.map(({ end }, at) => chat.slice(end, markers[at + 1]?.start));
  const turns: { role: Role; start: number; end: number }[] = [];
  markers.forEach(({ role, end }, at) => {
    const last = turns.at(-1);
    // Only an answer ends in the end marker, so this line is part of the answer that is still open.
    const isInAnswer =
      role === "user" && markers[at - 1]?.role === "assistant" && !hasEnded(texts[at - 1]) && hasEnded(texts[at]);
    if (last && isInAnswer) last.end = end + texts[at].length;
    else turns.push({ role, start: end, end: end + texts[at].length });
  });
  return turns.map(({ role, start, end }) => {
    let content = chat.slice(start, end).trim();
    while (content.endsWith(END_MARKER)) content = content.slice(0, -END_MARKER.length).trimEnd();
    return { role, content };
  });
}

/** Whether a turn's text has another speaker's marker in it, and so may be two turns. */
export function hidesMarker({ role, content }: Message): boolean {
  return (role === "assistant" ? /(?<![A-Z_])(?:USER|FUNCTION RESPONSE):/ : /(?<![A-Z_])ASSISTANT:/).test(content);
}

function hasEnded(text: string): boolean {
  return text.trimEnd().endsWith(END_MARKER);
}

function turnMarkers(chat: string): Marker[] {
  const markers: Marker[] = [];
  for (const { 0: found, 1: name, index: start } of chat.matchAll(MARKER)) {
    const previous = markers.at(-1);
    if (previous && name === "SYSTEM") continue;
    const before = chat.slice(previous?.end, start);
    const followsMarker = (previous?.isAtBoundary ?? true) && !before.trim();
    const isAtBoundary = followsMarker || chat[start - 1] === "\n" || hasEnded(before);
    markers.push({ role: ROLES[name], start, end: start + found.length, isAtBoundary });
  }
  const hasLines = markers.some(({ start }, at) => at > 0 && chat[start - 1] === "\n");
  // A chat that was saved on one line has nothing but the change of speaker to go by.
  return markers.filter(({ role, isAtBoundary }, at) => isAtBoundary || (!hasLines && role !== markers[at - 1].role));
}

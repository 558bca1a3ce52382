// A bridge is what a template prints from the end of a reply to the end of the next prompt. There is one only if that
// prompt starts with the reply's own prompt and goes on with the whole reply: the rule of the turns, seen from a server.
import type { Notice } from "@x/contracts";
import type { Message } from "../conversation.js";
import { copyWith } from "../formats/copy-with.js";
import { SpanFinder } from "../labels/find-spans.js";
import { matchStart } from "../labels/match-text.js";
import type { ProbedTemplate } from "../labels/probed-template.js";
import type { RenderedChat } from "../labels/serve-turns.js";
import type { Thought } from "../labels/spelling.js";
import { servedSpan } from "../labels/write-reply.js";
import { findLosses, printedContent } from "../templates/losses.js";
import type { TracedText } from "../templates/origin.js";
import type { Chat } from "../templates/renderer.js";

export interface Bridge {
  /** The reply's stop token, or else its whole text. The bridge is tokenized after it, as it is in a whole prompt. */
  readonly lead: string;
  readonly stop: string | undefined;
  /** The lead and all that follows it. */
  readonly chat: RenderedChat;
  /** The end of the reply's last data, and the template's text from there to the stop token. */
  readonly lastData: string;
  readonly closing: string;
  /** Whether the history has the tags of a thought in a reply that has no reasoning. */
  readonly hasEmptyThought: boolean;
  /** Where the next prompt leaves the model. */
  readonly thought: Thought;
}

/** So much of a reply's end tells whether it was cut inside its last data. */
const END_LENGTH = 16;

/** The bridge after the reply at index `at`; nothing if the template rewrites that reply or anything before it. */
export function findBridge(template: ProbedTemplate, chat: Chat, at: number): Bridge | undefined {
  const { messages } = chat;
  const render = template.renderer.prepare(chat);
  const next = render(messages.length, true);
  const served = render(at, true);
  const { text } = next;
  const end = served.text.length;
  if (text.slice(0, end) !== served.text) return undefined;

  const finder = new SpanFinder(template, messages, render, next);
  const index = finder.indexOf(at);
  const tail = tailOf(served);
  const span = servedSpan(finder, index, { tail, thought: template.thoughtAfter(tail), end });
  if (!span || span.end > text.length) return undefined;
  const own = finder.marksByMessage[at].filter(({ start, end }) => start < end);
  const last = own.at(-1);
  // Some templates drop the text beside a call, or move it behind the results.
  if (printedContent(messages[at], own, text) !== "all" || (last && last.end > span.end)) return undefined;

  const { stop } = span;
  const stopStart = span.end - (stop?.length ?? 0);
  const from = stop === undefined ? span.start : stopStart;
  const marks = next.marks
    .filter(({ start }) => start >= from)
    .map(({ start, end, source }) => ({ start: start - from, end: end - from, source }));
  const notices: Notice[] = findLosses(chat, next, finder.marksByMessage, template.renderer);
  return {
    lead: text.slice(from, span.end),
    stop,
    chat: { messages: withoutPictures(messages, at), text: text.slice(from), marks, spans: [], notices },
    lastData: last ? text.slice(Math.max(last.start, last.end - END_LENGTH), last.end) : "",
    closing: text.slice(last?.end ?? span.start, stopStart),
    hasEmptyThought: span.answerStart > span.start,
    thought: template.thoughtAfter(tailOf(next)),
  };
}

/** A stretch of a render has no placeholder for the pictures of the messages before `end`. */
export function withoutPictures(messages: readonly Message[], end: number = messages.length): Message[] {
  return messages.map((message, index) =>
    index < end && message.images ? copyWith(message, { images: undefined }) : message,
  );
}

function tailOf({ text, marks }: TracedText): string {
  return text.slice(marks.findLast(({ start, end }) => start < end)?.end);
}

/**
 * What a cut reply lacks before its stop token: the rest of the template's closing, if the reply ends in or before that.
 *
 *     sampled  <think>R               <think>R</think>     <think>R</think><call>{"na
 *     closing  </think><end>          </think><end>        </think><end>
 *     gives    </think>               nothing              nothing
 */
export function missingClosing({ lastData, closing }: Bridge, sampled: string): string {
  const sampledEnd = sampled.slice(-(closing.length + 2 * END_LENGTH));
  for (let from = 0; from < sampledEnd.length; from++) {
    const rest = sampledEnd.slice(from);
    if (!rest.trim() || !sampledEnd.slice(0, from).trimEnd().endsWith(lastData.trim())) continue;
    const { inText, inExpected } = matchStart(rest, closing);
    if (!rest.slice(inText).trim()) return closing.slice(inExpected);
  }
  if (!sampled.trimEnd().endsWith(lastData.trim())) return "";
  const space = sampled.slice(sampled.trimEnd().length);
  return closing.startsWith(space) ? closing.slice(space.length) : closing;
}

// A conversation becomes text in which its data, and the spans to train, are located and verified.

import { type Notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { findLosses, printedContent } from "../templates/losses.js";
import { loss } from "../templates/notices.js";
import { type DataMark, marksByMessage } from "../templates/origin.js";
import type { Chat, RenderMessages } from "../templates/renderer.js";
import { inexact, type ProbedTemplate, SpanFinder, type TurnSpan } from "./find-spans.js";
import { printedTurns } from "./printed-turns.js";

/** A conversation as text, with its data and the assistant's turns located. */
export interface RenderedChat {
  readonly messages: readonly Message[];
  readonly text: string;
  readonly marks: readonly DataMark[];
  readonly spans: readonly TurnSpan[];
  readonly notices: readonly Notice[];
}

/** One render of a conversation, in which spans can be sought. */
export class ChatRender {
  readonly finder: SpanFinder;
  readonly marks: readonly DataMark[];
  readonly marksByMessage: readonly (readonly DataMark[])[];
  private readonly losses: readonly Notice[];
  private readonly messages: readonly Message[];

  /** `render` may have been prepared for a longer conversation, of which `chat` is the start. */
  constructor(
    private readonly template: ProbedTemplate,
    chat: Chat,
    render: RenderMessages = template.renderer.prepare(chat),
  ) {
    const { messages } = chat;
    const rendered = render(messages.length);
    this.messages = messages;
    this.marks = rendered.marks;
    this.marksByMessage = marksByMessage(rendered, messages.length);
    this.losses = findLosses(chat, rendered, this.marksByMessage, template.renderer);
    this.finder = new SpanFinder(
      template,
      messages,
      render,
      printedTurns(messages, this.marksByMessage),
      rendered.text,
    );
  }

  /** The spans of the assistant's messages that `isWanted`. */
  findSpans(isWanted: (message: number) => boolean): TurnSpan[] {
    const { turns } = this.finder;
    const spans: TurnSpan[] = [];
    for (let index = 0; index < turns.length; index++) {
      const { message } = turns[index];
      if (this.messages[message].role === "assistant" && isWanted(message)) spans.push(this.finder.find(index));
    }
    return spans;
  }

  /** The result, once its spans have passed the checks below. */
  withSpans(spans: readonly TurnSpan[]): RenderedChat {
    const { messages, marks, losses } = this;
    const { text } = this.finder;
    checkNoStrangers(spans, marks, messages);
    if (losses.length > 0) for (const { message } of spans) this.checkWhole(message);
    if (this.template.style.stopTokens.length > 0) checkStopped(spans);
    const late = findLateContext(spans, marks, messages);
    return { messages, text, marks, spans, notices: late ? [...losses, late] : losses };
  }

  /**
   * Whole or not at all: an answer of which the template prints only a part is not trained.
   *
   *     answer   Write </think> to end it.
   *     printed  to end it.
   *     gives    a refusal
   */
  private checkWhole(at: number): void {
    if (printedContent(this.messages[at], this.marksByMessage[at], this.finder.text) !== "part") return;
    const remedy = phrase`Give the turn a weight of 0, or use a ${option("template")} that prints it whole`;
    throw new ChatError(
      "content-dropped",
      phrase`the template leaves out part of the answer in turn ${at + 1}. ${remedy}`,
    );
  }
}

/**
 * No strangers: a span holds no text of a user, the system or a tool, and overlaps no other.
 *
 *     messages  Q, A
 *     printed   <user>Q<bot>⟦A, in reply to Q<end>⟧
 *     gives     a refusal
 */
function checkNoStrangers(spans: readonly TurnSpan[], marks: readonly DataMark[], messages: readonly Message[]): void {
  let next = 0;
  let reached = 0;
  for (const span of spans) {
    if (reached > span.start) throw inexact(phrase`turn ${span.message + 1} overlaps the one before it`);
    reached = span.end;
    for (; next < marks.length && marks[next].start < span.end; next++) {
      const { start, end, source } = marks[next];
      if (end <= span.start || start === end || source.message === span.message || source.field === "detail") continue;
      const what = source.message < 0 ? "a tool's definition" : `a ${messages[source.message].role} message`;
      throw inexact(phrase`the template prints ${toPhrase(what)} inside turn ${span.message + 1}`);
    }
  }
}

/** A span that runs on into the next answer has a stop token only if that answer is trained too. */
function checkStopped(spans: readonly TurnSpan[]): void {
  const open = spans.find(({ stop, end }, at) => stop === undefined && spans[at + 1]?.start !== end);
  if (!open) return;
  throw inexact(
    phrase`turn ${open.message + 1} runs on into one that is not trained`,
    phrase`Use ${option("splitTurns")}`,
  );
}

const SPLIT: Phrase = phrase`Use ${option("splitTurns")}, which repeats the history for each turn`;
const LATE_SYSTEM = loss("system-moved", "the template prints the system message after answers that follow it", SPLIT);
const LATE_TOOLS = loss("tools-moved", "the template prints the tools' definitions after calls to them", SPLIT);

/**
 * Late context: Mistral's templates move the system message and the tools to the last question, so an earlier turn
 * is trained without what it was written for.
 *
 *     messages  system, Q, A, Q
 *     printed   Q ⟦A⟧ system Q
 *     gives     a notice
 */
function findLateContext(
  spans: readonly TurnSpan[],
  marks: readonly DataMark[],
  messages: readonly Message[],
): Notice | undefined {
  if (spans.length === 0) return undefined;
  if (messages[0].role === "system") {
    const system = marks.find(({ source }) => source.message === 0);
    if (system && system.start > spans[0].start && system.start < system.end) return LATE_SYSTEM;
  }
  const call = spans.find(({ message }) => messages[message].toolCalls?.length);
  const tool = call && marks.find(({ source }) => source.field === "tool");
  return call && tool && tool.start > call.start ? LATE_TOOLS : undefined;
}

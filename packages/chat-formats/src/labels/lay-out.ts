import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Conversation } from "../conversation.js";
import { findLosses } from "../templates/find-losses.js";
import { type DataMark, marksByMessage } from "../templates/origin.js";
import type { Renderer } from "../templates/renderer.js";
import { inexact, SpanFinder, type TurnSpan } from "./find-spans.js";
import { probeTurns, type TurnStyle } from "./probe-turns.js";

/** A conversation as text, with its data and the assistant's turns located. */
export interface Layout {
  readonly text: string;
  readonly marks: readonly DataMark[];
  readonly spans: readonly TurnSpan[];
  readonly warnings: readonly string[];
  readonly style: TurnStyle;
}

/** One template, with what probing it for one tokenizer found. */
export class Typesetter {
  readonly style: TurnStyle;

  constructor(
    readonly renderer: Renderer,
    tokenizer: Tokenizer,
  ) {
    this.style = probeTurns(renderer, tokenizer);
  }

  /** Locates the assistant's turns that `isWanted`. */
  layOut(conversation: Pick<Conversation, "messages" | "tools">, isWanted: (at: number) => boolean): Layout {
    const { messages } = conversation;
    const renderPrefix = this.renderer.prepare(conversation);
    const rendered = renderPrefix(messages.length);
    const marks = marksByMessage(rendered, messages.length);
    const warnings = findLosses(conversation, rendered, marks, this.renderer.dialect);
    const finder = new SpanFinder(messages, rendered, withoutMovedSystem(marks, messages), renderPrefix, this.style);
    const spans: TurnSpan[] = [];
    for (let at = 0; at < messages.length; at++)
      if (messages[at].role === "assistant" && isWanted(at)) spans.push(finder.find(at));
    checkSpans(spans, rendered.marks, conversation);
    return { text: finder.text, marks: rendered.marks, spans, warnings, style: this.style };
  }
}

/** Some templates gather all system messages at the top, where a later one says nothing of its neighbours' places. */
function withoutMovedSystem(marks: readonly DataMark[][], messages: Conversation["messages"]): DataMark[][] {
  let reached = 0;
  return marks.map((own, at) => {
    if (messages[at].role === "system" && own.length > 0 && own[0].start < reached) return [];
    reached = own.at(-1)?.end ?? reached;
    return own;
  });
}

/** No span may overlap another, or hold the text of a user, the system or a tool. */
function checkSpans(
  spans: readonly TurnSpan[],
  marks: readonly DataMark[],
  { messages }: Pick<Conversation, "messages">,
): void {
  let next = 0;
  for (const [index, span] of spans.entries()) {
    if (index > 0 && spans[index - 1].end > span.start)
      throw inexact(`turn ${span.message + 1} overlaps the one before it`);
    for (; next < marks.length && marks[next].start < span.end; next++) {
      const { start, end, source } = marks[next];
      if (end <= span.start || start === end || source.message === span.message || source.field === "detail") continue;
      const what = source.message < 0 ? "a tool's definition" : `a ${messages[source.message].role} message`;
      throw inexact(`the template prints ${what} inside turn ${span.message + 1}`);
    }
  }
}

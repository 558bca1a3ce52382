import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { type DataMark, marksByMessage, type TracedText } from "../templates/origin.js";
import type { RenderPrefix } from "../templates/renderer.js";
import { matchStart } from "./match-text.js";
import { type TurnStyle, withoutEnd } from "./probe-turns.js";

/** What the model generates in one turn: from the end of the generation prompt through the stop token. */
export interface TurnSpan {
  readonly message: number;
  readonly start: number;
  /** Where the reasoning, with its closing text, ends; `start` in a turn without any. */
  readonly answerStart: number;
  readonly end: number;
  readonly stop: string | undefined;
}

export function inexact(reason: string): ChatError {
  return new ChatError("inexact-labels", `exact labels cannot be found: ${reason}`);
}

/** Finds the assistant's turns in one conversation's render. Every position comes from that one render. */
export class SpanFinder {
  /** The render, with a stop token after the last turn if the template leaves that to the next one. */
  text: string;
  /**
   * What the template printed after each kind of turn when that came last. A kind is rendered again only where this
   * no longer matches as it did, which keeps the cost of a conversation linear.
   */
  private readonly learnt = new Map<string, { expected: string; matched: number }>();

  constructor(
    private readonly messages: readonly Message[],
    rendered: TracedText,
    private readonly marks: readonly (readonly DataMark[])[],
    private readonly renderPrefix: RenderPrefix,
    private readonly style: TurnStyle,
  ) {
    this.text = rendered.text;
  }

  find(at: number): TurnSpan {
    const own = this.marks[at];
    let before = at - 1;
    while (before >= 0 && this.marks[before].length === 0) before--;
    let next = at + 1;
    while (next < this.marks.length && this.marks[next].length === 0) next++;
    const from = this.marks[before]?.at(-1)?.end ?? 0;
    const limit = this.marks[next]?.[0].start ?? this.text.length;
    const ownEnd = own.at(-1)?.end;
    if ((own[0]?.start ?? limit) < from || (ownEnd ?? from) > limit) {
      throw inexact(`the template prints turn ${at + 1} out of order, or more than once`);
    }
    const start = this.findStart(at, before, from, own[0]?.start ?? limit);
    const { end, stop } = this.findEnd(at, ownEnd ?? start, limit);
    return { message: at, start, answerStart: this.findAnswerStart(own, start, end), end, stop };
  }

  private findStart(at: number, before: number, from: number, to: number): number {
    const { lacksPrompt } = this.style;
    const header = this.style.header.trim();
    const gap = this.text.slice(from, to);
    const kind = before === at - 1 ? `after ${this.messages[before]?.role}` : `turn ${at}`;
    const prompt = this.expect(kind, gap, () => textAfter(this.renderPrefix(at, true), before, at));
    const { inText, inExpected } = matchStart(gap, prompt);
    const promptHeader = prompt.lastIndexOf(header);
    const isHeaderNext = header !== "" && gap.slice(inText).trimStart().startsWith(header);
    const isPastHeader = promptHeader < 0 ? !isHeaderNext : inExpected >= promptHeader + header.length;
    if (!lacksPrompt && isPastHeader) return from + inText;
    // The text before the header differs from the prompt's, or the prompt has no header to go by.
    const gapHeader = gap.indexOf(header, Math.max(0, inText - header.length));
    if (gapHeader >= 0)
      return (
        from +
        gapHeader +
        matchStart(
          gap.slice(gapHeader),
          lacksPrompt || promptHeader < 0 ? this.style.header : prompt.slice(promptHeader),
        ).inText
      );
    if (!gap.slice(inText).trim() || this.messages[before]?.role === "tool") return from + inText;
    throw inexact(`the template does not open turn ${at + 1} with its generation prompt`);
  }

  private findEnd(at: number, from: number, limit: number): Pick<TurnSpan, "end" | "stop"> {
    const { afterAnswer, afterCall, markers, unaskedPrompt } = this.style;
    const gap = this.text.slice(from, limit);
    let stop: string | undefined;
    for (const token of markers.stopTokens) {
      if (gap.includes(token) && (stop === undefined || gap.indexOf(token) < gap.indexOf(stop))) stop = token;
    }
    if (stop !== undefined) return { end: from + gap.indexOf(stop) + stop.length, stop };

    const isCall = Boolean(this.messages[at].toolCalls?.length);
    const isLast = at === this.messages.length - 1;
    const ending = isCall ? afterCall : afterAnswer;
    if (isLast && ending.appended) {
      this.text += ending.appended;
      return { end: this.text.length, stop: ending.atEnd };
    }
    if (isLast ? ending.atEnd : ending.inMiddle) {
      const hint = this.messages[at + 1]?.role === "assistant" ? ". Merge consecutive turns (--merge-turns)" : "";
      throw inexact(`the template ends turn ${at + 1} without its stop token${hint}`);
    }
    if (this.marks[at].length === 0) return { end: from, stop };
    const asLast = (): string =>
      withoutEnd(isLast ? gap : textAfter(this.renderPrefix(at + 1), at, at + 1), unaskedPrompt);
    const closing = isLast ? asLast() : this.expect(isCall ? "call" : "answer", gap, asLast);
    return { end: from + gap.slice(0, matchStart(gap, closing).inText).trimEnd().length, stop };
  }

  private findAnswerStart(own: readonly DataMark[], start: number, end: number): number {
    const last = own.findLastIndex(({ source }) => source.field === "reasoning");
    if (last < 0) return start;
    const from = own[last].end;
    return from + matchStart(this.text.slice(from, own[last + 1]?.start ?? end), this.style.afterReasoning).inText;
  }

  private expect(kind: string, gap: string, render: () => string): string {
    const known = this.learnt.get(kind);
    if (known && matchStart(gap, known.expected).inExpected === known.matched) return known.expected;
    const expected = render();
    this.learnt.set(kind, { expected, matched: matchStart(gap, expected).inExpected });
    return expected;
  }
}

/** The text after the last character of message `at`, in a render of `count` messages. */
function textAfter(rendered: TracedText, at: number, count: number): string {
  const end = at < 0 ? 0 : marksByMessage(rendered, count)[at].at(-1)?.end;
  if (end === undefined) throw inexact(`the template leaves out turn ${at + 1} when it comes last`);
  return rendered.text.slice(end);
}

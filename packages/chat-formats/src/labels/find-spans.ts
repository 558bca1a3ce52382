// Where a turn stands in a render. The marks say where each turn's data is. What remains is to share out the gaps, the
// template's own text between one turn's data and the next. A span runs from the end of the prompt through the stop token.
// In the examples, Q is a question, A an answer, and ⟦ ⟧ the span.
import { option, type Phrase, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { isInspected, noteReading } from "../jinja/values/inspection.js";
import { type DataMark, marksByMessage, type TracedText } from "../templates/origin.js";
import type { RenderMessages } from "../templates/renderer.js";
import { matchStart, withoutEnd } from "./match-text.js";
import { type PrintedTurn, printedTurns } from "./printed-turns.js";
import type { ProbedTemplate } from "./probed-template.js";
import type { Ending } from "./stop-tokens.js";

export interface TurnSpan {
  readonly message: number;
  readonly start: number;
  /** Where the reasoning, with its closing text, ends; `start` in a turn without any. */
  readonly answerStart: number;
  readonly end: number;
  readonly stop: string | undefined;
  /** Set where the text up to `answerStart` only closes a thought that the prompt opened, and so is never trained. */
  readonly closesThought?: boolean;
  /** Set where the turn breaks the rule of the turns, which only the whole render as one sample may. */
  readonly isUnserved?: boolean;
}

type SpanEnd = Pick<TurnSpan, "end" | "stop">;

const ANOTHER_TEMPLATE = phrase`Use another ${option("template")}`;

export function inexact(reason: Phrase, remedy: Phrase = ANOTHER_TEMPLATE): ChatError {
  return new ChatError("inexact-labels", phrase`exact labels cannot be found: ${reason}. ${remedy}`);
}

/** Finds spans in one render. Every position comes from that render. */
export class SpanFinder implements TracedText {
  /** It gains a stop token after the last turn if the template leaves that to the next one. */
  text: string;
  readonly marks: readonly DataMark[];
  readonly marksByMessage: readonly (readonly DataMark[])[];
  readonly turns: readonly PrintedTurn[];
  /** With no stop token: what follows a last answer, and a last call. */
  private readonly closings: string[] = [];

  constructor(
    readonly template: ProbedTemplate,
    readonly messages: readonly Message[],
    private readonly render: RenderMessages,
    rendered: TracedText,
    /** Set for a prompt with a written reply, which is no render of the template's. */
    readonly isWritten = false,
  ) {
    this.text = rendered.text;
    this.marks = rendered.marks;
    this.marksByMessage = marksByMessage(rendered, messages.length);
    this.turns = printedTurns(messages, this.marksByMessage);
  }

  /** The index in `turns` of a message of the assistant's. */
  indexOf(message: number): number {
    let low = 0;
    for (let high = this.turns.length; low < high; ) {
      const middle = (low + high) >> 1;
      const turn = this.turns[middle];
      // Late text has the number of its call, and the prompt's length of the turn after it.
      if (turn.promptLength < message || turn.message < message) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The span of the turn at an index of `turns`, if it can start at `start`. */
  findFrom(index: number, start: number): TurnSpan | undefined {
    const { marks, message, promptLength } = this.turns[index];
    const limit = this.nearestWithData(index, 1)?.marks[0].start ?? this.text.length;
    const dataEnd = marks.at(-1)?.end ?? start;
    if (promptLength !== message || start > (marks.at(0)?.start ?? limit) || dataEnd > limit) return undefined;
    const found = this.findEnd(this.turns[index], dataEnd, limit);
    return found && this.span(index, start, found);
  }

  /** The span of a turn whose header may differ from its prompt's. `tail` is the prompt's text after the last message. */
  find(index: number, tail: string): TurnSpan {
    const turn = this.turns[index];
    const { marks, message } = turn;
    const before = this.nearestWithData(index, -1);
    const from = before?.marks.at(-1)?.end ?? 0;
    const limit = this.nearestWithData(index, 1)?.marks[0].start ?? this.text.length;
    const dataStart = marks.at(0)?.start ?? limit;
    const dataEnd = marks.at(-1)?.end;
    if (dataStart < from || (dataEnd ?? from) > limit)
      throw inexact(phrase`the template prints turn ${message + 1} out of order, or more than once`);

    const gap = this.text.slice(from, dataStart);
    // Tools or a moved system message may stand in the gap, and are then matched with the prompt.
    noteDataIn(this, from, dataStart);
    const role = before && this.messages[before.message].role;
    const inGap = this.afterPrompt(gap, tail) ?? this.afterHeader(gap, tail) ?? withoutHeader(gap, tail, role);
    if (inGap === undefined)
      throw inexact(phrase`the template does not open turn ${message + 1} with its generation prompt`);
    const found = this.findEnd(turn, dataEnd ?? from + inGap, limit);
    if (found) return this.span(index, from + inGap, found);
    throw inexact(phrase`the template ends turn ${message + 1} without a stop token`, this.remedyForStop(turn));
  }

  endingOf({ toolCalls }: Message): Ending {
    return toolCalls?.length ? this.template.style.afterCall : this.template.style.afterAnswer;
  }

  private span(index: number, start: number, { end, stop }: SpanEnd): TurnSpan {
    const { marks, message } = this.turns[index];
    return { message, start, answerStart: this.afterReasoning(marks, end) ?? start, end, stop, closesThought: false };
  }

  nearestWithData(index: number, step: 1 | -1): PrintedTurn | undefined {
    for (let at = index + step; at >= 0 && at < this.turns.length; at += step)
      if (this.turns[at].marks.length > 0) return this.turns[at];
    return undefined;
  }

  /**
   * After the prompt: the span starts where the gap stops matching the generation prompt, if that is past the header.
   *
   *     prompt  Q<end><bot><think>
   *     text    Q<end><bot><think></think>A
   *     gives   Q<end><bot><think>⟦</think>A
   */
  private afterPrompt(gap: string, prompt: string): number | undefined {
    const { style } = this.template;
    const header = style.header.trim();
    const { inText, inExpected } = matchStart(gap, prompt);
    const headerAt = prompt.lastIndexOf(header);
    const isHeaderNext = header !== "" && gap.slice(inText).trimStart().startsWith(header);
    const isPastHeader = headerAt < 0 ? !isHeaderNext : inExpected >= headerAt + header.length;
    return isPastHeader && !style.lacksPrompt ? inText : undefined;
  }

  /**
   * After the header: where the prompt strays before its header, or has none, the header is sought in the gap.
   *
   *     prompt  Q Think first.<end><bot>
   *     text    Q<end><bot>A
   *     gives   Q<end><bot>⟦A
   */
  private afterHeader(gap: string, prompt: string): number | undefined {
    const { style } = this.template;
    const header = style.header.trim();
    const inGap = gap.indexOf(header, Math.max(0, matchStart(gap, prompt).inText - header.length));
    if (inGap < 0) return undefined;
    const inPrompt = style.lacksPrompt ? -1 : prompt.lastIndexOf(header);
    return inGap + matchStart(gap.slice(inGap), inPrompt < 0 ? style.header : prompt.slice(inPrompt)).inText;
  }

  /** Where the span ends in the gap after the turn's data. */
  private findEnd(turn: PrintedTurn, from: number, limit: number): SpanEnd | undefined {
    const gap = this.text.slice(from, limit);
    if (this.template.style.stopTokens.length === 0)
      return { end: from + this.closingText(turn, gap, from), stop: undefined };
    return this.firstStopToken(gap, from) ?? this.appendedStopToken(turn) ?? this.runningOn(turn, gap, from);
  }

  /**
   * The first stop token: the span takes in all that the template prints up to there, and nothing after it.
   *
   *     stop tokens  <end> <eos>
   *     text         A</answer><end><eos><user>
   *     gives        A</answer><end>⟧<eos><user>
   */
  private firstStopToken(gap: string, from: number): SpanEnd | undefined {
    let first = gap.length;
    let stop: string | undefined;
    for (const token of this.template.style.stopTokens) {
      const at = gap.indexOf(token);
      if (at < 0 || at >= first) continue;
      first = at;
      stop = token;
    }
    // The stop token of a further turn, which some templates always print, is not this turn's.
    const { opener } = this.template.style;
    if (first > 0 && opener !== undefined && gap.slice(0, first).includes(opener)) return undefined;
    return stop === undefined ? undefined : { end: from + first + stop.length, stop };
  }

  /**
   * The appended stop token: one that the template prints only before a next turn is added after the last.
   *
   *     in the middle  <bot>A<user>Q
   *     at the end     <bot>A
   *     gives          <bot>⟦A<user>⟧
   */
  private appendedStopToken(turn: PrintedTurn): SpanEnd | undefined {
    const { appended, atEnd } = this.endingOf(this.messages[turn.message]);
    if (!appended || turn.message < this.messages.length - 1) return undefined;
    this.text += appended;
    return { end: this.text.length, stop: atEnd };
  }

  /**
   * Running on: late text that the next answer follows at once shares that answer's stop token.
   *
   *     turns  call, result, late text, answer
   *     text   call<wait>result text A<end>
   *     gives  ⟦call<wait>⟧result ⟦text ⟧⟦A<end>⟧
   */
  private runningOn({ message, promptLength }: PrintedTurn, gap: string, from: number): SpanEnd | undefined {
    const runsOn = promptLength > message && gap === "" && this.messages[promptLength]?.role === "assistant";
    return runsOn ? { end: from, stop: undefined } : undefined;
  }

  /**
   * The closing text: a template with no stop token at all closes a turn with what it prints when the turn comes last.
   *
   *     in the middle  Bot: A</answer> User:
   *     at the end     Bot: A</answer>
   *     gives          Bot:⟦ A</answer>⟧ User:
   */
  private closingText(turn: PrintedTurn, gap: string, from: number): number {
    if (turn.marks.length === 0) return 0;
    const { unaskedPrompt } = this.template.style;
    const isLast = turn.message === this.messages.length - 1;
    const kind = this.messages[turn.message].toolCalls?.length ? 1 : 0;
    this.closings[kind] ??= withoutEnd(isLast ? gap : this.afterAsLast(turn), unaskedPrompt);
    const closing = this.closings[kind];
    // Tools or a moved system message may stand in either text.
    noteDataIn(this, from, from + gap.length);
    return gap.slice(0, matchStart(gap, closing).inText).trimEnd().length;
  }

  private afterAsLast(turn: PrintedTurn): string {
    const rendered = this.render(turn.message + 1);
    const after = textAfter(rendered, turn);
    noteDataIn(rendered, rendered.text.length - after.length, rendered.text.length);
    return after;
  }

  /**
   * After the reasoning: the answer starts past what the template prints between the two, as far as that is there.
   *
   *     probe  <think>R</think> A
   *     text   <think>R</think> <call>
   *     gives  <think>R</think> ⟦<call>
   */
  private afterReasoning(marks: readonly DataMark[], end: number): number | undefined {
    const last = marks.findLastIndex(isReasoning);
    if (last < 0) return undefined;
    const gap = this.text.slice(marks[last].end, marks[last + 1]?.start ?? end);
    return marks[last].end + matchStart(gap, this.template.reasoning().closer).inText;
  }

  private remedyForStop(turn: PrintedTurn): Phrase {
    const { inMiddle, atEnd } = this.endingOf(this.messages[turn.message]);
    const next = this.messages[turn.message + 1]?.role;
    if (next === "assistant" && inMiddle) return phrase`Join consecutive turns with ${option("mergeTurns")}`;
    if (next && atEnd) return phrase`It prints one after the last turn, so leave out ${option("splitTurns", false)}`;
    return phrase`Use a ${option("template")} that prints one, or declare the model's own in generation_config.json`;
  }
}

/**
 * Without a header: after a tool's result, or where only white space is left, the turn just goes on.
 *
 *     prompt  result</results><bot>
 *     text    result</results>A
 *     gives   result</results>⟦A
 */
function withoutHeader(gap: string, prompt: string, roleBefore: Message["role"] | undefined): number | undefined {
  const { inText } = matchStart(gap, prompt);
  return roleBefore === "tool" || !gap.slice(inText).trim() ? inText : undefined;
}

/** Tells an inspection of any data in a stretch that is matched with another text. */
function noteDataIn({ marks }: TracedText, from: number, to: number): void {
  if (isInspected() && marks.some(({ start, end }) => from <= start && start < end && end <= to)) noteReading();
}

export function isReasoning({ source }: DataMark): boolean {
  return source.field === "reasoning";
}

/** The text after a turn's data, in another render of the same conversation; all of it if there is no turn. */
export function textAfter({ text, marks }: TracedText, turn: PrintedTurn | undefined): string {
  if (!turn) return text;
  const { source: last } = turn.marks[turn.marks.length - 1];
  const mark =
    marks.findLast(({ source }) => source === last) ??
    marks.findLast(({ source }) => source.message === turn.message && source.field !== "detail");
  if (!mark) throw inexact(phrase`the template leaves out turn ${turn.message + 1} when it comes last`);
  return text.slice(mark.end);
}

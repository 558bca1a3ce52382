// The label rules. A span is what the model must generate in one turn: from the end of the generation prompt through the
// stop token. The marks of a render say where each turn's data is. What remains is to share out the gaps, the template's
// own text between one turn's data and the next. In the examples, Q is a question, A an answer, and ⟦ ⟧ the span.
import { option, type Phrase, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import type { DataMark, TracedText } from "../templates/origin.js";
import type { Renderer, RenderMessages } from "../templates/renderer.js";
import { matchStart, withoutEnd } from "./match-text.js";
import type { PrintedTurn } from "./printed-turns.js";
import type { TurnStyle } from "./turn-style.js";

export interface TurnSpan {
  readonly message: number;
  readonly start: number;
  /** Where the reasoning, with its closing text, ends; `start` in a turn without any. */
  readonly answerStart: number;
  readonly end: number;
  readonly stop: string | undefined;
}

type SpanEnd = Pick<TurnSpan, "end" | "stop">;

/** A template with what has been learnt of it for one tokenizer. */
export interface ProbedTemplate {
  readonly renderer: Renderer;
  readonly style: TurnStyle;
  /** If the generation prompt is fixed: where the span starts in each gap seen so far, after a user and after a tool. */
  readonly startsInGaps: Readonly<Partial<Record<Message["role"], Map<string, number>>>>;
}

/** A template has a handful of gaps, unless it prints ids in them. */
const MOST_GAPS = 256;

const ANOTHER_TEMPLATE = phrase`Use another ${option("template")}`;

export function inexact(reason: Phrase, remedy: Phrase = ANOTHER_TEMPLATE): ChatError {
  return new ChatError("inexact-labels", phrase`exact labels cannot be found: ${reason}. ${remedy}`);
}

/** Finds spans in one conversation's render. Every position comes from that one render. */
export class SpanFinder {
  /** What the template printed, in this conversation, after each kind of turn when that came last. */
  private tails: Map<string, { tail: string; matched: number }> | undefined = undefined;

  constructor(
    private readonly template: ProbedTemplate,
    private readonly messages: readonly Message[],
    private readonly render: RenderMessages,
    readonly turns: readonly PrintedTurn[],
    /** The render. It gains a stop token after the last turn if the template leaves that to the next one. */
    public text: string,
  ) {}

  /** The span of the assistant's turn at an index of `turns`. */
  find(index: number): TurnSpan {
    const turn = this.turns[index];
    const { marks, message } = turn;
    const before = this.nearestWithData(index, -1);
    const from = before?.marks.at(-1)?.end ?? 0;
    const limit = this.nearestWithData(index, 1)?.marks[0].start ?? this.text.length;
    const dataStart = marks.at(0)?.start ?? limit;
    const dataEnd = marks.at(-1)?.end;
    if (dataStart < from || (dataEnd ?? from) > limit)
      throw inexact(phrase`the template prints turn ${message + 1} out of order, or more than once`);

    const start = from + this.findStart(turn, before, this.text.slice(from, dataStart));
    const { end, stop } = this.findEnd(turn, dataEnd ?? start, limit);
    return { message, start, answerStart: this.afterReasoning(marks, end) ?? start, end, stop };
  }

  nearestWithData(index: number, step: 1 | -1): PrintedTurn | undefined {
    for (let at = index + step; at >= 0 && at < this.turns.length; at += step)
      if (this.turns[at].marks.length > 0) return this.turns[at];
    return undefined;
  }

  /** Where the span starts in the gap before the turn's data. */
  private findStart({ message, promptLength }: PrintedTurn, before: PrintedTurn | undefined, gap: string): number {
    const role = before && this.messages[before.message].role;
    const isAdjacent = role !== undefined && before?.message === promptLength - 1;
    const known = isAdjacent && promptLength === message ? this.template.startsInGaps[role] : undefined;
    let start = known?.get(gap);
    if (start !== undefined) return start;

    const kind = isAdjacent && promptLength === message ? `after ${role}` : `turn ${promptLength}`;
    const prompt = this.tail(kind, gap, () => textAfter(this.render(promptLength, true), before));
    start = this.afterPrompt(gap, prompt) ?? this.afterHeader(gap, prompt) ?? withoutHeader(gap, prompt, role);
    if (start === undefined)
      throw inexact(phrase`the template does not open turn ${message + 1} with its generation prompt`);
    if (known && known.size < MOST_GAPS) known.set(gap, start);
    return start;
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
  private findEnd(turn: PrintedTurn, from: number, limit: number): SpanEnd {
    const gap = this.text.slice(from, limit);
    if (this.template.style.stopTokens.length === 0)
      return { end: from + this.closingText(turn, gap), stop: undefined };
    const end = this.firstStopToken(gap, from) ?? this.appendedStopToken(turn) ?? this.runningOn(turn, gap, from);
    if (end) return end;
    throw inexact(phrase`the template ends turn ${turn.message + 1} without a stop token`, this.remedyForStop(turn));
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
    const { afterAnswer, afterCall } = this.template.style;
    const { appended, atEnd } = this.isCall(turn) ? afterCall : afterAnswer;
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
  private closingText(turn: PrintedTurn, gap: string): number {
    if (turn.marks.length === 0) return 0;
    const { unaskedPrompt } = this.template.style;
    const asLast = (): string => withoutEnd(textAfter(this.render(turn.message + 1), turn), unaskedPrompt);
    const closing =
      turn.message === this.messages.length - 1
        ? withoutEnd(gap, unaskedPrompt)
        : this.tail(this.isCall(turn) ? "call" : "answer", gap, asLast);
    return gap.slice(0, matchStart(gap, closing).inText).trimEnd().length;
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
    return marks[last].end + matchStart(gap, this.template.style.afterReasoning).inText;
  }

  /** A kind of turn is rendered again only where its tail no longer matches as it did, which keeps the cost linear. */
  private tail(kind: string, gap: string, render: () => string): string {
    this.tails ??= new Map();
    const known = this.tails.get(kind);
    if (known && matchStart(gap, known.tail).inExpected === known.matched) return known.tail;
    const tail = render();
    this.tails.set(kind, { tail, matched: matchStart(gap, tail).inExpected });
    return tail;
  }

  private isCall({ message }: PrintedTurn): boolean {
    return Boolean(this.messages[message].toolCalls?.length);
  }

  private remedyForStop(turn: PrintedTurn): Phrase {
    const { afterAnswer, afterCall } = this.template.style;
    const { inMiddle, atEnd } = this.isCall(turn) ? afterCall : afterAnswer;
    const next = this.messages[turn.message + 1]?.role;
    if (next === "assistant" && inMiddle) return phrase`Join consecutive turns with ${option("mergeTurns")}`;
    if (next && atEnd) return phrase`It prints one after the last turn, so use ${option("splitTurns")}`;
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

function isReasoning({ source }: DataMark): boolean {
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

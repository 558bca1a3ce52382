// A reply is what follows a prompt. Mostly the template prints just that. Where it prints the turn otherwise, the reply is
// written from the turn's own text and the template's spelling. In the examples, R is reasoning, A an answer, ⟦ ⟧ trained.
import { option, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { printedContent } from "../templates/losses.js";
import type { DataMark, TracedText } from "../templates/origin.js";
import { inexact, isReasoning, type SpanFinder, type TurnSpan, textAfter } from "./find-spans.js";
import { skipEmptyThought, type Thought } from "./spelling.js";

/** A turn's prompt, as seen from a render that has the turn. */
export interface PromptInRender {
  /** Its text after the last message. */
  readonly tail: string;
  readonly thought: Thought;
  /** Its length, if the render starts with it. */
  readonly end: number | undefined;
}

export function hasReasoning({ reasoning }: Message): boolean {
  return reasoning !== undefined && reasoning.trim() !== "";
}

/** The span of the turn at an index of the finder's, if the render has it whole, after its prompt, and with its last stop. */
export function servedSpan(finder: SpanFinder, index: number, { thought, end }: PromptInRender): TurnSpan | undefined {
  const span = end === undefined ? undefined : finder.findFrom(index, end);
  if (!span) return undefined;
  const { template, text } = finder;
  const message = finder.messages[span.message];
  const { marks } = finder.turns[index];
  if (span.message < finder.messages.length - 1) {
    if (span.stop !== finder.endingOf(message).atEnd) return undefined;
    const mayLackText = Boolean(message.toolCalls?.length) && !template.renderer.shows("text beside a tool call");
    if (!mayLackText && printedContent(message, marks, text) !== "all") return undefined;
  }

  const dataStart = marks.find(({ start, end }) => start < end)?.start ?? span.end;
  const { opener } = template.style;
  const startsTurn = opener !== undefined && dataStart > span.start && text.startsWith(opener, span.start);
  if (startsTurn || template.lacksHeader()) return undefined;
  const frame = template.reasoning();
  const afterTags = skipEmptyThought(text, span.start, dataStart, frame);
  const closes = afterTags > span.start && text.slice(span.start, afterTags).includes(frame.closer.trim());
  if (hasReasoning(message)) {
    const isPrinted = marks.some((mark) => isReasoning(mark) && mark.start < mark.end);
    const fits = thought === "open" ? afterTags === span.start : thought === "free" && !closes;
    return isPrinted && fits ? span : undefined;
  }
  if (!closes) return thought === "open" ? undefined : span;
  if (thought === "closed") return undefined;
  const { start, stop } = span;
  return {
    message: span.message,
    start,
    answerStart: afterTags,
    end: span.end,
    stop,
    closesThought: thought === "open",
  };
}

/**
 * Writes the last turn of the finder's render after `prompt`. The turn's text, calls and stop token are the render's.
 *
 *     prompt                 render        gives
 *     <bot><think>           <bot>A<end>   <bot><think>⟦R</think>A<end>⟧
 *     <bot><think>, no R     <bot>A<end>   <bot><think></think>⟦A<end>⟧
 *     <bot>                  <bot>A<end>   <bot>⟦<think>R</think>A<end>⟧
 *     <bot><think></think>   <bot>A<end>   <bot><think></think>⟦A<end>⟧
 */
export function writeReply(finder: SpanFinder, prompt: TracedText): { written: TracedText; span: TurnSpan } {
  const index = finder.turns.length - 1;
  const tail = textAfter(prompt, finder.nearestWithData(index, -1));
  const found = finder.find(index, tail);
  const { template, text } = finder;
  const { message: at } = found;
  const message = finder.messages[at];
  const { opener, closer } = template.reasoning();
  checkHasHeader(finder, index, tail, found);
  const thought = template.thoughtAfter(tail);
  const reasons = hasReasoning(message);
  if (reasons && thought === "closed") throw noPlaceToThink(at);

  const data = finder.turns[index].marks.filter(({ start, end }) => start < end);
  const dataStart = data.at(0)?.start ?? found.end;
  const printed = data.find(isReasoning);
  const space = /^\s*/.exec(text.slice(found.start, dataStart))?.[0] ?? "";
  // The template's white space after a header stays, unless the prompt has ended in its own.
  const lead = thought === "free" && !/\s$/.test(prompt.text) ? space : "";
  const afterSpace = found.start + space.length;

  let head = lead;
  let from = afterSpace;
  const marks: DataMark[] = [...prompt.marks];
  if (printed) {
    if (thought === "open") from = printed.start;
  } else if (reasons || thought !== "free") {
    from = skipEmptyThought(text, afterSpace, dataStart, { opener, closer });
    if (reasons) {
      const start = prompt.text.length + (thought === "open" ? 0 : lead.length + opener.length);
      const reasoning = message.reasoning ?? "";
      marks.push({ start, end: start + reasoning.length, source: { message: at, field: "reasoning" } });
      head = (thought === "open" ? "" : lead + opener) + reasoning + closer;
    } else if (thought === "open") head = closer;
  }

  const start = prompt.text.length;
  const shift = start + head.length - from;
  for (const mark of finder.marks)
    if (mark.start >= from && mark.end <= found.end)
      marks.push({ start: mark.start + shift, end: mark.end + shift, source: mark.source });
  const afterThought = printed ? found.answerStart : skipEmptyThought(text, from, dataStart, { opener, closer });
  const answerStart = head === lead && afterThought === from ? start : afterThought + shift;
  const closesThought = !reasons && thought === "open";
  return {
    written: { text: prompt.text + head + text.slice(from, found.end), marks },
    span: { message: at, start, answerStart, end: found.end + shift, stop: found.stop, closesThought },
  };
}

/**
 * A reply is written without its header, so a prompt that lacks the one in the render would leave the turn with none.
 * Only after a tool's result may a turn just go on.
 *
 *     prompt  <system>S<end>
 *     render  <system>S<end><bot>A<end>
 *     gives   a refusal
 */
function checkHasHeader(finder: SpanFinder, index: number, tail: string, { start, message }: TurnSpan): void {
  if (finder.messages[message - 1]?.role === "tool") return;
  const header = finder.template.header().trim();
  const from = finder.nearestWithData(index, -1)?.marks.at(-1)?.end ?? 0;
  if (tail.includes(header) || !finder.text.slice(from, start).includes(header)) return;
  const remedy = phrase`Put a user's turn before it, give it a weight of 0, or use another ${option("template")}`;
  throw inexact(phrase`the template's prompt for turn ${message + 1} lacks the assistant's header`, remedy);
}

function noPlaceToThink(at: number): ChatError {
  const remedy = phrase`Switch thinking on in ${option("variables")}, or train without reasoning with ${option("reasoning", "drop")}`;
  return new ChatError(
    "content-dropped",
    phrase`turn ${at + 1} has reasoning, but the template's prompt has already closed the thought. ${remedy}`,
  );
}

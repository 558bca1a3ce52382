// The rule of the turns, on text: each turn is trained after the very prompt that a server would make for it.
//
// The whole conversation is rendered first. From the last turn to the first, a turn joins the sample after it if that
// starts with the turn's prompt and goes on with a proper reply. Otherwise it starts a sample of its own. So a template
// that rewrites nothing gives one sample, which is the whole render.
import { type Notice, option, type Phrase, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import { findLosses, printedContent, withTrainingRemedy } from "../templates/losses.js";
import { loss } from "../templates/notices.js";
import type { DataMark } from "../templates/origin.js";
import type { Chat } from "../templates/renderer.js";
import { inexact, SpanFinder, type TurnSpan } from "./find-spans.js";
import type { ProbedTemplate } from "./probed-template.js";
import { Prompts } from "./prompts.js";
import { startAlike } from "./start-alike.js";
import { servedSpan, writeReply } from "./write-reply.js";

/** One sample as text, with its data and the turns to train located. */
export interface RenderedChat {
  readonly messages: readonly Message[];
  readonly text: string;
  readonly marks: readonly DataMark[];
  readonly spans: readonly TurnSpan[];
  readonly notices: readonly Notice[];
}

/** A sample in the making. Its spans run from the last to the first. */
interface Draft {
  readonly finder: SpanFinder;
  readonly spans: TurnSpan[];
}

/** Up to so many turns, it is cheaper to build a sample that is too long than to find that out beforehand. */
export const FEW_TURNS = 8;
/** A run whose every turn is split grows by the square of its length, and all its samples are held at once. */
const MOST_CHARACTERS = 500_000_000;

/** `wanted` are the messages to train, in order. `skipped` counts those whose prompts alone are over `maxLength`. */
export function serveTurns(
  template: ProbedTemplate,
  chat: Chat,
  wanted: readonly number[],
  maxLength: number | undefined,
): { chats: RenderedChat[]; skipped: number } {
  const prompts = new Prompts(template, chat);
  const { messages, tools } = chat;
  const renderThrough = (count: number): SpanFinder =>
    new SpanFinder(
      template,
      count < messages.length ? messages.slice(0, count) : messages,
      prompts.render,
      prompts.render(count),
    );
  const lossesOf = ({ finder, spans }: Draft): Notice[] =>
    findLosses({ messages: finder.messages, tools }, finder, finder.marksByMessage, template.renderer, spans);
  const whole: Draft = { finder: renderThrough(messages.length), spans: [] };
  if (template.lacksHeader()) {
    lossesOf(whole);
    throw noHeader();
  }
  const drafts = [whole];
  let reach: number | undefined;
  let skipped = 0;
  let characters = 0;

  for (let turn = wanted.length - 1; turn >= 0; turn--) {
    const at = wanted[turn];
    if (reach !== undefined && at > reach) {
      skipped++;
      continue;
    }
    const later = drafts[drafts.length - 1];
    const index = later.finder.indexOf(at);
    const joined = servedSpan(later.finder, index, prompts.seenFrom(later.finder, index));
    if (joined) {
      later.spans.push(joined);
      continue;
    }
    if (reach === undefined) {
      // A call or a message that the template drops is the true cause of whatever would fail next.
      lossesOf(whole);
      reach = maxLength === undefined || turn < FEW_TURNS ? at : lastThatMayFit(whole.finder, maxLength);
      if (at > reach) {
        skipped++;
        continue;
      }
    }
    const own = ownSample(at === messages.length - 1 ? whole.finder : renderThrough(at + 1), prompts);
    const [{ end }] = own.spans;
    if (later.spans.length > 0 && startAlike(later.finder, own.finder, end)) later.spans.push(own.spans[0]);
    else {
      drafts.push(own);
      characters += own.finder.text.length;
      if (characters > MOST_CHARACTERS) throw tooManySamples();
    }
  }

  const chats: RenderedChat[] = [];
  for (let at = drafts.length - 1; at >= 0; at--) {
    const { finder, spans } = drafts[at];
    if (spans.length > 0) chats.push(checked(finder, spans.reverse(), lossesOf(drafts[at])));
  }
  return { chats, skipped };
}

function tooManySamples(): ChatError {
  const remedy = phrase`Give ${option("maxLength")}, with ${option("overflow", "window")} to keep every turn`;
  return new ChatError(
    "limit-exceeded",
    phrase`the row's samples are over ${MOST_CHARACTERS / 1e6} million characters in all. ${remedy}`,
  );
}

function noHeader(): ChatError {
  const remedy = phrase`Make the ${option("template")} print it under add_generation_prompt, or use ${option("splitTurns", false)}`;
  return inexact(phrase`the template's prompt lacks the assistant's header`, remedy);
}

/** The sample of the last turn of a render: that render if it obeys the rule, or else the prompt and a written reply. */
function ownSample(last: SpanFinder, prompts: Prompts): Draft {
  const index = last.turns.length - 1;
  const served = servedSpan(last, index, prompts.seenFrom(last, index));
  if (served) return { finder: last, spans: [served] };
  const { written, span } = writeReply(last, prompts.before(last.messages.length - 1));
  return { finder: new SpanFinder(last.template, last.messages, prompts.render, written, true), spans: [span] };
}

/** Every prompt holds the text of the messages before it, so the turns after this message cannot fit. */
function lastThatMayFit({ template, messages, marksByMessage, text }: SpanFinder, maxLength: number): number {
  let least = 0;
  return (
    messages.findIndex(({ role, toolCalls }, at) => {
      if (least >= maxLength) return true;
      if (role === "system") return false;
      const kept = marksByMessage[at].filter(({ source }) => source.field === (toolCalls ? "arguments" : "content"));
      for (const { start, end } of kept) {
        const { ids } = template.tokenizer.encode(text.slice(start, end).trim(), {
          addSpecialTokens: false,
          borrow: true,
        });
        // A token at each end may merge with its neighbour.
        least += Math.max(0, ids.length - 2);
      }
      least++;
      return false;
    }) >>> 0
  );
}

/** The whole render as one sample, whether or not it obeys the rule. The spans that break it are marked. */
export function renderWhole(template: ProbedTemplate, chat: Chat, wanted: readonly number[]): RenderedChat {
  const prompts = new Prompts(template, chat);
  const { messages } = chat;
  const finder = new SpanFinder(template, messages, prompts.render, prompts.render(messages.length));
  const losses = findLosses(chat, finder, finder.marksByMessage, template.renderer).map(withTrainingRemedy);
  const isWanted = new Set(wanted);
  const spans = finder.turns.flatMap(({ message }, index): TurnSpan[] => {
    if (!isWanted.has(message)) return [];
    const prompt = prompts.seenFrom(finder, index);
    return [servedSpan(finder, index, prompt) ?? { ...finder.find(index, prompt.tail), isUnserved: true }];
  });
  if (template.style.stopTokens.length > 0) checkStopped(spans);
  const late = findLateContext(spans, finder.marks, messages);
  return checked(finder, spans, late ? [...losses, late] : losses);
}

function checked(finder: SpanFinder, spans: readonly TurnSpan[], notices: readonly Notice[]): RenderedChat {
  const { messages, text, marks } = finder;
  checkNoStrangers(spans, marks, messages);
  checkStopsOnce(finder, spans);
  if (notices.length > 0) for (const { message } of spans) checkWhole(finder, message);
  return { messages, text, marks, spans, notices };
}

/**
 * Whole or not at all: an answer of which the template prints only a part is not trained.
 *
 *     answer   Write </think> to end it.
 *     printed  to end it.
 *     gives    a refusal
 */
function checkWhole({ messages, marksByMessage, text }: SpanFinder, at: number): void {
  if (printedContent(messages[at], marksByMessage[at], text) !== "part") return;
  const remedy = phrase`Give the turn a weight of 0, or use a ${option("template")} that prints it whole`;
  throw new ChatError(
    "content-dropped",
    phrase`the template leaves out part of the answer in turn ${at + 1}. ${remedy}`,
  );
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

/**
 * One stop: a server ends a reply at its first stop token, so the template may print none before a turn's end.
 *
 *     calls    f, g
 *     printed  ⟦f<end>g<end>⟧
 *     gives    a refusal
 */
function checkStopsOnce({ template, text, marksByMessage }: SpanFinder, spans: readonly TurnSpan[]): void {
  for (const { message, start, end, stop = "" } of spans) {
    const body = text.slice(start, end - stop.length);
    for (const token of template.finalTokens()) {
      const marks = marksByMessage[message];
      let next = 0;
      for (let at = body.indexOf(token); at >= 0; at = body.indexOf(token, at + token.length)) {
        while (next < marks.length && marks[next].end <= start + at) next++;
        const isTyped = next < marks.length && marks[next].start < start + at + token.length;
        if (isTyped) continue;
        const remedy = phrase`Give the turn a weight of 0, or use another ${option("template")}`;
        const fault = phrase`the template prints the stop token ${token} in the middle of turn ${message + 1}`;
        throw inexact(phrase`${fault}, and a server would stop there`, remedy);
      }
    }
  }
}

/** A span that runs on into the next answer has a stop token only if that answer is trained too. */
function checkStopped(spans: readonly TurnSpan[]): void {
  const open = spans.find(({ stop, end }, at) => stop === undefined && spans[at + 1]?.start !== end);
  if (!open) return;
  throw inexact(phrase`turn ${open.message + 1} runs on into one that is not trained`, SPLIT);
}

const SPLIT: Phrase = phrase`Leave out ${option("splitTurns", false)}, so that each turn follows its own prompt`;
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

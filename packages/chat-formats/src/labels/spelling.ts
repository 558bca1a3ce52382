// How a template spells a reply. It is learnt once from probes, and is plain data, so that it serves both to write a turn
// and to read one. In the examples, R is reasoning, A an answer, and ⟦ ⟧ what is found.
import type { Message } from "../conversation.js";
import { THINK_TAGS } from "../formats/think-block.js";
import { type DataMark, marksByMessage } from "../templates/origin.js";
import { ANSWER, QUESTION, TEXT_AND_CALL, THINKING, THINKING_CALL, THOUGHT } from "../templates/probes.js";
import type { Renderer } from "../templates/renderer.js";
import { type CallSpelling, learnCalls } from "./call-spelling.js";
import { firstUnit, lastUnit, matchStart, withoutStart } from "./match-text.js";
import type { Endings } from "./stop-tokens.js";

/** The template's own text on both sides of a part of a reply, with its white space. Either may be empty. */
export interface Frame {
  readonly opener: string;
  readonly closer: string;
}

/**
 * A reply is its reasoning, its text, its calls and a stop token. The frames hold neither the header nor the stop token.
 * A prompt may itself end in the reasoning's opener or closer, or in the text's opener, and then the reply lacks it.
 */
export interface ReplySpelling {
  /** A template that has no spelling of its own gets `<think>` and `</think>`. */
  readonly reasoning: Frame;
  readonly text: Frame;
  /** The text's frame after reasoning, and before a call, where it differs. */
  readonly otherTexts: readonly Frame[];
  /** Unset if the template prints no calls. */
  readonly calls?: CallSpelling;
  /** The token that ends a last turn of each kind. Unset where the template prints none. */
  readonly stops: { readonly answer?: string; readonly call?: string };
}

/** Where a prompt leaves the model: inside a thought, past the place for one, or free to start one. */
export type Thought = "open" | "closed" | "free";

/** A last turn as a template prints it, from the end of its header. */
interface PrintedReply {
  readonly text: string;
  /** The text up to the first mark. */
  readonly lead: string;
  readonly marks: readonly DataMark[];
  /** The template's own text after the mark at an index. */
  after(index: number): string;
}

function printReply(renderer: Renderer, header: string, turn: Message): PrintedReply | undefined {
  const rendered = renderer.probe([QUESTION, turn]);
  if (!rendered) return undefined;
  const { text } = rendered;
  const [asked, own] = marksByMessage(rendered, 2);
  const marks = own.filter(({ start, end }) => start < end);
  if (marks.length === 0) return undefined;
  const gap = text.slice(asked.at(-1)?.end ?? 0, marks[0].start);
  const fromHeader = gap.slice(Math.max(0, gap.indexOf(header.trim())));
  const lead = fromHeader.slice(matchStart(fromHeader, header).inText);
  return {
    text: lead + text.slice(marks[0].start),
    lead,
    marks,
    after: (index) => text.slice(marks[index].end, marks[index + 1]?.start),
  };
}

/** `renderers` are one template under several variables, since some print reasoning only with thinking switched on. */
export function learnReasoning(renderers: readonly Renderer[], header: string): Frame {
  for (const renderer of renderers) {
    const frame = reasoningFrame(renderer, header, THINKING) ?? reasoningFrame(renderer, header, THINKING_CALL);
    if (frame) return frame;
  }
  const [opener, closer] = renderers.find(({ dialect }) => dialect.blockTags)?.dialect.blockTags ?? THINK_TAGS;
  return { opener, closer };
}

/**
 * The reasoning's frame: what a turn has around its reasoning, less what opens the same turn without any.
 *
 *     without  <bot><text>A
 *     with     <bot><think>R</think><text>A
 *     gives    <bot>⟦<think>⟧R⟦</think>⟧<text>A
 */
function reasoningFrame(renderer: Renderer, header: string, turn: Message): Frame | undefined {
  const reply = printReply(renderer, header, turn);
  if (reply?.marks[0].source.field !== "reasoning" || reply.marks.length < 2) return undefined;
  const between = reply.after(0);
  const tag = firstUnit(between);
  const named = sharedName(header + reply.lead, between.slice(tag.length));
  if (named) return { opener: lastUnit((header + reply.lead).slice(0, -named.length)) + named, closer: tag + named };
  const plain = printReply(renderer, header, { ...turn, reasoning: undefined })?.lead.trimStart() ?? "";
  const isFollowedByPlain = between.endsWith(plain) && between.length - plain.length >= tag.trimEnd().length;
  const closer =
    isFollowedByPlain && !plain.includes(tag.trim()) ? between.slice(0, between.length - plain.length) : tag;
  if (reply.lead.trim()) return { opener: reply.lead.trimStart(), closer };
  // Where every turn opens a thought, the opener has been taken for the header's end.
  const last = lastUnit(header);
  const words: readonly string[] = closer.match(/\p{L}{4,}/gu) ?? [];
  return { opener: words.some((word) => last.includes(word)) ? last + reply.lead : "", closer };
}

/**
 * The shared name: some templates open and close every part with the same two tokens, and name the part after each.
 *
 *     <open>⟦think<sep>⟧R<close>⟦think<sep>⟧
 */
function sharedName(before: string, after: string): string | undefined {
  const name = /^\p{L}+(?:<[^<>\s]*>)/u.exec(after)?.[0];
  return name !== undefined && before.endsWith(name) ? name : undefined;
}

/** The header without the thought that some templates open, or open and close, in every turn. */
export function bareHeader(header: string, { opener, closer }: Frame): string {
  const starts = [opener, closer].map((tag) => (tag.trim() ? header.indexOf(tag.trim()) : -1)).filter((at) => at > 0);
  return header.slice(0, Math.min(header.length, ...starts));
}

/** `tail` is a prompt's text after its last message, and `header` the bare one. */
export function thoughtAfter(tail: string, header: string, { opener, closer }: Frame): Thought {
  const from = Math.max(0, tail.lastIndexOf(header.trim()));
  const placeOf = (tag: string): number => (tag.trim() ? tail.lastIndexOf(tag.trim()) : -1);
  const [opened, closed] = [placeOf(opener), placeOf(closer)];
  if (Math.max(opened, closed) < from) return "free";
  return opened > closed ? "open" : "closed";
}

/** The place after the tags of an empty thought that stand at `from`, and their white space; `from` if there are none. */
export function skipEmptyThought(text: string, from: number, limit: number, { opener, closer }: Frame): number {
  if (from >= limit) return from;
  const gap = text.slice(from, limit);
  let rest = gap;
  for (const tag of [opener.trim(), closer.trim()])
    if (tag && rest.trimStart().startsWith(tag)) rest = rest.trimStart().slice(tag.length).trimStart();
  return from + gap.length - rest.length;
}

export function learnSpelling(renderer: Renderer, header: string, reasoning: Frame, endings: Endings): ReplySpelling {
  const stops = { answer: endings.afterAnswer.atEnd, call: endings.afterCall.atEnd };
  function print(turn: Message, stop: string | undefined): string | undefined {
    const reply = printReply(renderer, header, turn);
    if (!reply) return undefined;
    const text = reply.text.slice(skipEmptyThought(reply.lead, 0, reply.lead.length, reasoning));
    const end = reply.after(reply.marks.length - 1);
    return stop && end.includes(stop) ? text.slice(0, end.indexOf(stop) - end.length) : text;
  }
  const [opener = "", closer = ""] = print(ANSWER, stops.answer)?.split(ANSWER.content) ?? [];
  // Where no token stops a reply, the text that closes an answer does.
  const callStop = stops.call ?? stops.answer ?? closer.trim();
  const calls = learnCalls((turn) => print(turn, callStop));

  const [thought, afterAnswer = ""] = print(THINKING, stops.answer)?.split(ANSWER.content) ?? [];
  const afterThought = {
    opener: withoutStart(thought?.split(THOUGHT)[1] ?? "", reasoning.closer),
    closer: afterAnswer,
  };
  const beforeCall = calls?.afterText === undefined ? "" : print(TEXT_AND_CALL, callStop)?.split(ANSWER.content)[0];
  const isOther = (own: string, usual: string): boolean => own.trim() !== "" && own.trim() !== usual.trim();
  const otherTexts = [afterThought, { opener: beforeCall ?? "", closer: "" }].filter(
    (frame) => isOther(frame.opener, opener) || isOther(frame.closer, closer),
  );
  return { reasoning, text: { opener, closer }, otherTexts, ...(calls && { calls }), stops };
}

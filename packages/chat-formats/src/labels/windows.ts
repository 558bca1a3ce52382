// A run that is too long for one sample is seen through a window. That holds the head (the system message, the tools and
// the first question) and the latest whole steps. A step is an answer, with the results and questions that follow it.
//
//   head 1 2 3 4      is full, so it drops its older half:
//   head     3 4 5 6
//
// Where the window stands depends only on the messages before a turn, so training and serving agree on every prompt.
import { option, type Phrase, phrase, stringifyExactJson } from "@x/contracts";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";

/** What the prompts between two jumps hold. All numbers are indices of messages. */
export interface Window {
  /** The first turn that is prompted from it. */
  readonly opensAt: number;
  /** The head, and the step with the latest question if that is older than `from`. */
  readonly kept: readonly number[];
  /** Where its latest steps start. */
  readonly from: number;
}

export const WHOLE_RUN: Window = { opensAt: 0, kept: [], from: 0 };

/** A server cannot know how long a reply will be, so this share of what the head leaves is kept free for it. */
const REPLY_SHARE = 1 / 4;

interface Step {
  readonly start: number;
  end: number;
  size: number;
}

/** The indices of the messages that a window holds, before `end`. */
export function indicesIn({ kept, from }: Window, end: number): number[] {
  return [...kept, ...range(from, end)];
}

/** The longest prompt before a window moves. */
export function fullLength(headLength: number, maxLength: number): number {
  return maxLength - (maxLength - headLength) * REPLY_SHARE;
}

/** The windows of all the turns in `messages`, and last that of the turn after them. `measure` counts a prompt's tokens. */
export function findWindows(
  messages: readonly Message[],
  maxLength: number,
  tokenizer: Tokenizer,
  measure: (prompt: readonly Message[]) => number,
): Window[] {
  const windows = [WHOLE_RUN];
  const question = messages.findIndex(({ role }) => role === "user");
  const head = messages.findIndex(({ role }, at) => role === "assistant" && at > question);
  if (head < 1 || maxLength === Number.POSITIVE_INFINITY) return windows;
  let length = measure(messages.slice(0, head));
  if (length >= maxLength) return windows;
  const full = fullLength(length, maxLength);

  let steps: Step[] = [];
  let asking: Step | undefined;
  for (let at = head; at < messages.length; at++) {
    const { role } = messages[at];
    if (at === head || (role === "assistant" && messages[at - 1].role !== "assistant"))
      steps.push({ start: at, end: at, size: 0 });
    const step = steps[steps.length - 1];
    const size = guessSize(messages[at], tokenizer);
    step.end = at + 1;
    step.size += size;
    if (role === "user") asking = step;
    // To render every prompt would take time by the square of a window's length, so a high guess says when to look.
    length += messages[at].images?.length ? Number.POSITIVE_INFINITY : size;
    const isPrompt = step.end === messages.length || messages[step.end].role === "assistant";
    if (!isPrompt || length <= full) continue;

    const lengthIn = (window: Window): number => measure(indicesIn(window, step.end).map((each) => messages[each]));
    let window = windows[windows.length - 1];
    length = lengthIn(window);
    while (length > full && steps.length > 1) {
      steps = newerHalf(steps);
      const [{ start: from }] = steps;
      // An answer is never trained without the question that it works on.
      const asked = asking && asking.start < from ? range(asking.start, asking.end) : [];
      window = { opensAt: step.end, kept: [...range(0, head), ...asked], from };
      length = lengthIn(window);
    }
    if (window.opensAt === step.end) windows.push(window);
  }
  return windows;
}

const SHORTEN = phrase`${option("maxToolTokens")} shortens the tools' results`;
const USE_WINDOWS = phrase`${option("overflow", "window")} moves a window along a long run`;

/** The options that would make more of these messages fit, if any would. */
export function helpForLongRun(messages: readonly Message[], overflow: string | undefined): Phrase | undefined {
  const hasResults = messages.some(({ role }) => role === "tool");
  if (overflow === "window") return hasResults ? SHORTEN : undefined;
  if (hasResults) return phrase`${USE_WINDOWS}, and ${SHORTEN}`;
  return messages.filter(({ role }) => role === "assistant").length > 1 ? USE_WINDOWS : undefined;
}

/** By size, and never without the latest step. */
function newerHalf(steps: readonly Step[]): Step[] {
  const half = steps.reduce((sum, { size }) => sum + size, 0) / 2;
  let count = 0;
  for (let dropped = 0; count < steps.length - 1 && dropped + steps[count].size / 2 <= half; count++)
    dropped += steps[count].size;
  return steps.slice(Math.max(1, count));
}

/** More than a template puts around a message or a call, and more than quoting adds to a text. */
const FRAME_TOKENS = 40;
const QUOTING = 1.25;

function guessSize({ content, reasoning = "", toolCalls = [] }: Message, tokenizer: Tokenizer): number {
  const calls = toolCalls.map((call) => `${call.id ?? ""} ${call.name} ${stringifyExactJson(call.arguments)}`);
  const text = [reasoning, content, ...calls].join("\n");
  const { ids } = tokenizer.encode(text, { addSpecialTokens: false, specialTokensAsText: true, borrow: true });
  return ids.length * QUOTING + FRAME_TOKENS * (1 + calls.length);
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, at) => start + at);
}

// The ids for inference: a history that fits the context, then the generation prompt or the start of an answer.

import { type Notice, option, optionChecks, phrase, toPhrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message, MessageImage } from "../conversation.js";
import { findLosses } from "../templates/losses.js";
import { note } from "../templates/notices.js";
import { marksByMessage } from "../templates/origin.js";
import type { Chat } from "../templates/renderer.js";
import type { ProbedTemplate } from "./probed-template.js";
import { withImages } from "./samples.js";
import type { RenderedChat } from "./serve-turns.js";
import type { TokenizeChat, TokenizedChat } from "./tokenize-chat.js";
import { findWindows, helpForLongRun, indicesIn, type Window } from "./windows.js";

/** Options of `ChatEncoder.encodePrompt`. */
export interface PromptOptions {
  /** The most tokens in the prompt. The oldest exchanges are dropped until it fits. Default: the encoder's. */
  readonly maxLength?: number;
  /** What a longer prompt loses: its oldest exchanges, or what its window has passed, as in training. Default: the encoder's. */
  readonly overflow?: "turn" | "window";
  /** The most tokens in a tool's result. Default: the encoder's. */
  readonly maxToolTokens?: number;
  /** The start of the answer, which the model goes on with; or true, if that is the last message. Default: none. */
  readonly prefill?: boolean | string;
}

/** What a model is given to generate from. */
export interface EncodedPrompt {
  readonly ids: Int32Array;
  /** The tokens at which generation must stop: those that end the template's turns, and those that the model declares. */
  readonly stopIds: readonly number[];
  /** The conversation's messages that the prompt holds, and those that were dropped to fit it. */
  readonly messages: readonly Message[];
  readonly dropped: readonly Message[];
  /** With `messageIndices`: the conversation's message that each token came from, or -1 for the template's text. */
  readonly messageIndices?: Int32Array;
  /** In a conversation with pictures: those whose tokens the prompt holds, in order. */
  readonly images?: readonly MessageImage[];
  /** What was left out or changed, each with its remedy. */
  readonly notices: readonly Notice[];
}

const TRIMMED = note(
  "history-trimmed",
  "the oldest exchanges are left out of the prompt",
  phrase`To keep them, raise ${option("maxLength")}`,
);

/** The windows of a chat's turns, and last that of the turn after them. */
export function windowsOf(
  template: ProbedTemplate,
  tokenize: TokenizeChat,
  { messages, tools }: Chat,
  maxLength: number = Number.POSITIVE_INFINITY,
): Window[] {
  return findWindows(messages, maxLength, template.tokenizer, (prompt) => {
    const rendered = renderPrompt(template, { messages: prompt, tools }, false);
    return tokenize(template, rendered).chats[0].ids.length;
  });
}

export function encodePrompt(
  template: ProbedTemplate,
  tokenize: TokenizeChat,
  { messages, tools }: Chat,
  { maxLength = Number.POSITIVE_INFINITY, prefill = false, overflow = "turn" }: PromptOptions,
): EncodedPrompt {
  const check = optionChecks(ChatError);
  check.count("maxLength", maxLength, 1, Number.POSITIVE_INFINITY);
  check.choice("overflow", overflow, ["turn", "window"]);
  const added: Message[] = typeof prefill === "string" && prefill ? [{ role: "assistant", content: prefill }] : [];
  if (prefill === true) checkPrefill(messages.at(-1));
  type IsKept = (message: Message, at: number) => boolean;
  function encodeOnly(isHeld: IsKept): TokenizedChat {
    const chat = { messages: [...messages.filter(isHeld), ...added], tools };
    return tokenize(template, renderPrompt(template, chat, Boolean(prefill))).chats[0];
  }

  let isKept: IsKept = () => true;
  if (overflow === "window") {
    const history = prefill === true ? messages.slice(0, -1) : messages;
    const windows = windowsOf(template, tokenize, { messages: history, tools }, maxLength);
    const held = new Set(indicesIn(windows[windows.length - 1], messages.length));
    isKept = (_, at): boolean => held.has(at);
  }
  let prompt = encodeOnly(isKept);
  if (prompt.ids.length > maxLength && overflow === "turn") {
    // A shorter history is never longer in tokens, so the earliest start that fits is found by halving.
    const starts = findExchanges(messages);
    for (let low = 0, high = starts.length; low < high; ) {
      const middle = (low + high) >> 1;
      const isLater: IsKept = ({ role }, at) => at >= starts[middle] || role === "system";
      const tried = encodeOnly(isLater);
      const fits = tried.ids.length <= maxLength;
      if (fits || prompt.ids.length > maxLength) [isKept, prompt] = [isLater, tried];
      if (fits) high = middle;
      else low = middle + 1;
    }
  }
  if (prompt.ids.length > maxLength) {
    const least = overflow === "window" ? "first question and the last step" : "system message and the last exchange";
    const fault = phrase`the ${toPhrase(least)} alone take ${prompt.ids.length} tokens`;
    const help = helpForLongRun(messages, overflow);
    throw new ChatError(
      "limit-exceeded",
      phrase`${fault}, more than ${maxLength}. Shorten them, or raise ${option("maxLength")}${help ? phrase`. ${help}` : toPhrase("")}`,
    );
  }

  const dropped = messages.filter((message, at) => !isKept(message, at));
  const notices = dropped.length > 0 ? [...prompt.notices, TRIMMED] : prompt.notices;
  const encoded = { ids: prompt.ids, stopIds: template.stopIds(), messages: messages.filter(isKept), dropped, notices };
  if (!prompt.messageIndices) return withImages(encoded, prompt, prompt.ids.length);
  const held = [...messages.keys()].filter((at) => isKept(messages[at], at));
  const messageIndices = prompt.messageIndices.map((at) => (at < 0 ? -1 : (held[at] ?? -1)));
  return withImages({ ...encoded, messageIndices }, prompt, prompt.ids.length);
}

/**
 * Where a history may start: at a user's turn that stands between no call and its result, and follows no other of theirs.
 *
 *     question call question result answer question question answer
 *     ^                                    ^
 */
function findExchanges(messages: readonly Message[]): number[] {
  const starts: number[] = [];
  let lastAnswer = -1;
  for (const [at, { role }] of messages.entries()) {
    if (role === "assistant") lastAnswer = at;
    else if (role === "tool") while ((starts.at(-1) ?? -1) > lastAnswer) starts.pop();
    else if (role === "user" && messages[at - 1]?.role !== "user") starts.push(at);
  }
  return starts;
}

function checkPrefill(last: Message | undefined): void {
  if (last?.role === "assistant" && !last.toolCalls?.length) return;
  const remedy = phrase`Add one, or give ${option("prefill")} its text`;
  throw new ChatError(
    "invalid-row",
    phrase`a prefill must be the last message: the assistant's, with no tool call. ${remedy}`,
  );
}

/** With a prefill, the text ends at the last message's last character, as under Python's `continue_final_message`. */
function renderPrompt({ renderer }: ProbedTemplate, chat: Chat, hasPrefill: boolean): RenderedChat {
  const { messages } = chat;
  const rendered = renderer.prepare(chat)(messages.length, !hasPrefill);
  const byMessage = marksByMessage(rendered, messages.length);
  const notices = findLosses(chat, rendered, byMessage, renderer);
  if (!hasPrefill) return { messages, text: rendered.text, marks: rendered.marks, spans: [], notices };

  const own = byMessage[messages.length - 1];
  const last = own.findLast(({ start, end }) => start < end) ?? own.at(-1);
  if (!last)
    throw new ChatError("content-dropped", phrase`the template prints no empty answer. Leave out ${option("prefill")}`);
  const marks = rendered.marks.filter(({ end }) => end <= last.end);
  return { messages, text: rendered.text.slice(0, last.end), marks, spans: [], notices };
}

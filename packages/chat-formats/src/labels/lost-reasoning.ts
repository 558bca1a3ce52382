// Reasoning is what templates leave out most, and what can be done about it depends on which turns lose it.

import { type Notice, option, type Phrase, phrase } from "@x/contracts";
import { LOST_REASONING } from "../templates/losses.js";
import { loss } from "../templates/notices.js";
import type { ProbedTemplate } from "./find-spans.js";
import type { RenderedChat } from "./render-chat.js";

function lostWith(remedy: Phrase): Notice {
  const both = phrase`${remedy}; or use ${option("reasoning", "drop")} to train without any`;
  return loss(LOST_REASONING.code, LOST_REASONING.message, both);
}

const NEVER_SHOWN = lostWith(phrase`Use a ${option("template")} that prints it`);
const SHOWN_LAST = lostWith(phrase`To train it, use ${option("splitTurns")}, which repeats the history for each turn`);

/** Splitting helps where the template shows a last turn's reasoning. Once split, a turn's own sample has its reasoning. */
export function withReasoningRemedy(
  notices: readonly Notice[],
  { renderer }: ProbedTemplate,
  { messages, marks, spans }: RenderedChat,
  isSplit: boolean | undefined,
): readonly Notice[] {
  if (!notices.includes(LOST_REASONING)) return notices;
  const others = notices.filter((notice) => notice !== LOST_REASONING);
  const shown = new Set(marks.filter(({ source }) => source.field === "reasoning").map(({ source }) => source.message));
  const lost = spans.map(({ message }) => message).filter((at) => messages[at].reasoning?.trim() && !shown.has(at));
  if (isSplit) return lost.length > 0 ? [NEVER_SHOWN, ...others] : others;
  const isShownLast = (at: number): boolean =>
    at < messages.length - 1 &&
    renderer.shows(messages[at].toolCalls?.length ? "reasoning beside a tool call" : "reasoning");
  return [lost.some(isShownLast) ? SHOWN_LAST : NEVER_SHOWN, ...others];
}

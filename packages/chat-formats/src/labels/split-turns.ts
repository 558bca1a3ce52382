// Many templates print a turn differently once more turns follow: Qwen3 drops its reasoning. Splitting trains each turn as
// it is printed when it comes last, which is how the model generates it. A turn joins a later turn's sample where that
// begins with the same text, so a template that rewrites nothing still gives one sample.
//
// Rendering the whole history for each of n turns takes n² time, even for that one sample. So in a long conversation only
// the first turn of each kind is compared in full, which shows whether the template rewrites anything far from a turn.
// The others are rendered with just their neighbours, which shows whether it rewrites the turn itself. On any difference,
// the turn is compared in full after all.
import { isProblem } from "@x/contracts";
import type { Message } from "../conversation.js";
import type { Chat, RenderMessages } from "../templates/renderer.js";
import { type ProbedTemplate, type TurnSpan, textAfter } from "./find-spans.js";
import { ChatRender, type RenderedChat } from "./render-chat.js";

/** Up to this message, the whole history costs little more than the neighbours. */
const SHORT_HISTORY = 32;

interface Sample {
  readonly render: ChatRender;
  /** From the last to the first. */
  readonly spans: TurnSpan[];
  /** The kinds of turn that have joined it after a comparison in full. */
  readonly kinds: Set<string>;
  /** How far back its printed turns have been passed. */
  turnIndex: number;
}

/** `wanted` are the indices of the messages to train, in order. */
export function splitTurns(
  template: ProbedTemplate,
  { messages, tools }: Chat,
  wanted: readonly number[],
): RenderedChat[] {
  const render = template.renderer.prepare({ messages, tools });
  const surroundings = survey(messages);
  const samples: Sample[] = [];
  for (const at of wanted.toReversed()) {
    const later = samples.at(-1);
    const { kind, neighbours } = surroundings[at];
    const near = later?.kinds.has(kind) && at > SHORT_HISTORY && spanIfUnchanged(template, later, render, neighbours);
    if (near) {
      later?.spans.push(near);
      continue;
    }
    const own = new ChatRender(template, { messages: messages.slice(0, at + 1), tools }, render);
    const spans = own.findSpans((message) => message === at);
    if (later?.render.finder.text.startsWith(own.finder.text.slice(0, spans[0].end))) {
      later.spans.push(...spans);
      later.kinds.add(kind);
    } else samples.push({ render: own, spans, kinds: new Set(), turnIndex: own.finder.turns.length - 1 });
  }
  return samples.reverse().map((sample) => sample.render.withSpans(sample.spans.reverse()));
}

/** For each message: all that templates are known to decide on, and the few messages that it is rendered with. */
function survey(messages: readonly Message[]): { kind: string; neighbours: () => number[] }[] {
  const lead = messages[0].role === "system" ? [0] : [];
  let question = -1;
  let answer = -1;
  let hasReasoned = false;
  return messages.map(({ role, content, reasoning, toolCalls }, at) => {
    const around = [messages[at - 1]?.role, messages[at + 1]?.role];
    const kind = [...around, Boolean(content), Boolean(reasoning), Boolean(toolCalls), hasReasoned].join();
    const opening = question < 0 ? lead : [...lead, question];
    const first = Math.max(question + 1, answer, lead.length);
    if (role === "user") question = at;
    if (role === "assistant") answer = at;
    hasReasoned = role !== "user" && (hasReasoned || Boolean(reasoning));
    return {
      kind,
      neighbours: () => [...opening, ...Array.from({ length: at + 1 - first }, (_, step) => first + step)],
    };
  });
}

/** The span, in a sample, of the last of some neighbours, if it is printed there as it is when they stand alone. */
function spanIfUnchanged(
  { style }: ProbedTemplate,
  sample: Sample,
  render: RenderMessages,
  neighbours: () => number[],
): TurnSpan | undefined {
  const { finder } = sample.render;
  const chosen = neighbours();
  const at = chosen[chosen.length - 1];
  while (finder.turns[sample.turnIndex].promptLength !== at || finder.turns[sample.turnIndex].message !== at)
    sample.turnIndex--;
  const before = finder.nearestWithData(sample.turnIndex, -1);
  try {
    const span = finder.find(sample.turnIndex);
    const { appended = "" } = span.stop === style.afterAnswer.atEnd ? style.afterAnswer : style.afterCall;
    const inHistory = finder.text.slice(before?.marks.at(-1)?.end ?? 0, span.end);
    return (textAfter(render(chosen), before) + appended).startsWith(inHistory) ? span : undefined;
  } catch (error) {
    if (isProblem(error, "inexact-labels", "template-raised", "template-failed")) return undefined;
    throw error;
  }
}

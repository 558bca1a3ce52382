import type { TurnMarkers } from "@x/tokenizer-adapter";
import type { Message } from "../conversation.js";
import type { Dialect } from "../templates/adapt-messages.js";
import type { Origin } from "../templates/origin.js";
import { ANSWER, callTurn, QUESTION, RESULT, SYSTEM, THOUGHT } from "../templates/probes.js";
import type { Typesetter } from "./lay-out.js";

/** What probing a template found. */
export interface TemplateFacts extends Dialect {
  /** For `@x/label-debug`'s audit. */
  readonly turnMarkers: TurnMarkers;
  /** Whether the stop token is the next turn's header, and so is added after the last turn. */
  readonly appendsStopToken: boolean;
  /** What the template leaves out or refuses, such as `"earlier reasoning"`. */
  readonly drops: readonly string[];
}

const THINKING: Message = { ...ANSWER, reasoning: THOUGHT };
const CALL = callTurn();

const PARTS: readonly (readonly [string, readonly Message[], Origin])[] = [
  ["system message", [SYSTEM, QUESTION, ANSWER], { message: 0, field: "content" }],
  ["reasoning", [QUESTION, THINKING], { message: 1, field: "reasoning" }],
  ["earlier reasoning", [QUESTION, THINKING, QUESTION, ANSWER], { message: 1, field: "reasoning" }],
  ["tool definitions", [QUESTION, CALL], { message: -1, field: "tool" }],
  ["tool calls", [QUESTION, CALL], { message: 1, field: "callName" }],
  ["text beside a tool call", [QUESTION, { ...CALL, content: ANSWER.content }], { message: 1, field: "content" }],
  ["tool results", [QUESTION, CALL, RESULT, ANSWER], { message: 2, field: "content" }],
];

export function describeTemplate({ renderer, style }: Typesetter): TemplateFacts {
  const dropped = PARTS.filter(
    ([, messages, { message, field }]) =>
      !renderer
        .probe(messages)
        ?.marks.some(({ start, end, source }) => start < end && source.message === message && source.field === field),
  );
  return {
    ...renderer.dialect,
    turnMarkers: style.markers,
    appendsStopToken: style.afterAnswer.appended !== undefined,
    drops: dropped.map(([name]) => name),
  };
}

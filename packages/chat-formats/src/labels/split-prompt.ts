import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import { inexact } from "./find-spans.js";
import { nothingToTrain } from "./make-sample.js";
import type { TokenLayout } from "./tokenize-layout.js";

/** A prompt, and the answers that a trainer joins to it and trains whole. */
export interface PromptAndAnswers {
  readonly promptIds: Int32Array;
  readonly answers: readonly Int32Array[];
  readonly cutTokens: number;
}

/** Such trainers have no mask within an answer, so it must be one turn of the assistant's. */
export function checkAnswer(turns: readonly Message[], what: string): void {
  if (turns.length === 1 && turns[0].role === "assistant") return;
  const roles = turns
    .map(({ role }) => role)
    .slice(0, 8)
    .join(", ");
  throw new ChatError(
    "unsupported-content",
    `${what} must be one turn of the assistant's, since all of it is trained, but is: ${roles}`,
  );
}

/** Splits layouts of one prompt with different answers. A pair that is dropped for its length gives nothing. */
export function splitPrompt(
  layouts: readonly TokenLayout[],
  { maxLength, overflow }: ChatEncoderOptions,
): PromptAndAnswers | undefined {
  const promptLength = Math.min(...layouts.map(({ spans }) => spans[0].start));
  const promptIds = layouts[0].ids.slice(0, promptLength);
  if (!layouts.every(({ ids }) => promptIds.every((id, at) => ids[at] === id))) {
    throw inexact("the template prints the prompt differently before the two answers");
  }
  const ends = layouts.map(({ spans }) => spans[0].end);
  const limit = maxLength ?? Math.max(...ends);
  if (Math.max(...ends) > limit && overflow === "drop") return undefined;
  if (Math.max(...ends) > limit && (overflow !== "cut" || promptLength >= limit)) throw nothingToTrain(limit);
  return {
    promptIds,
    answers: layouts.map(({ ids }, at) => ids.slice(promptLength, Math.min(ends[at], limit))),
    cutTokens: ends.reduce((sum, end) => sum + Math.max(0, end - limit), 0),
  };
}

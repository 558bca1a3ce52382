// Answers that would teach the model to stop too soon. A run drops their rows, and goes on.
import type { Message } from "../conversation.js";
import { unfitRow } from "../formats/describe.js";
import { hasOpenThinkBlock } from "../formats/think-block.js";

const NO_TEXT = /^\s*(?:<think>\s*<\/think>\s*)?$/;

/** For the answers that the model is to imitate. As a pair's rejected side, an empty one is a fair example. */
export function refuseEmptyAnswers(answers: readonly Message[]): void {
  for (const { content, toolCalls, images, weight } of answers) {
    if (weight === 0 || toolCalls?.length || images?.length || !NO_TEXT.test(content)) continue;
    throw unfitRow("an answer is empty, which would teach the model to stop at once");
  }
}

export function refuseUnfinishedThoughts(answers: readonly Message[]): void {
  if (!answers.some((answer) => answer.weight !== 0 && hasOpenThinkBlock(answer))) return;
  throw unfitRow(
    "an answer opens a <think> block and never closes it, so it was cut short. Finish the turn, or give it a weight of 0",
  );
}

export function refuseAllMasked(messages: readonly Message[]): void {
  if (messages.some(({ role }) => role === "assistant")) throw unfitRow("every answer has a weight of 0");
}

import { ChatError } from "../chat-error.js";
import type { Message } from "../conversation.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import type { TokenLayout } from "./tokenize-layout.js";

/** The label of a token that is left out of the loss. */
export const IGNORED = -100;

/** One input of a trainer. */
export interface ChatSample {
  readonly ids: Int32Array;
  /** The id where a token is trained, else -100. They are not shifted. */
  readonly labels: Int32Array;
  /** With `messageIndices`: the message that each token came from, or -1 for the template's text between turns. */
  readonly messageIndices?: Int32Array;
  /** How many tokens `maxLength` cut off. */
  readonly cutTokens: number;
}

/** Labels the spans, and applies the length limit. A sample that is dropped gives nothing. */
export function makeSample(
  layout: TokenLayout,
  messages: readonly Message[],
  options: ChatEncoderOptions,
): ChatSample | undefined {
  const { ids, spans } = layout;
  const { maxLength = ids.length, overflow = "turn" } = options;
  if (ids.length > maxLength && overflow === "drop") return undefined;

  const labels = options.train === "all" ? ids.slice() : new Int32Array(ids.length).fill(IGNORED);
  for (const { message, start, answerStart, end } of spans) {
    const firstTrained = messages[message].weight === 0 ? end : options.reasoning === "mask" ? answerStart : start;
    labels.fill(IGNORED, start, firstTrained).set(ids.subarray(firstTrained, end), firstTrained);
  }
  const fitsTurns = ids.length > maxLength && overflow === "turn";
  const length = fitsTurns
    ? (spans.findLast(({ end }) => end <= maxLength)?.end ?? 0)
    : Math.min(ids.length, maxLength);
  // No model predicts the first token.
  let trained = 1;
  while (trained < length && labels[trained] === IGNORED) trained++;
  if (trained >= length) throw nothingToTrain(length < ids.length ? maxLength : undefined);

  const kept = (column: Int32Array): Int32Array => (length < column.length ? column.slice(0, length) : column);
  const sample = { ids: kept(ids), labels: kept(labels), cutTokens: ids.length - length };
  return options.messageIndices ? { ...sample, messageIndices: kept(layout.messageIndices()) } : sample;
}

export function nothingToTrain(maxLength?: number): ChatError {
  const reason =
    maxLength === undefined
      ? "it has no assistant turn, or only ones of weight 0"
      : `no answer fits in the first ${maxLength} tokens`;
  return new ChatError("nothing-to-train", `the row has nothing to train: ${reason}`);
}

// The last step: tokens and spans become what a trainer reads, within the length limit.
import {
  allocateIds,
  countTrained,
  IGNORED_LABEL,
  type KtoTokens,
  type LabelledTokens,
  option,
  type Phrase,
  type PreferenceTokens,
  phrase,
} from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { MessageImage } from "../conversation.js";
import type { ChatEncoderOptions } from "./chat-options.js";
import type { TokenizedChat } from "./tokenize-chat.js";

/** What every kind of sample has. */
export interface SampleDetails {
  /** How many tokens `maxLength` cut off. */
  readonly cutTokens: number;
  /** In a conversation with pictures: those whose tokens the sample holds, in order. */
  readonly images?: readonly MessageImage[];
}

/** One input of a trainer. */
export interface ChatSample extends LabelledTokens, SampleDetails {
  /** How many labels are not -100. */
  readonly trainedTokens: number;
  /** With `messageIndices`: the message that each token came from, or -1 for the template's text between turns. */
  readonly messageIndices?: Int32Array;
}

/** A preference pair: each answer follows the prompt, and ends in its stop token. */
export interface PreferenceSample extends PreferenceTokens, SampleDetails {}

/** A KTO row: the last answer, and whether it is desirable. */
export interface KtoSample extends KtoTokens, SampleDetails {}

/** Gives nothing for a sample that is too long and is dropped, or of which no trained token would be left. */
export function makeSample(chat: TokenizedChat, options: ChatEncoderOptions): ChatSample | undefined {
  const whole = chat.ids.length;
  const { maxLength = whole, overflow = "turn" } = options;
  if (whole > maxLength && overflow === "drop") return undefined;
  const length = whole <= maxLength ? whole : findCut(chat, maxLength, overflow);

  const ids = length === whole ? chat.ids : chat.ids.slice(0, length);
  const labels = allocateIds(length, options.pooled);
  const trainedTokens = fillLabels(labels, chat, options);
  // No model predicts the first token.
  if (trainedTokens <= (labels[0] === IGNORED_LABEL ? 0 : 1)) {
    if (length === whole) throw nothingToTrain();
    return undefined;
  }

  const sample = { ids, labels, trainedTokens, cutTokens: whole - length };
  const messageIndices = chat.messageIndices?.slice(0, length);
  return withImages(messageIndices ? { ...sample, messageIndices } : sample, chat, length);
}

/** It returns how many are trained. `labels` is shorter than the chat if that is cut. */
function fillLabels(
  labels: Int32Array,
  { ids, spans, pictures, messages }: TokenizedChat,
  { train, reasoning }: ChatEncoderOptions,
): number {
  let copied = 0;
  if (train === "all") labels.set(ids.subarray(0, labels.length));
  else labels.fill(IGNORED_LABEL);
  for (const { message, start, answerStart, end, closesThought } of spans) {
    const isMasked = reasoning === "mask" || closesThought;
    const firstTrained = messages[message].weight === 0 ? end : isMasked ? answerStart : start;
    const kept = Math.min(end, labels.length);
    if (train === "all") labels.fill(IGNORED_LABEL, start, Math.min(firstTrained, kept));
    else if (firstTrained < kept) {
      labels.set(ids.subarray(firstTrained, kept), firstTrained);
      copied += kept - firstTrained;
    }
  }
  for (const { start, end } of pictures) labels.fill(IGNORED_LABEL, start, end);
  return train === "all" || pictures.length > 0 ? countTrained(labels) : copied;
}

/** After the last answer that fits, or anywhere but inside a picture. */
function findCut(
  { spans, pictures }: TokenizedChat,
  maxLength: number,
  overflow: ChatEncoderOptions["overflow"],
): number {
  if (overflow === "cut")
    return pictures.find(({ start, end }) => start < maxLength && maxLength < end)?.start ?? maxLength;
  const runsOn = (at: number): boolean => spans[at].stop === undefined && spans[at + 1]?.start === spans[at].end;
  return spans.findLast(({ end }, at) => end <= maxLength && !runsOn(at))?.end ?? 0;
}

export function withImages<Sample extends object>(
  sample: Sample,
  { pictures }: TokenizedChat,
  length: number,
): Sample & Pick<SampleDetails, "images"> {
  if (pictures.length === 0) return sample;
  return { ...sample, images: pictures.filter(({ end }) => end <= length).map(({ image }) => image) };
}

export function nothingToTrain(): ChatError {
  const remedy = phrase`Add an answer, or train the whole text with ${option("train", "all")}`;
  return new ChatError("nothing-to-train", phrase`the row has nothing to train: it has no assistant turn. ${remedy}`);
}

/** `help` is what else would make a long run fit. */
export function noAnswerFits(maxLength: number, help?: Phrase): ChatError {
  const plain = phrase`Raise ${option("maxLength")}, or use ${option("overflow", "drop")}, which leaves out every longer row`;
  const remedy = help ? phrase`${plain}. ${help}` : plain;
  return new ChatError(
    "nothing-to-train",
    phrase`the row has nothing to train: no answer fits in the first ${maxLength} tokens. ${remedy}`,
  );
}

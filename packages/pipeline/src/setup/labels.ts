// The options that say what is trained, and the rows that a trainer reads for a conversation.
import type { ChatEncoder, ChatEncoderOptions, Conversation, MessageImage, PictureExpander } from "@x/chat-formats";
import { countTrained, notice, option, phrase } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import type { JobThread, RowContext } from "../run/job.js";
import { BOOLEAN, choice, count, type OptionRules } from "../run/option-rules.js";
import { type ChatTemplateOptions, templateOptionsOf } from "./template.js";

/** What is trained, and what becomes of a long sample. They are the options of `createChatEncoder`. */
export type LabelOptions = Pick<
  ChatEncoderOptions,
  "train" | "reasoning" | "splitTurns" | "maxLength" | "overflow" | "parseSpecialTokens"
>;

export const LABEL_OPTIONS: OptionRules<LabelOptions> = {
  train: choice("assistant", "last", "all"),
  reasoning: choice("train", "mask", "drop"),
  splitTurns: BOOLEAN,
  maxLength: count(1),
  overflow: choice("turn", "cut", "drop"),
  parseSpecialTokens: BOOLEAN,
};

export async function openChatEncoder(
  tokenizer: Tokenizer,
  options: LabelOptions & ChatTemplateOptions,
  thread: JobThread,
  pictures?: PictureExpander,
): Promise<ChatEncoder> {
  const { createChatEncoder } = await import("@x/chat-formats");
  const labels: LabelOptions = options;
  return createChatEncoder(tokenizer, { ...labels, ...templateOptionsOf(options, thread), pictures });
}

const WAS_CUT = notice("cut", phrase`cut to ${option("maxLength")}`);

let onesBuffer = new Int8Array(0);

/** Rows share one buffer for their attention masks, since allocating a typed array is slow. */
export function ones(length: number): Int8Array {
  if (onesBuffer.length < length) onesBuffer = new Int8Array(2 * length).fill(1);
  return onesBuffer.subarray(0, length);
}

/** The rows that a trainer reads for a conversation, a preference pair or a KTO example. */
export function trainerRows(
  encoder: ChatEncoder,
  conversation: Conversation,
  { count, warn }: RowContext,
  imagesColumn?: (images: readonly MessageImage[] | undefined) => Row | undefined,
): Row[] {
  const encoded = encoder.encodeAny(conversation);
  for (const found of encoded.notices) warn(found);
  for (const { cutTokens, images } of encoded.samples) {
    if (images?.length) count("pictures", images.length);
    if (cutTokens === 0) continue;
    count("cut_tokens", cutTokens);
    warn(WAS_CUT);
  }
  function countTokens(all: number, trained: number): void {
    count("tokens", all);
    count("trained_tokens", trained);
  }

  switch (encoded.kind) {
    case "sft":
      return encoded.samples.map(({ ids, labels, images }) => {
        countTokens(ids.length, countTrained(labels));
        return { input_ids: ids, attention_mask: ones(ids.length), labels, ...imagesColumn?.(images) };
      });
    case "preference":
      return encoded.samples.map(({ promptIds, chosenIds, rejectedIds, images }) => {
        for (const { length } of [chosenIds, rejectedIds]) countTokens(promptIds.length + length, length);
        return { prompt_ids: promptIds, chosen_ids: chosenIds, rejected_ids: rejectedIds, ...imagesColumn?.(images) };
      });
    case "kto":
      return encoded.samples.map(({ promptIds, completionIds, label, images }) => {
        countTokens(promptIds.length + completionIds.length, completionIds.length);
        return { prompt_ids: promptIds, completion_ids: completionIds, label, ...imagesColumn?.(images) };
      });
  }
}

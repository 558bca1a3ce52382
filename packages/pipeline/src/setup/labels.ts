// The options that say what is trained, and the rows that a trainer reads for a conversation.
import type { ChatEncoder, ChatEncoderOptions, Conversation } from "@x/chat-formats";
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
): Promise<ChatEncoder> {
  const { createChatEncoder } = await import("@x/chat-formats");
  const labels: LabelOptions = options;
  return createChatEncoder(tokenizer, { ...labels, ...templateOptionsOf(options, thread) });
}

const WAS_CUT = notice("cut", phrase`cut to ${option("maxLength")}`);

let onesBuffer = new Int8Array(0);

/** Rows share one buffer for their attention masks, since allocating a typed array is slow. */
export function ones(length: number): Int8Array {
  if (onesBuffer.length < length) onesBuffer = new Int8Array(2 * length).fill(1);
  return onesBuffer.subarray(0, length);
}

/** The rows that a trainer reads for a conversation, a preference pair or a KTO example. */
export function trainerRows(encoder: ChatEncoder, conversation: Conversation, { count, warn }: RowContext): Row[] {
  function account<Sample extends { cutTokens: number }>(encoded: {
    samples: readonly Sample[];
    warnings: readonly string[];
  }): readonly Sample[] {
    for (const warning of encoded.warnings) warn(warning);
    for (const { cutTokens } of encoded.samples) {
      if (cutTokens === 0) continue;
      count("cut_tokens", cutTokens);
      warn(WAS_CUT);
    }
    return encoded.samples;
  }
  function countAnswers(prompt: Int32Array, ...answers: Int32Array[]): void {
    for (const { length } of answers) {
      count("tokens", prompt.length + length);
      count("trained_tokens", length);
    }
  }

  if (conversation.preference) {
    return account(encoder.encodePreference(conversation)).map(({ promptIds, chosenIds, rejectedIds }) => {
      countAnswers(promptIds, chosenIds, rejectedIds);
      return { prompt_ids: promptIds, chosen_ids: chosenIds, rejected_ids: rejectedIds };
    });
  }
  if (conversation.label !== undefined) {
    return account(encoder.encodeKto(conversation)).map(({ promptIds, completionIds, label }) => {
      countAnswers(promptIds, completionIds);
      return { prompt_ids: promptIds, completion_ids: completionIds, label };
    });
  }
  return account(encoder.encode(conversation)).map(({ ids, labels }) => {
    count("tokens", ids.length);
    count("trained_tokens", countTrained(labels));
    return { input_ids: ids, attention_mask: ones(ids.length), labels };
  });
}

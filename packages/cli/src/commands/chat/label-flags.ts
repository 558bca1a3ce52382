import type { ChatEncoder, ChatEncoderOptions, Conversation } from "@x/chat-formats";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { type Command, Option } from "commander";
import { integerFrom, type Row, type RowContext } from "../../frame/index.js";
import { loadTemplateOptions, type TemplateFlags } from "./template-flags.js";

/** The values of `addLabelFlags`. */
export type LabelFlags = Pick<
  ChatEncoderOptions,
  "train" | "reasoning" | "splitTurns" | "maxLength" | "overflow" | "parseSpecialTokens"
>;

export function addLabelFlags(command: Command): void {
  const options = [
    new Option("--train <what>", "the assistant's turns, only the last, or every token")
      .choices(["assistant", "last", "all"])
      .default("assistant"),
    new Option("--reasoning <action>", "what becomes of the assistant's reasoning")
      .choices(["train", "mask", "drop"])
      .default("train"),
    new Option("--split-turns", "give a turn its own sample where the template rewrites it in the history"),
    new Option("--max-length <n>", "the most tokens in a sample").argParser(integerFrom(1)),
    new Option("--overflow <action>", "cut a longer sample after an answer, cut it anywhere, or drop it")
      .choices(["turn", "cut", "drop"])
      .default("turn"),
    new Option("--parse-special-tokens", "let text such as <|im_end|> in a message become that token"),
  ];
  for (const option of options) command.addOption(option.helpGroup("Labels:"));
}

export async function loadChatEncoder(tokenizer: Tokenizer, flags: LabelFlags & TemplateFlags): Promise<ChatEncoder> {
  const { createChatEncoder } = await import("@x/chat-formats");
  const labels: LabelFlags = flags;
  return createChatEncoder(tokenizer, { ...labels, ...(await loadTemplateOptions(flags)) });
}

let onesBuffer = new Int8Array(0);

/** Rows share one buffer for their attention masks, since allocating a typed array is slow. */
function ones(length: number): Int8Array {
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
      warn("cut to --max-length");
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
    let trained = 0;
    for (let at = 0; at < labels.length; at++) if (labels[at] >= 0) trained++;
    count("tokens", ids.length);
    count("trained_tokens", trained);
    return { input_ids: ids, attention_mask: ones(ids.length), labels };
  });
}

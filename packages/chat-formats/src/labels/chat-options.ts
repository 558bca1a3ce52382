import { ChatError } from "../chat-error.js";
import type { TemplateOptions } from "../templates/load-templates.js";

/** Options of `createChatEncoder`. */
export interface ChatEncoderOptions extends TemplateOptions {
  /** The assistant's turns, only the last of them, or every token. Default: `"assistant"`. */
  readonly train?: "assistant" | "last" | "all";
  /** Train the assistant's reasoning, keep it out of the loss, or leave it out of the text. Default: `"train"`. */
  readonly reasoning?: "train" | "mask" | "drop";
  /** Give a turn a sample of its own where the template prints it differently once more turns follow. Default: false. */
  readonly splitTurns?: boolean;
  /** The most tokens in a sample. Default: no limit. */
  readonly maxLength?: number;
  /** Cut a longer sample after the last answer that fits, cut it anywhere, or drop it. Default: `"turn"`. */
  readonly overflow?: "turn" | "cut" | "drop";
  /** Let a message's `<|im_end|>` become that token, as it does in Python. Default: false. */
  readonly parseSpecialTokens?: boolean;
  /** Say which message each token came from. Default: false. */
  readonly messageIndices?: boolean;
}

const CHOICES = {
  train: ["assistant", "last", "all"],
  reasoning: ["train", "mask", "drop"],
  overflow: ["turn", "cut", "drop"],
};

export function checkChatOptions(options: ChatEncoderOptions): void {
  for (const name of ["train", "reasoning", "overflow"] as const) {
    const value = options[name];
    if (value === undefined || CHOICES[name].includes(value)) continue;
    throw new ChatError(
      "invalid-option",
      `${name} is ${JSON.stringify(value)}. Use one of: ${CHOICES[name].join(", ")}`,
    );
  }
  if (options.maxLength !== undefined) checkCount("maxLength", options.maxLength);
  if (options.train === "all" && options.splitTurns) {
    throw new ChatError(
      "invalid-option",
      "splitting turns while training everything would train the history many times",
    );
  }
}

export function checkCount(name: string, value: number): number {
  if (Number.isSafeInteger(value) && value >= 1) return value;
  throw new ChatError("invalid-option", `${name} is ${value}. Give a whole number of at least 1`);
}

import { type OptionNames, option, optionChecks, type PoolOption, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import { TEMPLATE_OPTION_NAMES, type TemplateOptions } from "../templates/load-templates.js";
import type { PictureExpander } from "./pictures.js";
import { LEAST_TOOL_TOKENS } from "./shorten-results.js";

/** Options of `createChatEncoder`. */
export interface ChatEncoderOptions extends TemplateOptions, PoolOption {
  /** The assistant's turns, only the last of them, or every token. Default: `"assistant"`. */
  readonly train?: "assistant" | "last" | "all";
  /** Train the assistant's reasoning, keep it out of the loss, or leave it out of the text. Default: `"train"`. */
  readonly reasoning?: "train" | "mask" | "drop";
  /**
   * Train each turn after the prompt that a server makes for it, in a sample of its own where need be. With `false`, the
   * render of the whole conversation is the one sample. Default: true, unless `train` is `"all"`.
   */
  readonly splitTurns?: boolean;
  /** The most tokens in a sample. Default: no limit. */
  readonly maxLength?: number;
  /**
   * Cut a longer sample after the last answer that fits, cut it anywhere, or drop it. Or train a long run in windows, each
   * with its first question and its latest steps, as `encodePrompt` then prompts. Default: `"turn"`.
   */
  readonly overflow?: "turn" | "cut" | "drop" | "window";
  /** The most tokens in a tool's result, at least 16. A longer one keeps its start and its end. Default: no limit. */
  readonly maxToolTokens?: number;
  /** Give a pair's sides masks, so that they may be whole runs. Your trainer must use the masks. Default: false. */
  readonly pairMasks?: boolean;
  /** Let a message's `<|im_end|>` become that token, as it does in Python. Default: false. */
  readonly parseSpecialTokens?: boolean;
  /** Say which message each token came from. Default: false. */
  readonly messageIndices?: boolean;
  /** Turns each picture into its tokens. Without it, a conversation with pictures is refused. */
  readonly pictures?: PictureExpander;
}

export function splitsTurns({ splitTurns, train }: ChatEncoderOptions): boolean {
  return splitTurns ?? train !== "all";
}

const OPTION_NAMES: OptionNames<ChatEncoderOptions> = {
  ...TEMPLATE_OPTION_NAMES,
  train: true,
  reasoning: true,
  splitTurns: true,
  maxLength: true,
  overflow: true,
  maxToolTokens: true,
  pairMasks: true,
  parseSpecialTokens: true,
  messageIndices: true,
  pooled: true,
  pictures: true,
};

export function checkChatOptions(options: ChatEncoderOptions): void {
  const check = optionChecks(ChatError);
  const { train, reasoning, overflow, maxLength, splitTurns } = check.known(options, OPTION_NAMES);
  if (splitTurns !== undefined) check.boolean("splitTurns", splitTurns);
  if (train !== undefined) check.choice("train", train, ["assistant", "last", "all"]);
  if (reasoning !== undefined) check.choice("reasoning", reasoning, ["train", "mask", "drop"]);
  if (overflow !== undefined) check.choice("overflow", overflow, ["turn", "cut", "drop", "window"]);
  if (options.maxToolTokens !== undefined) check.count("maxToolTokens", options.maxToolTokens, LEAST_TOOL_TOKENS);
  if (options.pairMasks !== undefined) check.boolean("pairMasks", options.pairMasks);
  if (maxLength !== undefined) check.count("maxLength", maxLength, 1);
  if (train === "all" && (splitTurns || overflow === "window")) {
    const both = phrase`${splitTurns ? option("splitTurns") : option("overflow", "window")} with ${option("train", "all")}`;
    throw new ChatError("invalid-option", phrase`${both} would train the history many times. Use one of the two`);
  }
}

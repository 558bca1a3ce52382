// What the QA jobs share: how examples are read, and how they are cut into windows.
import type { JobInput } from "../../run/job.js";
import { BOOLEAN, count, type OptionRules } from "../../run/option-rules.js";

/** How a question and its context are cut into windows. */
export interface WindowOptions {
  /** The most tokens in a window, capped at the model's. Default: 512. */
  readonly maxLength?: number;
  /** The tokens of context that each window shares with the one before. Default: 128. */
  readonly stride?: number;
  /** Keep only this many tokens of a question. */
  readonly maxQuestionLength?: number;
  /** Encode `[SEP]` and the like in a question or a context as ordinary text. */
  readonly specialTokensAsText?: boolean;
}

export const WINDOW_OPTIONS: OptionRules<WindowOptions> = {
  maxLength: count(1),
  stride: count(0),
  maxQuestionLength: count(1),
  specialTokensAsText: BOOLEAN,
};

/** Reads flat rows and SQuAD documents alike. */
export async function exampleInput(): Promise<JobInput> {
  const { splitSquad } = await import("@x/qa-features");
  return { columns: ["id", "question", "context", "answers"], expand: splitSquad };
}

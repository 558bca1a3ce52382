/** The text by which turns are recognised in a rendered conversation. Write it by hand, or read it from a template. */
export interface TurnMarkers {
  /** What stands before the assistant's words, such as `<|im_start|>assistant\n`. */
  readonly assistantHeaders: readonly string[];
  /** What stands before the words of a user, the system or a tool, such as `<|im_start|>user\n`. */
  readonly promptHeaders: readonly string[];
  /** The tokens that end the assistant's turn, such as `<|im_end|>`. Empty where the template has none. */
  readonly stopTokens: readonly string[];
  /** What the template prints between reasoning and the answer, such as `</think>`. */
  readonly reasoningEnds?: readonly string[];
}

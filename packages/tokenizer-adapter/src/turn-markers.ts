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
  /**
   * Each way in which a prompt for inference ends, from its header on, such as `<|im_start|>assistant\n<think>\n`.
   * Default: any of the assistant's headers is served.
   */
  readonly promptEndings?: readonly string[];
  /** Those of `stopTokens` that end a last turn, and so are the ones that a server stops at. Default: all of them. */
  readonly lastStopTokens?: readonly string[];
}

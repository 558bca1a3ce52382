// The names of the columns that several formats share. They are plain names: see `plainName`.

/** Columns that hold a list of turns. */
export const TURN_COLUMNS: readonly string[] = ["messages", "conversations", "conversation"];
export const SYSTEM_COLUMNS: readonly string[] = ["system", "system_prompt"];
export const TOOL_COLUMNS: readonly string[] = ["tools", "functions"];
export const IMAGE_COLUMNS: readonly string[] = ["images", "image"];
/** Keys of a turn, and columns beside an answer, that hold reasoning. */
export const REASONING_KEYS: readonly string[] = ["reasoning_content", "reasoning", "thinking"];
/** Columns that hold a question, where the answer's column does not say which. */
export const PROMPT_COLUMNS: readonly string[] = ["prompt", "instruction", "question", "query", "problem", "input"];
/** Columns that hold an answer, where the question's column does not say which. */
export const ANSWER_COLUMNS: readonly string[] = ["completion", "output", "response", "answer", "solution"];
export const ALPACA_ANSWER_COLUMNS: readonly string[] = ["output", "response"];

export const PAIR_COLUMNS: readonly (readonly [chosen: string, rejected: string])[] = [
  ["preferred_output", "non_preferred_output"],
  ["chosen", "rejected"],
  ["chosen_messages", "rejected_messages"],
  ["chosen_response", "rejected_response"],
];

/** Other names for `prompt` and `completion`. Many datasets have such columns beside their turns, so they come last. */
export const EXCHANGE_COLUMNS: readonly (readonly [question: string, answer: string])[] = [
  ["prompt", "response"],
  ["prompt", "output"],
  ["prompt", "answer"],
  ["question", "response"],
  ["question", "answer"],
  ["query", "response"],
  ["query", "answer"],
  ["input", "output"],
];

/** The keys of a turn that the `columns` option can map to. */
export const TURN_KEYS: readonly string[] = [
  ...["role", "content", "reasoning", "weight", "masked", "name", "tool_calls", "tool_call_id"],
  ...["user", "assistant"],
];

/** The columns above, and the others that the plainer formats read. */
export const COMMON_COLUMNS: readonly string[] = [
  ...[TURN_COLUMNS, SYSTEM_COLUMNS, TOOL_COLUMNS, IMAGE_COLUMNS, REASONING_KEYS, PROMPT_COLUMNS, ANSWER_COLUMNS].flat(),
  ...PAIR_COLUMNS.flat(),
  ...["context", "history", "chat", "text", "label", "kto_tag", "chat_template_kwargs"],
];

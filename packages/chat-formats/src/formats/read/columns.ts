/** Columns that hold a list of turns. */
export const TURN_COLUMNS: readonly string[] = ["messages", "conversations", "conversation"];
export const TOOL_COLUMNS: readonly string[] = ["tools", "functions"];
/** Columns that hold the question of a preference pair. */
export const PROMPT_COLUMNS: readonly string[] = ["prompt", "instruction", "question", "query", "input"];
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
export const TURN_KEYS: readonly string[] = ["role", "content", "reasoning", "weight"];

/** Every column that a built-in format reads. */
export const KNOWN_COLUMNS: ReadonlySet<string> = new Set([
  ...TURN_COLUMNS,
  ...TOOL_COLUMNS,
  ...PROMPT_COLUMNS,
  ...PAIR_COLUMNS.flat(),
  ...EXCHANGE_COLUMNS.flat(),
  ...["completion", "context", "history", "system", "system_prompt", "chat", "text", "label", "kto_tag"],
]);

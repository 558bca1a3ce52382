// Rows read for their question alone, as reinforcement learning and evaluation need them.
import { option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation } from "../../conversation.js";
import { describeNames } from "../describe.js";
import { PREFERENCE } from "./built-in-readers.js";
import { adoptTurnList, findReader } from "./choose-reader.js";
import { PROMPT_COLUMNS, TURN_COLUMNS } from "./columns.js";
import type { Fields } from "./fields.js";
import { OPEN_ASSISTANT } from "./open-assistant.js";
import { asksInTurns, readPrompt } from "./prompts.js";
import type { ReadPlan } from "./read-options.js";
import type { Reader, Reading } from "./reading.js";
import { REQUEST_LOG } from "./request-logs.js";
import { RESPONSES } from "./responses.js";
import { readTurns } from "./turns.js";

/** Reads the question's own column where there is one, so that the answer's stays a column. */
export function findQuestionReader(row: Fields, plan: ReadPlan, fresh: () => Fields): Reader {
  const from = (column: string, read = readPrompt): Reader => ({
    name: "prompt",
    detect: () => true,
    read: (_, reading) => ({ messages: read(row, column, reading) }),
  });
  if (plan.prompt) return from("prompt");
  const custom = plan.custom.find((reader) => (plan.forced ? reader === plan.forced : reader.detect(row)));
  if (custom) return custom;
  const whole = [OPEN_ASSISTANT, REQUEST_LOG, RESPONSES].find((reader) => reader.detect(row));
  const [question, list] = [row.find(PROMPT_COLUMNS), row.find(TURN_COLUMNS)];
  // Beside a list of turns, a text is a copy of its first question, unless the user has mapped it.
  const isMapped = question && [...(plan.columns?.values() ?? [])].includes(question);
  if (!whole && question && (!list || isMapped || asksInTurns(row, question))) return from(question);
  if (list) return from(list, (_, column, reading) => readTurns(row.take(column), column, reading));
  if (whole) return whole;
  if (plan.forced || [PREFERENCE, ...plan.builtIn].some((reader) => reader.detect(row)))
    return findReader(row, plan, fresh);
  if (adoptTurnList(row)) return findQuestionReader(row, plan, fresh);
  const remedy = phrase`Map its question with ${option("columns", { YOURS: "prompt" })}, or build one with ${option("prompt")}`;
  throw new ChatError(
    "unknown-format",
    phrase`the row holds no prompt. Its columns are ${describeNames(row.keys)}. ${remedy}`,
  );
}

/** Cuts off all that follows the last question, if it ends in an answer. A trace that ends in a result awaits one. */
export function withoutAnswer({ preference, label: _, ...conversation }: Conversation, reading: Reading): Conversation {
  const { messages } = conversation;
  const isAnswered = messages.at(-1)?.role === "assistant";
  if (isAnswered || preference)
    reading.note("answer-left-out", "the row's last answer is not part of its prompt, and was left out");
  if (!isAnswered) return conversation;
  return { ...conversation, messages: messages.slice(0, messages.findLastIndex(({ role }) => role === "user") + 1) };
}

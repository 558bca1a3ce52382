import { isJsonArray, isJsonObject, type JsonValue, jsonField } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message } from "../../conversation.js";
import { describeNames } from "../describe.js";
import { readText } from "./cells.js";
import { ALPACA_ANSWER_COLUMNS, EXCHANGE_COLUMNS, TURN_COLUMNS } from "./columns.js";
import { type Fields, isBlank } from "./fields.js";
import { readGlaive } from "./glaive.js";
import { isGlaiveChat } from "./glaive-turns.js";
import { isChatMl, isTranscript, readChatMl, readTranscript } from "./marked-text.js";
import { pairColumns, readPair } from "./preference.js";
import { readAnswer, readPrompt } from "./prompts.js";
import type { Reading } from "./reading.js";
import { hasVerdict } from "./shared-columns.js";
import { readTurns } from "./turns.js";

/** Reads one format's own columns. */
export interface Reader {
  readonly name: string;
  readonly detect: (row: Fields) => boolean;
  readonly read: (row: Fields, reading: Reading) => Conversation;
}

const SHAREGPT_COLUMNS = ["conversations", "conversation", "messages"];

/** Takes any pair, whatever else the row holds. */
export const PREFERENCE: Reader = {
  name: "preference",
  detect: (row) => pairColumns(row) !== undefined,
  read: orPair((row) => {
    throw missingColumn(row, '"chosen" and "rejected"');
  }),
};

/** Takes what nothing else does: a question and an answer under other names. */
export const EXCHANGE: Reader = {
  name: "prompt-completion",
  detect: (row) => exchangeColumns(row).length > 0,
  read: readPromptCompletion,
};

export const READERS: readonly Reader[] = [
  turnListReader("openai", TURN_COLUMNS, (row) => messagesDialect(row) === "openai"),
  turnListReader("anthropic", TURN_COLUMNS, (row) => messagesDialect(row) === "anthropic"),
  turnListReader("llama-factory", TURN_COLUMNS, (row) => messagesDialect(row) === "llama-factory"),
  turnListReader("sharegpt", SHAREGPT_COLUMNS, (row) => row.find(["conversations", "conversation"]) !== undefined),
  { name: "glaive", detect: (row) => isGlaiveChat(row.peek("chat")), read: (row, { warn }) => readGlaive(row, warn) },
  {
    name: "alpaca",
    detect: (row) =>
      ALPACA_ANSWER_COLUMNS.some((answer) => hasExchange(row, "instruction", answer)) ||
      (row.peek("instruction") === "" && hasExchange(row, "input", "output")),
    read: orPair(readAlpaca),
  },
  { ...EXCHANGE, detect: (row) => hasExchange(row, "prompt", "completion"), read: orPair(readPromptCompletion) },
  {
    name: "chatml",
    detect: (row) => isChatMl(row.peek("text")),
    read: orPair((row, reading) => ({ messages: readChatMl(readText(row.take("text"), '"text"'), "text", reading) })),
  },
  { name: "transcript", detect: (row) => isTranscript(row.peek("text")), read: orPair(readTranscriptRow) },
];

function orPair(read: Reader["read"]): Reader["read"] {
  return (row, reading) => {
    const columns = pairColumns(row);
    return columns ? readPair(row, columns, reading) : read(row, reading);
  };
}

function turnListReader(name: string, columns: readonly string[], detect: Reader["detect"]): Reader {
  const read = orPair((row, reading) => {
    const column = row.find(columns);
    if (!column) throw missingColumn(row, `"${columns[0]}"`);
    return { messages: readTurns(row.take(column), column, reading) };
  });
  return { name, detect, read };
}

/** One reader takes all the dialects of `messages`, so this only names the format. */
function messagesDialect(row: Fields): string | undefined {
  const messages = row.peek("messages");
  if (!isJsonArray(messages)) return isBlank(messages) ? undefined : "openai";
  const field = (value: JsonValue, key: string): JsonValue | undefined =>
    isJsonObject(value) ? jsonField(value, key) : undefined;
  for (const turn of messages) {
    const content = field(turn, "content");
    for (const part of isJsonArray(content) ? content : []) {
      if (!isBlank(field(part, "value"))) return "llama-factory";
      const type = field(part, "type");
      if (type === "tool_use" || type === "tool_result" || type === "thinking") return "anthropic";
    }
  }
  return isBlank(row.peek("system")) ? "openai" : "anthropic";
}

/** An empty answer is an answer, but two empty cells belong to another format's rows in the same table. */
function hasExchange(row: Fields, question: string, answer: string): boolean {
  const values = [row.peek(question), row.peek(answer)];
  return !values.includes(undefined) && !values.every(isBlank);
}

function exchangeColumns(row: Fields): (readonly [string, string])[] {
  const found = EXCHANGE_COLUMNS.filter(([question, answer]) => hasExchange(row, question, answer));
  // Beside a question, `input` is the material that goes with it.
  return found.length > 1 ? found.filter(([question]) => question !== "input") : found;
}

function readAlpaca(row: Fields, reading: Reading): Conversation {
  if (row.peek("instruction") === undefined) throw missingColumn(row, '"instruction"');
  const answer = ALPACA_ANSWER_COLUMNS.find((name) => typeof row.peek(name) === "string") ?? "output";
  const prompt = row.peek("instruction");
  return { messages: [...readPrompt(row, "instruction", reading), ...readAnswer(row, answer, prompt, reading)] };
}

function readPromptCompletion(row: Fields, reading: Reading): Conversation {
  const found = hasExchange(row, "prompt", "completion") ? [["prompt", "completion"]] : exchangeColumns(row);
  if (found.length === 0) throw missingColumn(row, '"prompt" and "completion"');
  if (found.length > 1) {
    const remedy = "Map two of them to prompt and completion with the columns option (--column)";
    const names = describeNames([...new Set(found.flat())]);
    throw new ChatError("ambiguous-format", `${names} could each be the question or the answer. ${remedy}`);
  }
  const [[question, answer]] = found;
  const prompt = readPrompt(row, question, reading);
  // In this format only the completion is trained, whatever answers the prompt holds.
  const masked = (turn: Message): Message => (turn.role === "assistant" ? { ...turn, weight: 0 } : turn);
  const completion = readAnswer(row, answer, row.peek(question), reading);
  return { messages: [...(hasVerdict(row) ? prompt : prompt.map(masked)), ...completion] };
}

function readTranscriptRow(row: Fields): Conversation {
  const text = row.take("text");
  if (isTranscript(text)) return { messages: readTranscript(text) };
  throw missingColumn(row, '"text" with Human: and Assistant: paragraphs');
}

function missingColumn(row: Fields, wanted: string): ChatError {
  const remedy = "Map another name with the columns option (--column)";
  return new ChatError(
    "invalid-row",
    `the row has no ${wanted}. Its columns are ${describeNames(row.keys)}. ${remedy}`,
  );
}

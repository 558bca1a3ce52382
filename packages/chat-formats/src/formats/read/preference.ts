// Preference pairs: a prompt with a better and a worse continuation.
import { type JsonValue, phrase } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import { invalidRow, unsupported } from "../describe.js";
import { readEmbedded } from "./cells.js";
import { PAIR_COLUMNS, PROMPT_COLUMNS, TOOL_COLUMNS, TURN_COLUMNS } from "./columns.js";
import { type Fields, isBlank, isEmpty } from "./fields.js";
import { readMarkedText } from "./marked-text.js";
import { holdsTurns, readAnswer, readPrompt } from "./prompts.js";
import type { Reading } from "./reading.js";
import { readTools } from "./tools.js";
import { readTurns } from "./turns.js";

type Sides = readonly [chosen: readonly Message[], rejected: readonly Message[]];

/** The columns of a row's two sides, if it is a preference pair. */
export function pairColumns(row: Fields): readonly [string, string] | undefined {
  const columns = PAIR_COLUMNS.find((pair) => isSide(row.peek(pair[0])) || isSide(row.peek(pair[1])));
  return columns && RIVAL_COLUMNS.includes(columns[1]) && isBlank(row.peek(columns[0])) ? undefined : columns;
}

/** In ms-swift, a row of any format is the chosen side, and one of these columns makes it a pair. */
const RIVAL_COLUMNS = ["rejected_messages", "rejected_response"];

/** Makes a pair of a conversation whose row also has a rejected dialogue, or a rejected reply to its last question. */
export function withRejectedSide(conversation: Conversation, row: Fields, reading: Reading): Conversation {
  const column = RIVAL_COLUMNS.find((name) => !isEmpty(row.peek(name)) && isSide(row.peek(name)));
  const other = ["rejected_images", "rejected_tools"].find((name) => !isEmpty(row.peek(name)));
  if (other) throw unsupported(phrase`the row has "${other}", but both sides of a pair must answer one prompt`);
  if (!column || conversation.preference) return conversation;
  const { messages } = conversation;
  const rejected = readAnswer(row, column, { mayEmbedTurns: true }, reading);
  if (repeatsPrompt(rejected)) return { ...conversation, ...splitAtLastSharedTurn([messages, rejected]) };
  const start = messages.findLastIndex(({ role }) => role === "user") + 1;
  if (start === messages.length) throw invalidRow(phrase`the row has "${column}", but no chosen answer`);
  return {
    ...conversation,
    messages: messages.slice(0, start),
    preference: { chosen: messages.slice(start), rejected },
  };
}

// Datasets also use these names for scores and flags.
function isSide(value: JsonValue | undefined): boolean {
  return typeof value === "string" ? value !== "" : holdsTurns(value);
}

/** Reads a pair whose prompt is a column of its own, or is repeated at the start of both sides. */
export function readPair(row: Fields, columns: readonly [string, string], reading: Reading): Conversation {
  if (columns[0] === "preferred_output") return readOpenAiPair(row, columns, reading);
  const isTemplated = reading.prompt !== undefined;
  const column = isTemplated ? "prompt" : (row.find(TURN_COLUMNS) ?? row.find(PROMPT_COLUMNS));
  const prompt = column && !isTemplated ? row.peek(column) : undefined;
  const [chosen, rejected] = columns.map((name) => {
    const marked = column && !isWhole(row.peek(name)) ? undefined : row.peek(name);
    return readMarkedText(marked, name, reading) ?? readAnswer(row, name, { prompt, mayEmbedTurns: true }, reading);
  });
  for (const name of columns) row.take(name);
  if (chosen.length === 0 || rejected.length === 0) {
    throw invalidRow(phrase`"${columns[chosen.length === 0 ? 0 : 1]}" has no turns`);
  }
  if (repeatsPrompt(chosen) && repeatsPrompt(rejected) && !isTemplated) {
    takeCopies(row, [chosen, rejected], reading);
    return splitAtLastSharedTurn([chosen, rejected]);
  }
  if (!column || repeatsPrompt(chosen) || repeatsPrompt(rejected)) {
    const remedy = 'Give it a "prompt" column, or start both sides with the same turns';
    throw invalidRow(phrase`the pair does not say where its prompt ends. ${remedy}`);
  }
  const isList = TURN_COLUMNS.includes(column);
  const messages = isList ? readTurns(row.take(column), column, reading) : readPrompt(row, column, reading);
  return { messages, preference: { chosen, rejected } };
}

/** Whether a side opens as a whole dialogue does. An answer may quote one further in. */
function isWhole(side: JsonValue | undefined): boolean {
  return typeof side === "string" && /^\s*(?:Human:|<\|im_start\|>)/.test(side);
}

function repeatsPrompt([first]: readonly Message[]): boolean {
  return first.role === "user" || first.role === "system";
}

function readOpenAiPair(row: Fields, columns: readonly [string, string], reading: Reading): Conversation {
  const input = reading.open(readEmbedded(row.take("input"), '"input"'), '"input"', '"input"');
  const messages = readTurns(input.take("messages"), "input.messages", reading);
  const tools = readTools(input.takeFirst(TOOL_COLUMNS), reading);
  const [chosen, rejected] = columns.map((name) => readAnswer(row, name, { mayEmbedTurns: true }, reading));
  return { messages, tools, preference: { chosen, rejected } };
}

/** Such sets often keep the question as `prompt` and a side as `messages`. Those say nothing new. */
function takeCopies(row: Fields, sides: Sides, reading: Reading): void {
  const isInSides = (turns: readonly Message[]): boolean =>
    sides.some((side) => turns.every((turn, at) => isSame(turn, side[at])));
  for (const column of [...TURN_COLUMNS, "prompt"]) {
    const value = row.peek(column);
    if (isBlank(value)) continue;
    const isCopy = holdsTurns(value)
      ? isInSides(readTurns(value, column, reading))
      : sides[0].some(({ role, content }) => role === "user" && content === value);
    if (isCopy) row.take(column);
    else reading.note("unread-prompt", `"${column}" was not read, since both sides of the pair hold their own prompt`);
  }
}

function splitAtLastSharedTurn([chosen, rejected]: Sides): Conversation {
  const most = Math.min(chosen.length, rejected.length) - 1;
  let shared = 0;
  while (shared < most && isSame(chosen[shared], rejected[shared])) shared++;
  return {
    messages: chosen.slice(0, shared),
    preference: { chosen: chosen.slice(shared), rejected: rejected.slice(shared) },
  };
}

function isSame(a: Message, b: Message | undefined): boolean {
  const details = ({ role, reasoning, name, toolCalls = [] }: Message): string =>
    stringifyJson([role, reasoning ?? null, name ?? null, toolCalls.map((call) => [call.name, call.arguments])]);
  return a.content === b?.content && details(a) === details(b);
}

import type { JsonValue } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import { readList } from "./cells.js";
import { PAIR_COLUMNS, PROMPT_COLUMNS, TOOL_COLUMNS, TURN_COLUMNS } from "./columns.js";
import { Fields, isBlank } from "./fields.js";
import { readMarkedText } from "./marked-text.js";
import { holdsTurns, readAnswer, readPrompt } from "./prompts.js";
import type { Reading } from "./reading.js";
import { readTools } from "./tools.js";
import { readTurns } from "./turns.js";

type Sides = readonly [chosen: readonly Message[], rejected: readonly Message[]];

/** The columns of a row's two sides, if it is a preference pair. */
export function pairColumns(row: Fields): readonly [string, string] | undefined {
  return PAIR_COLUMNS.find((pair) => pair.some((name) => isSide(row.peek(name))));
}

// Datasets also use these names for scores and flags.
function isSide(value: JsonValue | undefined): boolean {
  return typeof value === "string" ? value !== "" : holdsTurns(value);
}

/** Reads a pair whose prompt is a column of its own, or is repeated at the start of both sides. */
export function readPair(row: Fields, columns: readonly [string, string], reading: Reading): Conversation {
  if (columns[0] === "preferred_output") return readOpenAiPair(row, columns, reading);
  const column = row.find(TURN_COLUMNS) ?? row.find(PROMPT_COLUMNS);
  const prompt = column && row.peek(column);
  const [chosen, rejected] = columns.map((name) => {
    const marked = column && !isWhole(row.peek(name)) ? undefined : row.peek(name);
    return readMarkedText(marked, name, reading) ?? readAnswer(row, name, prompt, reading);
  });
  for (const name of columns) row.take(name);
  if (chosen.length === 0 || rejected.length === 0) {
    throw new ChatError("invalid-row", `"${columns[chosen.length === 0 ? 0 : 1]}" has no turns`);
  }
  if (repeatsPrompt(chosen) && repeatsPrompt(rejected)) {
    takeCopies(row, [chosen, rejected], reading);
    return splitAtLastSharedTurn([chosen, rejected]);
  }
  if (!column || repeatsPrompt(chosen) || repeatsPrompt(rejected)) {
    const remedy = 'Give it a "prompt" column, or start both sides with the same turns';
    throw new ChatError("invalid-row", `the pair does not say where its prompt ends. ${remedy}`);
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
  const value = row.take("input");
  const input = Fields.of(typeof value === "string" ? readList(value, '"input"')[0] : value, '"input"');
  const messages = readTurns(input.take("messages"), "input.messages", reading);
  const tools = readTools(input.takeFirst(TOOL_COLUMNS), reading.warn);
  input.warnOfRest('"input"', reading.warn);
  const [chosen, rejected] = columns.map((name) => readAnswer(row, name, undefined, reading));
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
    else reading.warn(`"${column}" was not read, since both sides of the pair hold their own prompt`);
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

// Formats whose rows are one question and one answer: Alpaca, TRL's prompt and completion, and their like.
import { isJsonArray, option, phrase } from "@x/contracts";
import { ChatError } from "../../chat-error.js";
import type { Conversation, Message } from "../../conversation.js";
import { describeNames, invalidRow } from "../describe.js";
import { parseIfJson } from "./cells.js";
import { ALPACA_ANSWER_COLUMNS, ANSWER_COLUMNS, EXCHANGE_COLUMNS, PROMPT_COLUMNS } from "./columns.js";
import { type Fields, isBlank } from "./fields.js";
import { asksInTurns, readAnswer, readPrompt } from "./prompts.js";
import type { Reader, Reading } from "./reading.js";
import { hasVerdict } from "./shared-columns.js";

export const ALPACA: Reader = {
  name: "alpaca",
  detect: (row) =>
    ALPACA_ANSWER_COLUMNS.some((answer) => hasExchange(row, "instruction", answer)) ||
    (row.peek("instruction") === "" && hasExchange(row, "input", "output")),
  read(row: Fields, reading: Reading): Conversation {
    if (row.peek("instruction") === undefined) throw missingColumn(row, ["instruction"]);
    const answer =
      ALPACA_ANSWER_COLUMNS.find((name) => typeof row.peek(name) === "string") ??
      (row.peek("output") === undefined && row.peek("response") !== undefined ? "response" : "output");
    const [prompt, completion] = readExchange(row, "instruction", answer, reading);
    return { messages: [...prompt, ...completion] };
  },
};

export const PROMPT_COMPLETION: Reader = {
  name: "prompt-completion",
  detect: (row) => hasExchange(row, "prompt", "completion"),
  read(row: Fields, reading: Reading): Conversation {
    const found = hasExchange(row, "prompt", "completion") ? [["prompt", "completion"]] : exchangeColumns(row);
    if (found.length === 0) throw missingColumn(row, ["prompt", "completion"]);
    if (found.length > 1) throw ambiguous(row, found);
    const [[question, answer]] = found;
    const masksPrompt = asksInTurns(row, question) || (question === "prompt" && row.peek("history") === undefined);
    const [prompt, completion] = readExchange(row, question, answer, reading);
    // TRL trains only the completion, whatever answers the prompt holds. ms-swift and Alpaca train their `history`.
    const masked = (turn: Message): Message => (turn.role === "assistant" ? { ...turn, weight: 0 } : turn);
    return { messages: [...(masksPrompt && !hasVerdict(row) ? prompt.map(masked) : prompt), ...completion] };
  },
};

/** Takes what nothing else does: a question and an answer under other names. */
export const ANY_EXCHANGE: Reader = { ...PROMPT_COMPLETION, detect: (row) => exchangeColumns(row).length > 0 };

/** The `prompt` option gives the question, so the row needs only an answer. */
export const ANSWER_TO_TEMPLATE: Reader = {
  name: "prompt-completion",
  detect: () => true,
  read(row: Fields, reading: Reading): Conversation {
    const given = ANSWER_COLUMNS.filter((name) => row.peek(name) !== undefined && !row.isTaken(name));
    const filled = given.filter((name) => !isBlank(row.peek(name)));
    const found = filled.length > 0 ? filled : given.slice(0, 1);
    if (found.length === 0) throw missingColumn(row, ["completion"]);
    if (found.length > 1 && found[0] !== "completion")
      throw ambiguous(
        row,
        found.map((answer) => [answer]),
      );
    return { messages: readExchange(row, "prompt", found[0], reading).flat() };
  },
};

function readExchange(row: Fields, question: string, answer: string, reading: Reading): Message[][] {
  refuseListedAnswers(row, answer);
  const asked = reading.prompt === undefined;
  const after = { prompt: asked ? row.peek(question) : undefined, mayEmbedTurns: asked && asksInTurns(row, question) };
  const prompt = readPrompt(row, question, reading);
  // A table has null for an answer that was left empty, and pandas has NaN.
  if (row.peek(answer) !== null && !Number.isNaN(row.peek(answer)))
    return [prompt, readAnswer(row, answer, after, reading)];
  row.take(answer);
  return [prompt, [{ role: "assistant", content: "" }]];
}

/** `["Paris", "Paris, France"]` may be alternatives or the parts of one answer. As turns, the user would say "Paris". */
function refuseListedAnswers(row: Fields, column: string): void {
  const value = row.peek(column);
  if (!isJsonArray(value) || value.length === 0) return;
  if (!value.every((item) => typeof parseIfJson(item) === "string")) return;
  throw invalidRow(
    phrase`"${column}" is a list of texts, where one answer is needed. Choose one of them, or join them`,
  );
}

/** An empty answer is an answer, but two empty cells belong to another format's rows in the same table. */
function hasExchange(row: Fields, question: string, answer: string): boolean {
  const [asked, answered] = [row.peek(question), row.peek(answer)];
  return asked !== undefined && answered !== undefined && !(isBlank(asked) && isBlank(answered));
}

/** The usual pairs of names, or failing those any question with any answer, as ms-swift takes them. */
function exchangeColumns(row: Fields): (readonly [string, string])[] {
  const has = ([question, answer]: readonly [string, string]): boolean => hasExchange(row, question, answer);
  let found = EXCHANGE_COLUMNS.filter(has);
  if (found.length === 0) {
    found = PROMPT_COLUMNS.flatMap((question) => ANSWER_COLUMNS.map((answer) => [question, answer] as const)).filter(
      has,
    );
  }
  // Beside a question, `input` is the material that goes with it.
  return found.some(([question]) => question !== "input") ? found.filter(([question]) => question !== "input") : found;
}

function ambiguous(row: Fields, found: readonly (readonly string[])[]): ChatError {
  const keyOf = (name: string): string => row.keyOf(name) ?? name;
  const targets = ["prompt", "completion"].slice(-found[0].length);
  const mapping = Object.fromEntries(found[0].map((name, at) => [keyOf(name), targets[at]]));
  const names = describeNames([...new Set(found.flat())].map(keyOf));
  return new ChatError(
    "ambiguous-format",
    phrase`${names} could each be the question or the answer. Say which, as in ${option("columns", mapping)}`,
  );
}

export function missingColumn(row: Fields, wanted: readonly string[]): ChatError {
  const mapping = Object.fromEntries(wanted.map((name) => [`YOUR_${name.toUpperCase()}`, name]));
  const names = wanted.map((name) => `"${name}"`).join(" and ");
  return invalidRow(
    phrase`the row has no ${names}. Its columns are ${describeNames(row.keys)}. Map other names with ${option("columns", mapping)}`,
  );
}

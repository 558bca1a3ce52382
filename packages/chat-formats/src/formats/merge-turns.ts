import { type OptionNames, optionChecks } from "@x/contracts";
import { ChatError } from "../chat-error.js";
import type { Message, MessageImage } from "../conversation.js";
import { callMessage } from "./read/call-tags.js";
import { Reading } from "./read/reading.js";
import { knownSender } from "./read/senders.js";
import { type ShareGptMessage, stringifyCallTurn } from "./sharegpt-message.js";

/** Options of `mergeConsecutiveMessages`. */
export interface MergeOptions {
  /** What goes between two texts. Default: nothing. */
  readonly separator?: string;
}

const BLANK_LINE = "\n\n";

const MERGE_OPTIONS: OptionNames<MergeOptions> = { separator: true };

/**
 * Merges consecutive ShareGPT messages from one sender. Their other fields are kept, and their tool calls are joined in
 * one list. Messages that disagree in a field, such as `weight`, stay apart.
 *
 * @example
 * mergeConsecutiveMessages([{ from: "gpt", value: "a" }, { from: "gpt", value: "b" }], { separator: " " });
 * // [{ from: "gpt", value: "a b" }]
 */
export function mergeConsecutiveMessages<Turn extends ShareGptMessage>(
  messages: readonly Turn[],
  options: MergeOptions = {},
): Turn[] {
  const { separator = "" } = optionChecks(ChatError).known(options, MERGE_OPTIONS);
  if (!Array.isArray(messages) || !messages.every((turn) => typeof turn?.from === "string")) {
    const remedy = "For other turns, use readConversation with mergeTurns";
    throw new ChatError("invalid-row", `give a list of ShareGPT's turns, each with "from" and "value". ${remedy}`);
  }
  return groupRuns(messages, ["value", "tool_calls"], () => true).map((run) => {
    const values = run.map(({ value }) => value);
    const areCalls = run.length > 1 && knownSender(run[0].from) === "function_call";
    const calls = run.flatMap((turn) => (turn as { tool_calls?: unknown }).tool_calls ?? []);
    return {
      ...mergeFields(run),
      value: areCalls ? joinCallValues(values, separator) : joinTexts(values, separator),
      ...(calls.length > 0 && { tool_calls: calls }),
    };
  });
}

/** Merges consecutive turns of one speaker. Tools' results stay apart, since each answers its own call. */
export function mergeTurns(messages: readonly Message[]): Message[] {
  const runs = groupRuns(
    messages,
    ["content", "images", "reasoning", "reasoningTags", "toolCalls"],
    ({ role }) => role !== "tool",
  );
  return runs.map((run) => joinMessages(run, BLANK_LINE));
}

export function joinMessages(run: readonly Message[], separator: string): Message {
  const reasoning = joinTexts(
    run.map((turn) => turn.reasoning),
    separator,
  );
  const toolCalls = run.flatMap((turn) => turn.toolCalls ?? []);
  let content = "";
  const images: MessageImage[] = [];
  for (const turn of run) {
    if ((content || images.length > 0) && (turn.content || turn.images)) content += separator;
    for (const image of turn.images ?? []) images.push({ ...image, at: content.length + image.at });
    content += turn.content;
  }
  return {
    ...mergeFields(run),
    content,
    ...(images.length > 0 && { images }),
    ...(reasoning && { reasoning }),
    ...(toolCalls.length > 0 && { toolCalls }),
  };
}

function joinCallValues(values: readonly string[], separator: string): string {
  const turns = values.map((value) => callMessage(value, "a turn to merge", new Reading()));
  return stringifyCallTurn({ ...joinMessages(turns, separator), reasoningTags: undefined });
}

function joinTexts(texts: readonly (string | undefined)[], separator: string): string {
  return texts.filter(Boolean).join(separator);
}

function mergeFields<Turn extends object>(run: readonly Turn[]): Turn {
  return { ...run[0], ...Object.fromEntries(run.flatMap(givenFields)) };
}

function givenFields(turn: object): [string, unknown][] {
  return Object.entries(turn).filter(([, value]) => value !== null && value !== undefined);
}

/** Splits turns into runs whose fields agree, but for those that are `joined`. */
function groupRuns<Turn extends object>(
  turns: readonly Turn[],
  joined: readonly string[],
  canMerge: (turn: Turn) => boolean,
): Turn[][] {
  const runs: Turn[][] = [];
  let agreed = new Map<string, string>();
  for (const turn of turns) {
    // A turn without a weight is trained, so it cannot join one that is masked.
    const fields = new Map([["weight", "1"]]);
    for (const [key, value] of givenFields(turn)) {
      if (!joined.includes(key)) fields.set(key, typeof value === "object" ? JSON.stringify(value) : String(value));
    }
    const run = runs.at(-1);
    if (run && canMerge(turn) && [...fields].every(([key, value]) => (agreed.get(key) ?? value) === value)) {
      run.push(turn);
      for (const [key, value] of fields) agreed.set(key, value);
    } else {
      runs.push([turn]);
      agreed = fields;
    }
  }
  return runs;
}

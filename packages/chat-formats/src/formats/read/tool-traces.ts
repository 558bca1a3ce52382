// Tool traces in the one shape that templates know: a turn with all its calls, then a result for each, in their order.
import { isJsonArray, jsonEntries, phrase } from "@x/contracts";
import type { Message, ToolCall } from "../../conversation.js";
import { describe, invalidRow, unsupported } from "../describe.js";
import { joinMessages } from "../merge-turns.js";
import { RESULT_SEPARATOR } from "../sharegpt-message.js";
import { dataAsText, parseIfJson } from "./cells.js";
import { isRecord } from "./fields.js";
import type { Reading } from "./reading.js";

/** Under `joinsAll`, the assistant's messages in a row are always one answer, as they are to ms-swift. */
export function tidyToolTrace(messages: readonly Message[], reading: Reading, joinsAll = false): readonly Message[] {
  if (!joinsAll && !messages.some(({ role, content, toolCalls }) => toolCalls || role === "tool" || content === ""))
    return messages;
  const calledSoFar = new Set<string>();
  return mapToolUses(joinSpreadAnswers(messages, reading, joinsAll), (turn, results) => {
    const called = new Set(turn.toolCalls?.map(({ name }) => name));
    const late = results.find(
      ({ name = "", toolCallId }) => !toolCallId && called.size > 0 && !called.has(name) && calledSoFar.has(name),
    );
    if (late?.name) throw noSuchCall(late.name);
    for (const name of called) calledSoFar.add(name);
    return [turn, ...inCallOrder(turn, results)];
  });
}

/**
 * For templates that show one call a turn. Calls that have no results yet get a turn each.
 *
 *     calls A and B, result A, result B   gives   call A, result A, call B, result B
 */
export function toSequentialCalls(messages: readonly Message[]): Message[] {
  return mapToolUses(messages, (turn, given) => {
    const { toolCalls = [], name, weight } = turn;
    const results = splitListedResults(turn, given) ?? given;
    // One result for two calls, with nothing to say whose it is, may hold the answers to both.
    const isClear = results.length === toolCalls.length || results.every(({ toolCallId }) => toolCallId);
    if (toolCalls.length < 2 || results.length > toolCalls.length || !isClear) return [turn, ...results];
    const later: Message = {
      role: "assistant",
      content: "",
      ...(name && { name }),
      ...(weight !== undefined && { weight }),
    };
    return toolCalls.flatMap((call, at) => [
      { ...(at === 0 ? turn : later), toolCalls: [call] },
      ...results.slice(at, at + 1),
    ]);
  });
}

/** One result may list an item for each call: the value itself, or a message with the tool's `name` and `content`. */
function splitListedResults(turn: Message, results: readonly Message[]): readonly Message[] | undefined {
  const calls = turn.toolCalls?.length ?? 0;
  const isShared =
    results.length === 1 && calls > 1 && !results[0].toolCallId && !results[0].name && !results[0].images;
  const items = isShared ? parseIfJson(results[0].content) : undefined;
  if (!isJsonArray(items) || items.length !== calls) return undefined;
  const split = items.map((item): Message => {
    const entries = isRecord(item) ? jsonEntries(item) : [];
    const { name, tool_call_id: id, content } = Object.fromEntries(entries);
    const isMessage =
      content !== undefined && entries.every(([key]) => ["role", "name", "tool_call_id", "content"].includes(key));
    return {
      role: "tool",
      content: dataAsText(isMessage ? content : item),
      ...(typeof name === "string" && turn.toolCalls?.some((call) => call.name === name) && { name }),
      ...(typeof id === "string" && turn.toolCalls?.some((call) => call.id === id) && { toolCallId: id }),
    };
  });
  return inCallOrder(turn, split);
}

/** Changes each of the assistant's turns together with the results that follow it. */
function mapToolUses(
  messages: readonly Message[],
  change: (turn: Message, results: Message[]) => Message[],
): Message[] {
  const changed: Message[] = [];
  for (let at = 0, end = 1; at < messages.length; at = end++) {
    const turn = messages[at];
    if (turn.role === "assistant") while (messages[end]?.role === "tool") end++;
    for (const message of end > at + 1 || turn.toolCalls ? change(turn, messages.slice(at + 1, end)) : [turn])
      changed.push(message);
  }
  return changed;
}

/**
 * Logs and some trainers give reasoning, text and each call a message of their own. They are one answer.
 *
 *     "Looking.", call A, call B   gives   one turn: "Looking." with calls A and B
 */
function joinSpreadAnswers(messages: readonly Message[], reading: Reading, joinsAll: boolean): Message[] {
  const answers: Message[][] = [];
  let hasCalls = false;
  messages.forEach((message, at) => {
    const answer = answers.at(-1);
    const isJoined = joinsAll && message.role === "assistant" && messages[at - 1]?.role === "assistant";
    if (answer && (isJoined || continues(answer[answer.length - 1], message, hasCalls, messages[at + 1]))) {
      if (hasCalls && message.content.trim()) reading.lose("moved", "text after a tool call was moved before it");
      if (hasCalls && message.reasoning) reading.lose("moved", "reasoning inside a turn was moved to its start");
      answer.push(message);
    } else {
      answers.push([message]);
      hasCalls = false;
    }
    hasCalls ||= message.toolCalls !== undefined;
  });
  return answers.map((answer) => (answer.length === 1 ? answer[0] : joinAnswer(answer, joinsAll ? "" : "\n\n")));
}

function continues(last: Message, next: Message, hasCalls: boolean, after: Message | undefined): boolean {
  if (last.role !== "assistant" || next.role !== "assistant" || (last.name && next.name && last.name !== next.name))
    return false;
  if (hasCalls) return next.toolCalls !== undefined || after?.role === "tool";
  if (last.content === "" && last.reasoning) return true;
  return next.toolCalls !== undefined && next.content === "" && !next.reasoning;
}

function joinAnswer(answer: readonly Message[], separator: string): Message {
  const masked = answer.filter(({ weight }) => weight === 0).length;
  if (masked > 0 && masked < answer.length) {
    throw unsupported("one answer is spread over several messages, and only some are masked. Give them all one weight");
  }
  return joinMessages(answer, separator);
}

/** Most templates print no ids, so a result's place is all that ties it to its call. */
function inCallOrder({ toolCalls: calls = [] }: Message, given: readonly Message[]): readonly Message[] {
  const results = splitJoinedResults(given, calls.length);
  const strayId = calls.length === 0 ? results.find(({ toolCallId }) => toolCallId)?.toolCallId : undefined;
  if (strayId) throw noSuchCall(strayId);
  if (calls.length === 0 || (calls.length === 1 && results.every(({ toolCallId }) => toolCallId === calls[0].id)))
    return results;

  const byId = placesBy(calls, ({ id }) => id);
  const byName = placesBy(calls, ({ name }) => name);
  const placed: (Message | undefined)[] = calls.map(() => undefined);
  function place(result: Message, places: number[] | undefined): boolean {
    while (places?.length && placed[places[places.length - 1]]) places.pop();
    const at = places?.pop();
    if (at !== undefined) placed[at] = result;
    return at !== undefined;
  }
  const withoutId = results.filter((result) => {
    if (result.toolCallId === undefined || byId.size === 0) return true;
    if (place(result, byId.get(result.toolCallId))) return false;
    throw noSuchCall(result.toolCallId);
  });
  const others = withoutId.filter((result) => !place(result, byName.get(result.name ?? ""))).reverse();
  const ordered = placed.map((result) => result ?? others.pop());
  const gap = ordered.indexOf(undefined);
  if (gap >= 0 && ordered.slice(gap).some(Boolean)) {
    throw invalidRow(
      phrase`the call of ${describe(calls[gap].name)} has no result, so a later call's would stand in its place. Add the result, or remove the call`,
    );
  }
  return [...ordered.filter((result) => result !== undefined), ...others.reverse()];
}

/** The places of the calls that have each key, last first. */
function placesBy(calls: readonly ToolCall[], keyOf: (call: ToolCall) => string | undefined): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (let at = calls.length - 1; at >= 0; at--) {
    const key = keyOf(calls[at]);
    if (key !== undefined && !places.get(key)?.push(at)) places.set(key, [at]);
  }
  return places;
}

function noSuchCall(id: string): Error {
  return invalidRow(
    phrase`a tool's result answers ${describe(id)}, which is no open call of the turn before it. Mend the id, or put the result after its call`,
  );
}

/** LLaMA-Factory holds the results of parallel calls in one turn. */
function splitJoinedResults(results: readonly Message[], calls: number): readonly Message[] {
  if (results.length !== 1 || calls < 2) return results;
  const texts = results[0].content.split(RESULT_SEPARATOR);
  return texts.length <= calls ? texts.map((content) => ({ ...results[0], content })) : results;
}

// ShareGPT, as LLaMA-Factory reads it.
import { type JsonValue, PYTHON_LAYOUT } from "@x/contracts";
import type { Conversation, Message } from "../../conversation.js";
import { stringifyJson } from "../../json/json.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { allMessages } from "../message-lists.js";
import { RESULT_SEPARATOR, type ShareGptMessage, stringifyCallTurn } from "../sharegpt-message.js";
import { withThinkBlock } from "../think-block.js";
import { groupingResults, warnOfLosses, withImageMarkers } from "./parts.js";
import { splitSides } from "./sides.js";

const SENDERS = { system: "system", user: "human", assistant: "gpt", tool: "observation" };

type Turn = ShareGptMessage & Readonly<Record<string, JsonValue | undefined>>;

function writeTurn(message: Message): Turn {
  const { role, content, toolCalls, name, weight } = message;
  if (toolCalls?.length) return { from: "function_call", value: stringifyCallTurn(message), name, weight };
  return { from: SENDERS[role], value: withThinkBlock(content, message), name, weight };
}

/** Results are in the order of their calls, which is what names them. */
function writeResults(results: readonly Message[]): Turn {
  if (results.length === 1) return writeTurn(results[0]);
  return { from: SENDERS.tool, value: results.map(({ content }) => content).join(RESULT_SEPARATOR) };
}

/** Results of a turn with no calls could not be told apart again, so they stay apart. */
function writeTurns(messages: readonly Message[]): Turn[] {
  let calls = 0;
  return groupingResults(
    messages,
    (message) => {
      calls = message.toolCalls?.length ?? 0;
      return [writeTurn(message)];
    },
    (results) => (results.length <= calls ? [writeResults(results)] : results.map(writeTurn)),
  ).flat();
}

function alternates(turns: readonly Turn[]): boolean {
  const spoken = turns.slice(turns[0]?.from === "system" ? 1 : 0);
  const isInPlace = ({ from }: Turn, at: number): boolean =>
    (at % 2 ? ["gpt", "function_call"] : ["human", "observation"]).includes(from);
  return spoken.length % 2 === 0 && spoken.every(isInPlace);
}

export function writeShareGpt(conversation: Conversation, warn: Warn): DatasetRow {
  if (allMessages(conversation).some(({ toolCalls, toolCallId }) => toolCallId ?? toolCalls?.some(({ id }) => id))) {
    warn("ShareGPT has no place for the ids of tool calls");
  }
  warnOfLosses("ShareGPT", conversation, ["detail"], warn);
  const { marked, images } = withImageMarkers(conversation);
  const { messages, sides } = splitSides(marked, writeTurns);
  if (!(sides ?? [[]]).every((side) => side.length <= 1 && alternates([...messages, ...side]))) {
    warn(
      "LLaMA-Factory discards a row unless questions and answers alternate, and an answer ends it; it was written all the same",
    );
  }
  const [chosen, rejected] = sides?.map((side) => (side.length === 1 ? side[0] : side)) ?? [];
  return {
    conversations: messages,
    ...(sides && { chosen, rejected }),
    ...(conversation.tools?.length && { tools: stringifyJson(conversation.tools, PYTHON_LAYOUT) }),
    ...images,
  };
}

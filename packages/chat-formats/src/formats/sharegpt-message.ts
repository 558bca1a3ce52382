import { PYTHON_LAYOUT } from "@x/contracts";
import type { Message, ToolCall } from "../conversation.js";
import { stringifyJson } from "../json/json.js";
import { withThinkBlock } from "./think-block.js";

/** A turn as ShareGPT has it. */
export interface ShareGptMessage {
  readonly from: string;
  readonly value: string;
}

/** The value of a `function_call` turn: one call, or a list of parallel calls. */
export function stringifyCalls(calls: readonly ToolCall[]): string {
  const values = calls.map((call) => ({ name: call.name, arguments: call.arguments }));
  // LLaMA-Factory looks for these tags before it parses the JSON, so an argument must not spell one.
  return stringifyJson(values.length === 1 ? values[0] : values, PYTHON_LAYOUT).replace(
    /<(?=\/?(?:tool_call|think)>)/g,
    "\\u003c",
  );
}

/** The value of a `function_call` turn that may also have reasoning and text. */
export function stringifyCallTurn(message: Message): string {
  const calls = stringifyCalls(message.toolCalls ?? []);
  return withThinkBlock(message.content ? `${message.content}\n<tool_call>\n${calls}\n</tool_call>` : calls, message);
}

/** What LLaMA-Factory puts between the results of parallel calls, since its turns must alternate. */
export const RESULT_SEPARATOR = "\n</tool_response>\n<tool_response>\n";

import { PYTHON_LAYOUT } from "@x/contracts";
import type { ToolCall } from "../conversation.js";
import { stringifyJson } from "../json/json.js";

/** A turn as ShareGPT has it. */
export interface ShareGptMessage {
  readonly from: string;
  readonly value: string;
}

/** The value of a `function_call` turn: one call, or a list of parallel calls. */
export function stringifyCalls(calls: readonly ToolCall[]): string {
  const values = calls.map((call) => ({ name: call.name, arguments: call.arguments }));
  return stringifyJson(values.length === 1 ? values[0] : values, PYTHON_LAYOUT);
}

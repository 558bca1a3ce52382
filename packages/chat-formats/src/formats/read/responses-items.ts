// The items of OpenAI's Responses that are not messages. `tool-traces.ts` joins those of one answer into one turn.
import { phrase } from "@x/contracts";
import type { Message } from "../../conversation.js";
import { describe, unsupported } from "../describe.js";
import { readList } from "./cells.js";
import { readPlainContent, readResult } from "./content-parts.js";
import { type Fields, isEmpty } from "./fields.js";
import type { Reading } from "./reading.js";
import { readToolCall } from "./tools.js";

/** Calls that OpenAI ran itself, whose results the row does not hold, and pointers to what it has stored. */
const HOSTED_ITEM = /^(?:(?!tool_call$|function_call$).+_call(?:_output)?|mcp_.+|item_reference|compaction)$/;

/** The messages of an item, or undefined for one that is an ordinary turn. */
export function readResponsesItem(item: Fields, what: string, reading: Reading): Message[] | undefined {
  const type = item.peek("type");
  if (type === "function_call" && item.find(["name"])) {
    return [{ role: "assistant", content: "", toolCalls: [readToolCall(item, what, reading)] }];
  }
  if (type === "function_call_output") {
    item.take("type");
    return [readResult(item, what, reading)];
  }
  if (type === "reasoning") {
    item.take("type");
    const key = isEmpty(item.peek("content")) ? "summary" : "content";
    const texts = readList(item.take(key), what).map((part) => readPlainContent(part, what, reading));
    if (key === "summary" && texts.length > 0)
      reading.note("summary", "a summary of reasoning was read as the reasoning");
    return texts.length > 0 ? [{ role: "assistant", content: "", reasoning: texts.join("\n\n") }] : [];
  }
  if (typeof type === "string" && HOSTED_ITEM.test(type)) {
    throw unsupported(
      phrase`${what} is of the type ${describe(type)}. Only messages, reasoning, function calls and their outputs can be read`,
    );
  }
  return undefined;
}

import type { JsonObject } from "@x/contracts";
import { PYTHON_LAYOUT } from "@x/contracts";
import type { Message, ToolCall } from "../conversation.js";
import { linkCalls } from "../formats/link-calls.js";
import { THINK_TAGS } from "../formats/think-block.js";
import { concat, join, type Text, traced } from "../jinja/values/text.js";
import { Dict, fromJson, type Value } from "../jinja/values/value.js";
import { stringifyJson } from "../json/json.js";
import type { Origin } from "./origin.js";

/** The shape in which a template wants its messages. */
export interface Dialect {
  /** Text as a string, or as a list of typed parts. */
  readonly content: "text" | "parts";
  /** A call's arguments as an object, or as a string of JSON. */
  readonly toolArguments: "object" | "string";
  /** The content of a turn that only calls tools. */
  readonly callContent: "" | null;
  /** Whether calls need ids, and whether those must be nine letters or digits, as Mistral's are. */
  readonly callIds: "unused" | "any" | "nine-characters";
  /** The key that the template reads reasoning from. Without one, reasoning goes in a `<think>` block. */
  readonly reasoningField?: string;
  /** Whether a `<think>` block in the last turn's content is printed. */
  readonly keepsThinkBlock: boolean;
}

const TOOL_ORIGIN: Origin = { message: -1, field: "tool" };
const EMPTY_THINK_BLOCK = /^\s*<think>\s*<\/think>\s*/;

export function adaptTools(tools: readonly JsonObject[] | undefined): Value {
  return tools?.length ? tools.map((tool) => fromJson({ type: "function", function: tool }, TOOL_ORIGIN)) : null;
}

/** Messages as the template's values, with every piece of data marked with its origin. */
export function adaptMessages(messages: readonly Message[], dialect: Dialect): Value[] {
  const keepsId = (id: string): boolean => dialect.callIds !== "nine-characters" || /^[a-zA-Z\d]{9}$/.test(id);
  return linkCalls(messages, { addsIds: dialect.callIds !== "unused", keepsId }).map((message, at) => {
    const detail = (text: string): Text => traced(text, { message: at, field: "detail" } satisfies Origin);
    const fields = new Map<string, Value>()
      .set("role", message.role)
      .set("content", adaptContent(message, at, dialect));
    if (message.reasoning && dialect.reasoningField) fields.set(dialect.reasoningField, reasoningOf(message, at));
    if (message.toolCalls?.length)
      fields.set(
        "tool_calls",
        message.toolCalls.map((call, index) => adaptCall(call, at, index, dialect)),
      );
    if (message.toolCallId !== undefined) fields.set("tool_call_id", detail(message.toolCallId));
    if (message.name !== undefined) fields.set("name", detail(message.name));
    return new Dict(fields);
  });
}

function reasoningOf({ reasoning = "" }: Message, message: number): Text {
  return traced(reasoning, { message, field: "reasoning" } satisfies Origin);
}

function adaptContent(message: Message, at: number, dialect: Dialect): Value {
  const { role, content, reasoning, reasoningTags: [opening, closing] = THINK_TAGS } = message;
  // The tags of a think block are the model's own markup, so they are not marked as data.
  const emptyBlock = role === "assistant" ? (EMPTY_THINK_BLOCK.exec(content)?.[0] ?? "") : "";
  let text = traced(content.slice(emptyBlock.length), { message: at, field: "content" } satisfies Origin);
  if (emptyBlock) text = concat(emptyBlock, text);
  const isInline = !dialect.reasoningField && (dialect.keepsThinkBlock || message.reasoningTags);
  if (reasoning && isInline) text = join([opening, reasoningOf(message, at), closing, text]);
  else if (content === "" && message.toolCalls?.length && dialect.callContent === null) return null;
  return dialect.content === "text" ? text : [dictOf({ type: "text", text })];
}

function adaptCall({ id, name, arguments: values }: ToolCall, message: number, call: number, dialect: Dialect): Value {
  const origin = (field: Origin["field"]): Origin => ({ message, field, call });
  const given = dialect.toolArguments === "object" ? values : stringifyJson(values, PYTHON_LAYOUT);
  return dictOf({
    ...(id !== undefined && { id: traced(id, origin("detail")) }),
    type: "function",
    function: dictOf({ name: traced(name, origin("callName")), arguments: fromJson(given, origin("arguments")) }),
  });
}

function dictOf(fields: Readonly<Record<string, Value>>): Dict {
  return new Dict(new Map(Object.entries(fields)));
}

// Templates disagree on the shape of a message. A dialect is one such shape, and this module puts a conversation into
// it: as the engine's values, with every piece of data marked with its origin.
import { type JsonObject, PYTHON_LAYOUT } from "@x/contracts";
import type { Message, MessageImage, ToolCall } from "../conversation.js";
import { linkCalls } from "../formats/link-calls.js";
import { THINK_TAGS } from "../formats/think-block.js";
import { concat, cut, join, plain, type Text, traced } from "../jinja/values/text.js";
import { Dict, fromJson, isList, type Value } from "../jinja/values/value.js";
import { stringifyJson } from "../json/json.js";
import { adaptTool } from "./known-tools.js";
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
  /** The key that the template reads reasoning from. Without one, reasoning goes in a part or a `<think>` block. */
  readonly reasoningField?: string;
  /** The type, and the key, of the part of the content that the template reads reasoning from. */
  readonly reasoningPart?: string;
}

export type AnswerKind = "answer" | "call" | "answerAfterResult";

/** What becomes of a `<think>` block in the content. It clashes if it hides a call, or follows the template's own. */
export type ThinkBlockFate = "kept" | "stripped" | "clashes";

export interface ProbedDialect extends Dialect {
  readonly thinkBlock: Readonly<Record<AnswerKind, ThinkBlockFate>>;
  /** The tags of a block, where the template's prompt opens one that is not `<think>`. */
  readonly blockTags?: readonly [opening: string, closing: string];
  /** Set where a call has one place for both its reasoning and its text, and the template refuses to be given both. */
  readonly joinsCallText?: boolean;
}

const EMPTY_THINK_BLOCK = /^\s*<think>\s*<\/think>\s*/;

const PINNED_TOOLS = new WeakMap<readonly JsonObject[], Value>();

export function adaptTools(tools: readonly JsonObject[] | undefined): Value {
  if (!tools?.length) return null;
  return PINNED_TOOLS.get(tools) ?? tools.map((tool) => adaptTool(tool).value);
}

/** A copy of the list that is looked at only once, for a caller that renders it many times. */
export function pinTools(tools: readonly JsonObject[]): readonly JsonObject[] {
  const pinned = [...tools];
  PINNED_TOOLS.set(pinned, adaptTools(tools));
  return pinned;
}

/** A server hands earlier reasoning over as a field, so a prompt has none as a part. */
export function adaptMessages(messages: readonly Message[], dialect: ProbedDialect, isPrompt = false): Value[] {
  const keepsId = (id: string): boolean => dialect.callIds !== "nine-characters" || /^[a-zA-Z\d]{9}$/.test(id);
  return linkCalls(messages, { addsIds: dialect.callIds !== "unused", keepsId }).map((message, at) => {
    const { role, reasoning, toolCalls, toolCallId, name } = message;
    const content = adaptContent(messages, at, dialect);
    const fields = new Map<string, Value>().set("role", role).set("content", content);
    const { reasoningField, reasoningPart } = dialect;
    if (reasoning && reasoningField) {
      const thought = mark(reasoning, at, "reasoning");
      const joins = dialect.joinsCallText && message.content && toolCalls?.length;
      if (joins) fields.set("content", dialect.callContent);
      fields.set(reasoningField, joins ? join([thought, "\n\n", mark(message.content, at, "content")]) : thought);
    } else if (reasoning && reasoningPart && !isPrompt) {
      const part = dictOf({ type: reasoningPart, [reasoningPart]: mark(reasoning, at, "reasoning") });
      fields.set("content", [part, ...(isList(content) ? content : [dictOf({ type: "text", text: content ?? "" })])]);
    }
    if (toolCalls?.length) {
      const calls = toolCalls.map((call, index) => adaptCall(call, at, index, dialect));
      fields.set("tool_calls", calls);
    }
    if (toolCallId !== undefined) fields.set("tool_call_id", mark(toolCallId, at, "detail"));
    if (name !== undefined) fields.set("name", mark(name, at, "detail"));
    return new Dict(fields, true);
  });
}

function mark(text: string, message: number, field: Origin["field"], call?: number): Text {
  return traced(text, { message, field, call } satisfies Origin);
}

export function answerKind(messages: readonly Message[], at: number): AnswerKind {
  if (messages[at].toolCalls?.length) return "call";
  return at > 0 && messages[at - 1].role === "tool" ? "answerAfterResult" : "answer";
}

/** The tags of a think block are the model's own markup, so they are not marked as data. */
export function emptyThinkBlock({ role, content }: Message): string {
  return role === "assistant" ? (EMPTY_THINK_BLOCK.exec(content)?.[0] ?? "") : "";
}

function adaptContent(messages: readonly Message[], at: number, dialect: ProbedDialect): Value {
  const { content, images, reasoning, reasoningTags, toolCalls } = messages[at];
  const emptyBlock = emptyThinkBlock(messages[at]);
  let text = mark(content.slice(emptyBlock.length), at, "content");
  if (emptyBlock) text = concat(emptyBlock, text);

  const isBlock = reasoning && !dialect.reasoningField && !dialect.reasoningPart;
  const fate = isBlock ? dialect.thinkBlock[answerKind(messages, at)] : undefined;
  // A block that the dataset itself had is left for the template to strip, which gives Python's bytes. One of our making
  // goes only to a template that keeps it in a plain answer, since one that strips it there means to forget reasoning.
  const isGiven = reasoningTags ? fate !== "clashes" : fate === "kept" && dialect.thinkBlock.answer === "kept";
  if (reasoning && fate && isGiven) {
    const [opening, closing] = dialect.blockTags ?? reasoningTags ?? THINK_TAGS;
    text = join([opening, mark(reasoning, at, "reasoning"), closing, text]);
  } else if (content === "" && toolCalls?.length && dialect.callContent === null && !images?.length) return null;

  if (images?.length) return partsAround(images, text, plain(text).length - content.length);
  return dialect.content === "text" ? text : [dictOf({ type: "text", text })];
}

/** Pictures reach a template as parts, as processors hand them over. `shift` is where the content starts in `text`. */
function partsAround(images: readonly MessageImage[], text: Text, shift: number): Value[] {
  const edges = [0, ...images.map(({ at }) => at + shift), plain(text).length];
  return edges.slice(1).flatMap((end, index) => {
    const parts = edges[index] < end ? [dictOf({ type: "text", text: cut(text, edges[index], end) })] : [];
    return index < images.length ? [...parts, dictOf({ type: "image" })] : parts;
  });
}

function adaptCall({ id, name, arguments: values }: ToolCall, message: number, call: number, dialect: Dialect): Value {
  const given = dialect.toolArguments === "object" ? values : stringifyJson(values, PYTHON_LAYOUT);
  const origin: Origin = { message, field: "arguments", call };
  const called = dictOf({ name: mark(name, message, "callName", call), arguments: fromJson(given, origin) });
  if (id === undefined) return dictOf({ type: "function", function: called });
  return dictOf({ id: mark(id, message, "detail", call), type: "function", function: called });
}

function dictOf(values: Readonly<Record<string, Value>>): Dict {
  const fields = new Map<string, Value>();
  for (const name of Object.keys(values)) fields.set(name, values[name]);
  return new Dict(fields, true);
}

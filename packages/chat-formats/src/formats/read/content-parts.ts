// A turn's content as a list of parts. Vendors differ in their words more than in their ideas, so one table reads all.
//
// OpenAI, Anthropic, LangChain and the AI SDK give a part a `type`. Gemini and Bedrock name it by its one key.
import { isJsonArray, type JsonValue, phrase } from "@x/contracts";
import type { Message, Role, ToolCall } from "../../conversation.js";
import { copyWith } from "../copy-with.js";
import { describe, describeNames, invalidRow, unfitRow, unsupported } from "../describe.js";
import { markFailure } from "./adjust-turns.js";
import { dataAsText, readBoolean, readList, readOptionalText, readText } from "./cells.js";
import { type Fields, isBlank, isEmpty, isRecord, peekField, plainName } from "./fields.js";
import { pictureSlot, unsupportedMedia } from "./picture-slots.js";
import { fieldsOf, type Reading } from "./reading.js";
import { CALL_ID_KEYS, readToolCall, readToolCalls } from "./tools.js";

/** What a speaker says in one go, and the results of tools that the same turn holds. */
export interface Step {
  /** Undefined when there is no text part. Pictures are slots in it. */
  text?: string;
  reasoning?: string;
  readonly calls: ToolCall[];
  readonly results: Message[];
}

/** Collects a turn's parts. An assistant's turn that goes on after a tool's result has several steps. */
class Content {
  readonly steps: Step[] = [{ calls: [], results: [] }];
  readonly role: Role;
  readonly what: string;
  readonly reading: Reading;

  constructor(role: Role, what: string, reading: Reading) {
    this.role = role;
    this.what = what;
    this.reading = reading;
  }

  get step(): Step {
    return this.steps[this.steps.length - 1];
  }

  /** The step that new words belong to. */
  nextStep(): Step {
    if (this.role === "assistant" && this.step.results.length > 0) this.steps.push({ calls: [], results: [] });
    return this.step;
  }

  addText(text: string): void {
    const step = text ? this.nextStep() : this.step;
    if (step.calls.length > 0 && text.trim()) this.reading.lose("moved", "text after a tool call was moved before it");
    step.text = (step.text ?? "") + text;
  }

  addReasoning(text: string): void {
    const step = this.nextStep();
    const isLate = step.text?.trim() || step.calls.length > 0;
    if (isLate) this.reading.lose("moved", "reasoning inside a turn was moved to its start");
    step.reasoning = (step.reasoning ?? "") + text;
  }

  addResult(result: Message): void {
    if (this.role !== "assistant" && this.step.text?.trim()) {
      this.reading.lose("moved", "text before a tool's result was moved after it");
    }
    this.step.results.push(result);
  }
}

type PartReader = (part: Fields, content: Content) => void;

const TEXT_KEYS = ["text", "value", "content", "refusal"];
const REASONING_KEYS = ["thinking", "reasoning", ...TEXT_KEYS];

const addText: PartReader = (part, content) => {
  const text = partText(part, TEXT_KEYS, content.what);
  // Gemini marks reasoning with a flag on a text.
  if (readBoolean(part.peek("thought")) !== undefined && readBoolean(part.take("thought"))) content.addReasoning(text);
  else content.addText(text);
};

const addReasoning: PartReader = (part, content) => {
  const { what, reading } = content;
  const key = REASONING_KEYS.find((name) => !isEmpty(part.peek(name)));
  // LangChain holds OpenAI's reasoning as it came: a summary, or only an id.
  if (key === undefined && REASONING_KEYS.every((name) => typeof part.peek(name) !== "string")) {
    const texts = readList(part.take("summary"), what).map((item) => readPlainContent(item, what, reading));
    if (texts.length === 0) return;
    reading.note("summary", "a summary of reasoning was read as the reasoning");
    content.addReasoning(texts.join("\n\n"));
    return;
  }
  // Mistral's reasoning is itself a list of texts.
  const isNested = key && isJsonArray(part.peek(key)) && content.role === "assistant";
  content.addReasoning(
    isNested ? readPlainContent(part.take(key), what, reading) : partText(part, REASONING_KEYS, what),
  );
};

/** Bedrock's block of reasoning, in its own shape or in LangChain's. */
const addReasoningBlock: PartReader = inside("reasoning_content", (block, content) => {
  block.take("type");
  if (block.find(["reasoning_text"])) inside("reasoning_text", addReasoning)(block, content);
  else (typeof block.peek("text") === "string" ? addReasoning : addRedacted)(block, content);
});

/** What Bedrock's guardrail is to check. The model reads it like any other text or picture. */
const addGuarded: PartReader = (part, content) => {
  if (part.find(["image"])) addPicture(part, content);
  else (isRecord(part.peek("text")) ? inside("text", addText) : addText)(part, content);
};

/** The AI SDK records that a call was allowed or denied. The model sees only the result. */
const skipApproval: PartReader = (part) => {
  for (const key of ["approval_id", "tool_call_id", "approved", "reason"]) part.take(key);
};

const addRedacted: PartReader = (part, { reading }) => {
  part.takeFirst(["data", "redacted_content"]);
  reading.lose("redacted", "redacted reasoning was left out", "redacted_thinking");
};

const addPicture: PartReader = (part, content) => {
  // LLaMA-Factory has every part's content under `value`.
  const held = part.find(["value"]) && content.reading.open({ image: part.take("value") }, content.what, "a picture");
  content.addText(pictureSlot(held || part, content.what, content.reading));
};

/** A file is a picture if it says so. */
const addFile: PartReader = (part, content) => {
  const type = part.peek(part.find(["media_type", "mime_type"]) ?? "");
  const address = part.peek(part.find(["file_uri", "url", "file_data"]) ?? "");
  const isPicture = type ? /^image/.test(String(type)) : /^data:image|\.(?:png|jpe?g|webp|gif)$/i.test(String(address));
  if (!isPicture) throw unsupportedMedia(content.what, String(type ?? "file"));
  addPicture(part, content);
};

const addCalls: PartReader = (part, content) => {
  const what = `a tool call of ${content.what}`;
  const held = part.takeFirst(["value"]);
  const calls = held ? readToolCalls(held, what, content.reading) : [readToolCall(part, what, content.reading)];
  for (const call of calls) content.nextStep().calls.push(call);
};

const addResult: PartReader = (part, content) => content.addResult(readResult(part, content.what, content.reading));

/** A tool part of the AI SDK's UI messages holds a call together with its result. */
function addInvocation(part: Fields, content: Content, toolName?: string): void {
  const { what, reading } = content;
  const state = part.take("state");
  if (state === "input-streaming" || state === "partial-call") throw unfitRow(phrase`${what} ends inside a tool call`);
  const name = toolName ?? readText(part.take("tool_name"), `the name of a tool call of ${what}`);
  const id = readOptionalText(part.take("tool_call_id"), `the id of a tool call of ${what}`);
  const input = part.takeFirst(["input", "args"]);
  // Arguments that did not fit the tool's schema are kept as the model wrote them.
  const raw = input === undefined ? part.takeFirst(["raw_input"]) : undefined;
  const written = raw === undefined ? undefined : fieldsOf({ name, arguments: raw }, what);
  const values = written ? readToolCall(written, `a tool call of ${what}`, reading).arguments : input;
  content.step.calls.push({ ...(id && { id }), name, arguments: values ?? {} });
  const approval = part.take("approval");
  if (state === "output-denied" || (state === "output-available" && (part.peek("output") ?? null) === null)) {
    const text = state === "output-denied" ? denial(approval) : "null";
    const given: Message = { role: "tool", content: text, ...(id && { toolCallId: id }) };
    const isFailure = state === "output-denied" && reading.settings.masksFailedCalls;
    content.addResult(isFailure ? markFailure(given, state, reading) : given);
    return;
  }
  const key = ["output", "result", "error_text"].find((known) => (part.peek(known) ?? null) !== null);
  if (!key) return;
  const result: Message = { role: "tool", content: dataAsText(part.take(key) ?? ""), ...(id && { toolCallId: id }) };
  content.addResult(key === "error_text" ? markFailure(result, key, reading) : result);
}

/** What the AI SDK tells the model of a call that its user did not allow. */
function denial(approval: JsonValue | undefined): string {
  return dataAsText(peekField(approval, "reason") ?? "Tool execution denied.");
}

/** Reads the object that a part holds under a key. */
function inside(key: string, read: PartReader): PartReader {
  return (part, content): void =>
    read(content.reading.open(part.take(key), `"${key}" in ${content.what}`, "a content part"), content);
}

const BY_TYPE: ReadonlyMap<string, PartReader> = new Map(
  (
    [
      [["text", "input_text", "output_text", "summary_text", "reasoning_text", "refusal"], addText],
      [["thinking", "reasoning"], addReasoning],
      [["reasoning_content"], addReasoningBlock],
      [["guard_content"], addGuarded],
      [["tool_approval_request", "tool_approval_response"], skipApproval],
      [["redacted_thinking", "redacted_reasoning"], addRedacted],
      [["image", "image_url", "input_image", "image_data"], addPicture],
      [["file", "input_file", "media", "file_data"], addFile],
      [["tool_call", "tool_use", "function_call"], addCalls],
      [["tool_result"], addResult],
      [["dynamic_tool"], addInvocation],
      [["tool_invocation"], inside("tool_invocation", addInvocation)],
      [["step_start"], (_, content): void => void content.nextStep()],
    ] satisfies [string[], PartReader][]
  ).flatMap(([types, read]) => types.map((type): [string, PartReader] => [type, read])),
);

const BY_KEY: Readonly<Record<string, PartReader>> = {
  function_call: inside("function_call", addCalls),
  function_response: inside("function_response", addResult),
  inline_data: inside("inline_data", addFile),
  file_data: inside("file_data", addFile),
  tool_use: inside("tool_use", addCalls),
  tool_result: inside("tool_result", addResult),
  reasoning_content: addReasoningBlock,
  guard_content: inside("guard_content", addGuarded),
  json: (part, content) => content.addText(dataAsText(part.take("json") ?? null)),
  image: addPicture,
  image_url: addPicture,
  text: addText,
};
const PART_KEYS = Object.keys(BY_KEY);

/** Parts that say nothing to the model. Their keys are named like any that are not read. */
const SILENT_KEYS = ["cache_point", "thought_signature"];
const SILENT_TYPE = /^(?:source(?:_url|_document)?|data_.+)$/;
const MEDIA = /^(?:input_|output_)?(?:audio|video|document)(?:_url)?$/;

/** Reads a turn's content: plain text, or parts. */
export function readContent(value: JsonValue, role: Role, what: string, reading: Reading): Step[] {
  if (typeof value === "string") return [{ text: value, calls: [], results: [] }];
  const content = new Content(role, what, reading);
  if (role === "tool" && isData(value)) content.addText(dataAsText(value));
  else if (isJsonArray(value)) for (const part of value) addPart(part, content);
  else if (isRecord(value)) addPart(value, content);
  else content.addText(readText(value, `the content of ${what}`));
  return content.steps;
}

/** Reads content that may have parts, but only of text and pictures. */
export function readPlainContent(value: JsonValue | undefined, what: string, reading: Reading): string {
  const [{ text = "", reasoning, calls, results }] = readContent(value ?? "", "system", what, reading);
  if (!reasoning && calls.length + results.length === 0) return text;
  throw invalidRow(phrase`${what} has reasoning, a tool call or a result where only text can stand`);
}

/** Whether a tool's content is a value that the tool returned, and not a list of parts. */
function isData(value: JsonValue): boolean {
  function isPart(item: JsonValue): boolean {
    const type = peekField(item, "type");
    if (typeof type === "string") return BY_TYPE.has(plainName(type)) || MEDIA.test(type);
    return !isBlank(peekField(item, "function_response") ?? peekField(item, "tool_result"));
  }
  return !isJsonArray(value) || value.length === 0 || !value.every(isPart);
}

function addPart(value: JsonValue, content: Content): void {
  const { what, reading } = content;
  const part = reading.open(typeof value === "string" ? { text: value } : value, `a part of ${what}`, "a content part");
  const given = readOptionalText(part.take("type"), `the type of a part of ${what}`);
  const type = given === undefined ? undefined : plainName(given);
  const key = type === undefined ? (part.find(PART_KEYS) ?? (part.peek("text") === "" && "text")) : undefined;
  const read = key ? BY_KEY[key] : BY_TYPE.get(type ?? "");
  if (read) read(part, content);
  else if (given?.startsWith("tool-") && part.find(["state"]))
    addInvocation(part, content, given.slice("tool-".length));
  else if (!(type === undefined ? part.find(SILENT_KEYS) : SILENT_TYPE.test(type)))
    throw unknownPart(part, given, what);
  if (part.isAllTaken) return;
  if (part.peek("state") === "done") part.take("state");
  if (part.peek("state") === "streaming") throw unfitRow(phrase`${what} was saved while it was still being written`);
}

function unknownPart(part: Fields, type: string | undefined, what: string): Error {
  const keys = part.rest().flatMap(([key, value]) => (isEmpty(value) ? [] : [key]));
  if (type === undefined && keys.length === 0) return invalidRow(phrase`${what} has a part with nothing in it`);
  const medium = (type === undefined ? keys : [type]).find((name) => MEDIA.test(plainName(name)));
  if (medium) return unsupportedMedia(what, medium);
  const kind = type === undefined ? `with the keys ${describeNames(keys)}` : `of the type ${describe(type)}`;
  return unsupported(
    phrase`${what} has a part ${kind}. Only text, pictures, reasoning, tool calls and their results can be read`,
  );
}

function partText(part: Fields, keys: readonly string[], what: string): string {
  const key = part.find(keys) ?? keys.find((name) => part.peek(name) === "") ?? keys[0];
  return readText(part.take(key), `the text of a part of ${what}`);
}

const RESULT_KEYS = ["content", "value", "output", "result", "response"];

/** Reads a tool's result from a part, or from an item of OpenAI's Responses. */
export function readResult(part: Fields, what: string, reading: Reading): Message {
  const toolCallId = readOptionalText(part.takeFirst(CALL_ID_KEYS), `a result's id in ${what}`);
  const name = readOptionalText(part.takeFirst(["name", "tool_name"]), `a result's name in ${what}`);
  const blank: Message = {
    role: "tool",
    content: "",
    ...(toolCallId !== undefined && { toolCallId }),
    ...(name && { name }),
  };
  let result = readOutcome(blank, part, reading);
  const key = part.find(RESULT_KEYS);
  if (
    !key &&
    RESULT_KEYS.every((known) => part.peek(known) === undefined) &&
    part.rest().some(([, value]) => !isEmpty(value))
  ) {
    throw invalidRow(phrase`a tool's result in ${what} has no content. Its keys are ${describeNames(part.keys)}`);
  }
  const type = key === "output" ? peekField(part.peek(key), "type") : undefined;
  if (type === "error-text" || type === "error-json") result = markFailure(result, type, reading);
  let content = key ? resultText(key, part.take(key) ?? "", what, reading) : "";
  if (part.find(["parts"])) content += readPlainContent(part.take("parts"), what, reading);
  return copyWith(result, { content });
}

/** Templates have no place for a result's success or failure. Only a failure is news. */
export function readOutcome(message: Message, result: Fields, reading: Reading): Message {
  const hasFailed = readBoolean(result.peek("is_error"));
  if (hasFailed !== undefined) result.take("is_error");
  const status = result.peek("status");
  if (status === "success" || status === "completed" || status === "error") result.take("status");
  return hasFailed || status === "error" ? markFailure(message, hasFailed ? "is_error" : "status", reading) : message;
}

function resultText(key: string, value: JsonValue, what: string, reading: Reading): string {
  // Gemini: `output` is the result, and without it the whole response is.
  if (key === "response") {
    const response = isRecord(value) ? reading.open(value, what, "a tool's result") : undefined;
    if (response?.keys.length === 1 && response.peek("output") !== undefined)
      return dataAsText(response.take("output") ?? null);
    response?.takeAll();
    return dataAsText(value);
  }
  if (key === "output" && peekField(value, "type") === "execution-denied") return denial(value);
  // The AI SDK: { type: "text" | "json" | "error-text" | "error-json" | "content", value }.
  const type = key === "output" && peekField(value, "value") !== undefined ? peekField(value, "type") : undefined;
  if (typeof type === "string" && /^(?:(?:error-)?(?:text|json)|content)$/.test(type)) {
    const output = reading.open(value, what, "a tool's result");
    output.take("type");
    const held = output.take("value") ?? null;
    return type === "content" ? readPlainContent(held, what, reading) : dataAsText(held);
  }
  const isBlock = (item: JsonValue): boolean =>
    ["text", "json", "image", "document", "video"].some((name) => !isBlank(peekField(item, name)));
  const hasBlocks = key === "content" && isJsonArray(value) && value.every(isBlock);
  return hasBlocks || !isData(value) ? readPlainContent(readList(value, what), what, reading) : dataAsText(value);
}

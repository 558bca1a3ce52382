// The turns that every format is read into. They have OpenAI's shape, so a row needs no further conversion.
import { isJsonArray, isJsonObject, type JsonValue, stringifyExactJson } from "@x/contracts";
import { embedded, listAt, textAt, type Value, valueAt } from "./values.js";

/** A piece of a turn that has pictures. */
export type LogPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

/** One call of a tool. */
export type LogCall = { id?: string; type: "function"; function: { name: string; arguments: JsonValue } };

/** One turn of a row. */
export type LogTurn = {
  role: "system" | "user" | "assistant" | "tool";
  /** Plain text, unless the turn has pictures. */
  content: string | LogPart[];
  reasoning_content?: string;
  tool_calls?: LogCall[];
  tool_call_id?: string;
  /** The log says that the call which gave this result failed. */
  is_error?: true;
  /** On an answer that is only history in this row. */
  weight?: 0;
};

export type Content = LogTurn["content"];

/** A turn as a format reads it. */
export type Turn = Omit<LogTurn, "role" | "weight"> & {
  role: LogTurn["role"] | "developer";
  /** The type of a part that a row cannot hold, such as a PDF or a search that the vendor's server ran. */
  unreadPart?: string;
  /** A call's arguments were no JSON object. */
  hasBrokenCall?: true;
};

/** A turn from plain text, or from a list of parts in any vendor's spelling. */
export function readTurn(role: Turn["role"], content: Value): Turn {
  const turn: Turn = { role, content: "" };
  addContent(turn, content, "\n");
  return turn;
}

export function readResult(id: string | undefined, content: Value, hasFailed: boolean): Turn {
  const isData = isJsonArray(content) && !content.every((part) => textAt(part, "type"));
  const turn = readTurn("tool", isData ? stringifyExactJson(content) : content);
  if (id) turn.tool_call_id = id;
  if (hasFailed) turn.is_error = true;
  return turn;
}

export function addContent(turn: Turn, content: Value, separator: string): void {
  if (isJsonArray(content)) for (const part of content) addPart(turn, part, separator);
  else if (content !== undefined && content !== null) {
    turn.content = joinContent(
      turn.content,
      typeof content === "string" ? content : stringifyExactJson(content),
      separator,
    );
  }
}

function addPart(turn: Turn, part: JsonValue, separator: string): void {
  const type = textAt(part, "type") ?? "text";
  switch (type) {
    case "text":
    case "input_text":
    case "output_text":
      addContent(turn, textAt(part) ?? textAt(part, "text") ?? textAt(part, "content"), separator);
      break;
    case "thinking":
    case "reasoning":
      if (valueAt(part, "redacted") !== true) addReasoning(turn, textAt(part, "thinking") ?? textAt(part, "content"));
      break;
    case "tool_use":
    case "toolCall":
    case "tool_call":
      addCall(turn, textAt(part, "id"), textAt(part, "name"), valueAt(part, "input") ?? valueAt(part, "arguments"));
      break;
    case "tool_reference":
      addContent(turn, textAt(part, "tool_name"), separator);
      break;
    case "redacted_thinking":
      break;
    default: {
      const url = pictureAddress(part, type);
      if (url) turn.content = joinContent(turn.content, [{ type: "image_url", image_url: { url } }], "");
      else turn.unreadPart = type;
    }
  }
}

function pictureAddress(part: JsonValue, type: string): string | undefined {
  if (!type.includes("image") && valueAt(part, "modality") !== "image") return undefined;
  const source = valueAt(part, "source") ?? valueAt(part, "image_url") ?? part;
  const data = textAt(source, "data") ?? textAt(source, "content");
  const mediaType = textAt(source, "media_type") ?? textAt(source, "mimeType") ?? textAt(source, "mime_type");
  if (data) return `data:${mediaType ?? "image/png"};base64,${data}`;
  return textAt(source) ?? textAt(source, "url") ?? textAt(source, "uri") ?? textAt(source, "path");
}

export function joinContent(first: Content, second: Content, separator: string): Content {
  if (first === "" || second === "") return first || second;
  if (typeof first === "string" && typeof second === "string") return first + separator + second;
  const partsOf = (content: Content): LogPart[] =>
    typeof content === "string" ? [{ type: "text", text: content }] : content;
  const isBetweenTexts = partsOf(first).at(-1)?.type === "text" && partsOf(second)[0].type === "text";
  return partsOf(first).concat(isBetweenTexts ? partsOf(separator) : [], partsOf(second));
}

export function textOf({ content }: Pick<Turn, "content">): string {
  return typeof content === "string" ? content : content.map((part) => ("text" in part ? part.text : "")).join("");
}

export function removePictures(turn: Turn): void {
  if (typeof turn.content === "string") return;
  turn.content = textOf(turn);
  turn.unreadPart = "picture";
}

export function addReasoning(turn: Turn, text: string | undefined): void {
  if (text?.trim()) turn.reasoning_content = turn.reasoning_content ? `${turn.reasoning_content}\n\n${text}` : text;
}

export function addCall(turn: Turn, id: string | undefined, name: string | undefined, given: Value): void {
  const values = given === "" ? {} : embedded(given ?? {});
  if (!name || !isJsonObject(values)) turn.hasBrokenCall = true;
  const called = { name: name || "unknown", arguments: isJsonObject(values) ? values : { input: given ?? "" } };
  turn.tool_calls ??= [];
  turn.tool_calls.push({ ...(id && { id }), type: "function", function: called });
}

const ROLES: ReadonlyMap<Value, Turn["role"]> = new Map([
  ["system", "system"],
  ["developer", "developer"],
  ["assistant", "assistant"],
  ["model", "assistant"],
  ["ai", "assistant"],
]);

export function roleOf(message: Value): Turn["role"] {
  return ROLES.get(valueAt(message, "role")) ?? "user";
}

/** A message of OpenAI's chat API, as LiteLLM and the agents built on it keep one. */
export function readChatMessage(message: Value, hasFailed: boolean = false): Turn {
  const content = valueAt(message, "content");
  if (valueAt(message, "role") === "tool") {
    const id = textAt(message, "tool_call_id") ?? textAt(listAt(message, "tool_call_ids")[0]);
    return readResult(id, content, hasFailed);
  }
  const turn = readTurn(roleOf(message), content);
  addReasoning(turn, textAt(message, "reasoning_content") ?? textAt(message, "reasoning"));
  if (!turn.reasoning_content) addContent(turn, listAt(message, "thinking_blocks"), "");
  for (const call of listAt(message, "tool_calls")) {
    const called = valueAt(call, "function") ?? call;
    addCall(turn, textAt(call, "id"), textAt(called, "name"), valueAt(called, "arguments"));
  }
  return turn;
}

const NATURAL_END = /^(?:stop|end_?turn|stop_?sequence|tool_?(?:use|calls?)|function_call|completed?|eos|)$/i;

/** Only the reasons that are known to be natural count. Many logs give none. */
export function endedNaturally(reason: string | undefined): boolean {
  return NATURAL_END.test(reason ?? "");
}

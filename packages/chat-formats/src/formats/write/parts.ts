// What the writers of vendors' formats share.
import type { JsonObject, JsonValue } from "@x/contracts";
import { jsonEntries, jsonField, jsonObject, phrase } from "@x/contracts";
import type { Conversation, Message, MessageImage, ToolCall } from "../../conversation.js";
import { IMAGE_MARKER, sourceAsText } from "../../pictures/picture-data.js";
import type { DatasetRow, Warn } from "../dataset-format.js";
import { describe, unsupported } from "../describe.js";
import { allMessages, mapMessageLists } from "../message-lists.js";
import { isRecord } from "../read/fields.js";

/** A turn's texts and pictures in their order. No text is empty. */
export function contentParts<Part>(
  { content, images = [] }: Message,
  writeText: (text: string) => Part,
  writeImage: (image: MessageImage) => Part,
): Part[] {
  const parts: Part[] = [];
  let done = 0;
  for (const image of images) {
    if (image.at > done) parts.push(writeText(content.slice(done, image.at)));
    parts.push(writeImage(image));
    done = image.at;
  }
  return done < content.length ? [...parts, writeText(content.slice(done))] : parts;
}

/** For formats that mark a picture's place in the text, and list the pictures in a column. */
export function withImageMarkers(conversation: Conversation): { marked: Conversation; images: DatasetRow } {
  const images = imagesColumn(conversation);
  if (!images.images) return { marked: conversation, images };
  if (allMessages(conversation).some(({ content }) => content.includes(IMAGE_MARKER))) {
    throw unsupported(
      phrase`the text has ${IMAGE_MARKER}, which this format would take for a picture. Convert to openai instead`,
    );
  }
  const mark = (message: Message): Message => ({
    ...message,
    content: contentParts(message, String, () => IMAGE_MARKER).join(""),
  });
  return { marked: mapMessageLists(conversation, (messages) => messages.map(mark)), images };
}

export function imagesColumn(conversation: Conversation): DatasetRow {
  const images = allMessages(conversation).flatMap((message) => message.images ?? []);
  return images.length > 0 ? { images: images.map(sourceAsText) } : {};
}

/** Names the details of turns that a format has no place for, and refuses to lose a mask. */
export function warnOfLosses(
  format: string,
  conversation: Conversation,
  details: readonly ("name" | "weight" | "detail")[],
  warn: Warn,
): void {
  for (const { role, name, weight, images = [] } of allMessages(conversation)) {
    if (details.includes("name") && name !== undefined && role !== "tool")
      warn(`${format} has no place for a speaker's name`);
    // The trainers of pairs and KTO rows train no answer of the prompt anyway.
    if (details.includes("weight") && weight === 0 && !conversation.preference && conversation.label === undefined)
      throw unsupported(
        `${format} has no place for weights, so a masked turn would be trained. Convert to openai or sharegpt`,
      );
    if (details.includes("detail") && images.some(({ detail }) => detail))
      warn(`${format} has no place for a picture's "detail"`);
  }
}

/** A picture's address, for a vendor that opens only those that match `opens`. */
export function addressOf(image: MessageImage, format: string, opens: RegExp, warn: Warn): string {
  const address = sourceAsText(image);
  if (!opens.test(address))
    warn(
      `${format} cannot open a picture by such a path or URL; it was written all the same. Give it as bytes or as a URL`,
    );
  return address;
}

/** A definition with only the keys that a vendor's schema allows, under its names for them. */
export function writeDefinition(
  tool: JsonObject,
  format: string,
  keys: Readonly<Record<string, string>>,
  warn: Warn,
): JsonObject {
  return jsonObject(
    jsonEntries(tool).flatMap(([key, value]): [string, JsonValue][] => {
      if (Object.hasOwn(keys, key)) return [[keys[key], value]];
      if (value !== null) warn(`${format} has no place for a tool's ${describe(key)}`);
      return [];
    }),
  );
}

/** Anthropic and Bedrock want every tool to have the schema of an object. */
export function withObjectSchema(tool: JsonObject): JsonObject {
  const given = jsonField(tool, "parameters");
  if (isRecord(given) && jsonField(given, "type") !== undefined) return tool;
  const entries = isRecord(given) ? jsonEntries(given) : [];
  const schema = jsonObject([["type", "object"], ...(entries.length > 0 ? entries : [["properties", {}] as const])]);
  return jsonObject([...jsonEntries(tool), ["parameters", schema]]);
}

export function argumentsAsObject({ name, arguments: values }: ToolCall, format: string): JsonValue {
  if (isRecord(values)) return values;
  throw unsupported(
    phrase`${format} wants arguments to be an object, and those of ${describe(name)} are ${describe(values)}. Convert to openai instead`,
  );
}

/** Takes the system prompt out of the turns, for formats that hold it apart. */
export function splitSystem(conversation: Conversation, format: string): { system: Message[]; rest: Conversation } {
  const count = conversation.messages.findIndex(({ role }) => role !== "system");
  const system = count < 0 ? [...conversation.messages] : conversation.messages.slice(0, count);
  const rest = { ...conversation, messages: conversation.messages.slice(system.length) };
  if (system.some(({ images }) => images))
    throw unsupported(phrase`${format} cannot hold a picture in the system prompt. Convert to sharegpt instead`);
  return { system, rest };
}

/** Writes turns, with each run of tools' results as one turn. */
export function groupingResults<Turn>(
  messages: readonly Message[],
  writeTurn: (message: Message) => Turn,
  writeResults: (results: Message[]) => Turn,
): Turn[] {
  const runs: Message[][] = [];
  for (const message of messages) {
    const run = runs.at(-1);
    if (message.role === "tool" && run?.[0].role === "tool") run.push(message);
    else runs.push([message]);
  }
  return runs.map((run) => (run[0].role === "tool" ? writeResults(run) : writeTurn(run[0])));
}

/** The side of a turn, for formats that know only the user and the model. */
export function sideOf({ role }: Message, format: string, warn: Warn): "user" | "assistant" {
  if (role === "system") warn(`${format} has no system turn after the start, so it became the user's`);
  return role === "assistant" ? role : "user";
}

/** What ties a result to its call, for formats that cannot do without it. */
export function linkOf(link: string | undefined, format: string): string {
  if (link !== undefined) return link;
  throw unsupported(phrase`${format} cannot hold a tool's result that follows no call. Convert to sharegpt instead`);
}

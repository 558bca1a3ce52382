import { ChatError } from "../../chat-error.js";
import type { Conversation, Message } from "../../conversation.js";
import type { Warn } from "../dataset-format.js";
import { describe } from "../describe.js";
import { readBit, readBoolean } from "./cells.js";
import { TOOL_COLUMNS } from "./columns.js";
import { readContent } from "./content-parts.js";
import { type Fields, isBlank } from "./fields.js";
import { readTools } from "./tools.js";

const SYSTEM_COLUMNS = ["system", "system_prompt"];
const MEDIA_COLUMNS = ["images", "image", "videos", "audios"];

/** Adds what any built-in format may have beside its turns: a system prompt and tools. */
export function addSharedColumns(conversation: Conversation, row: Fields, warn: Warn): Conversation {
  const listed = readTools(row.takeFirst(TOOL_COLUMNS), warn);
  const tools = listed.length > 0 ? listed : conversation.tools;
  const { preference } = conversation;
  const messages = withSystemPrompt(conversation.messages, row, warn);
  if (messages.length === 0 && !preference) throw new ChatError("invalid-row", "the row has no turns");
  for (const column of MEDIA_COLUMNS) {
    const media = row.peek(column);
    if (media && !(Array.isArray(media) && media.length === 0)) warn(`"${column}" is not part of the text`);
  }
  return { messages, ...(tools?.length && { tools }), ...(preference && { preference }) };
}

function withSystemPrompt(messages: readonly Message[], row: Fields, warn: Warn): readonly Message[] {
  const column = row.find(SYSTEM_COLUMNS);
  if (!column || row.isTaken(column)) return messages;
  const { text = "" } = readContent(row.peek(column) ?? "", "system", `"${column}"`, warn);
  const own = messages[0]?.role === "system" ? messages[0].content : undefined;
  if (own !== undefined && own !== text) {
    warn(`"${column}" was not read, since the turns start with another system prompt`);
    return messages;
  }
  row.take(column);
  return own === undefined && text ? [{ role: "system", content: text }, ...messages] : messages;
}

export function hasVerdict(row: Fields): boolean {
  return !isBlank(row.peek("kto_tag")) || readBoolean(row.peek("label")) !== undefined;
}

/** A KTO row's verdict. A `label` that is not true or false is another kind of label, and passes through. */
export function readVerdict(row: Fields, warn: Warn): boolean | undefined {
  if (!hasVerdict(row)) {
    if (readBit(row.peek("label")) !== undefined) {
      warn('a "label" of 0 or 1 was not read as a KTO verdict. If it is one, map the column to kto_tag');
    }
    return undefined;
  }
  const value = row.takeFirst(["kto_tag", "label"]);
  const bit = readBit(value);
  if (bit === undefined)
    throw new ChatError("invalid-row", `"kto_tag" must be true or false, but is ${describe(value)}`);
  return bit === 1;
}

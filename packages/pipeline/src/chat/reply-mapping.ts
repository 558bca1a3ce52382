// From a row with a model's reply to the message that it spells: the work of `parse`. It needs no file.
import { writeConversation } from "@x/chat-formats";
import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { Tokenizer } from "@x/tokenizer-adapter";
import { dataError } from "../pipeline-error.js";
import { idsColumn, textColumn } from "../run/columns.js";
import type { Mapping, RowContext } from "../run/mapping.js";
import { createEncoder } from "./chat-mapping.js";
import { createConversationReader, keptColumns, type LoadedOptions } from "./conversations.js";

const OWN_COLUMNS = ["message", "finish_reason"];

export function createReplyMapping(
  tokenizer: Tokenizer,
  options: LoadedOptions,
): Omit<Mapping, "mapRow"> & { mapRow(row: Row, context: RowContext): Row } {
  const reader = createConversationReader(options);
  const encoder = createEncoder(tokenizer, options);

  function replyOf(row: Row): Int32Array {
    if (row.completion_ids != null) return idsColumn(row, "completion_ids");
    if (row.completion != null) return tokenizer.encode(textColumn(row, "completion"), { addSpecialTokens: false }).ids;
    const columns = Object.keys(row).map(quote).join(", ");
    throw dataError(phrase`a reply is in "completion_ids" or "completion", but the row has only ${columns}`);
  }

  function mapRow(row: Row, context: RowContext): Row {
    const ids = replyOf(row);
    const { completion_ids: _ids, completion: _text, ...asked } = row;
    const conversation = reader.readPrompt(asked, context);
    const { message, finishReason } = encoder.parseReply(conversation, ids);
    context.count(finishReason, 1);
    const [written] = writeConversation({ messages: [message] }, { to: "trl" }).row.messages as readonly Row[];
    return { message: written, finish_reason: finishReason, ...keptColumns(conversation, OWN_COLUMNS) };
  }

  return {
    input: { ...reader.input, jsonColumns: ["completion_ids"] },
    mapRow,
    output: { types: { message: "json", finish_reason: "string" }, keepsColumns: true },
  };
}

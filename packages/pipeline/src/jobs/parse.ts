import { phrase, quote } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { CONVERSATION_OPTIONS, TEMPLATE_OPTIONS } from "../options/chat.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { dataError } from "../pipeline-error.js";
import { idsColumn, textColumn } from "../run/columns.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping, RowContext } from "../run/mapping.js";
import { loadChat } from "../setup/chat.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { formatCount } from "../text.js";

const OWN_COLUMNS = ["message", "finish_reason"];
const FINISH_REASONS = ["stop", "tool_calls", "length", "invalid"];

/**
 * Writes each row's reply as a `message` and a `finish_reason`, beside its other columns, as `tokenprep parse` does.
 * The report counts each finish reason.
 *
 * @example
 * await parseReplies({ inputs: ["sampled.jsonl"], tokenizer: "Qwen/Qwen3-8B", output: "replies.jsonl" });
 */
export const parseReplies = defineJob({
  name: "parse",
  help: "Turn a model's replies into reasoning, text and tool calls",
  details: "Each row has a prompt's messages and tools, and completion_ids or the raw text as completion.",
  examples: ["tokenprep parse sampled.jsonl --tokenizer Qwen/Qwen3-8B -o replies.jsonl"],
  options: { ...TOKENIZER_OPTIONS, ...TEMPLATE_OPTIONS, ...CONVERSATION_OPTIONS, ...ROW_OPTIONS },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { writeConversation } = await import("@x/chat-formats");
    const { chat, loaded } = await loadChat(options, thread);
    const reader = chat.createConversationReader(loaded);
    const tokenizer = await openTokenizer(options, thread);
    const encoder = chat.createEncoder(tokenizer, loaded);

    function replyOf(row: Row): Int32Array {
      if (row.completion_ids != null) return idsColumn(row, "completion_ids");
      if (row.completion != null)
        return tokenizer.encode(textColumn(row, "completion"), { addSpecialTokens: false }).ids;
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
      return { message: written, finish_reason: finishReason, ...chat.keptColumns(conversation, OWN_COLUMNS) };
    }

    return {
      input: { ...reader.input, jsonColumns: ["completion_ids"] },
      mapRow,
      output: { types: { message: "json", finish_reason: "string" }, keepsColumns: true },
    };
  },

  closingLines: ({ counts }) =>
    FINISH_REASONS.filter((reason) => counts[reason]).map(
      (reason) => `${formatCount(counts[reason], "row")} with finish_reason ${reason}`,
    ),
});

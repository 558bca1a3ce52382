import { PARSE_OPTIONS } from "../options/chat.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping } from "../run/mapping.js";
import { loadChat } from "../setup/chat.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { formatCount } from "../text.js";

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
  options: PARSE_OPTIONS,
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { chat, loaded } = await loadChat(options, thread);
    // A wrong way to read rows is refused before a tokenizer is downloaded.
    chat.createConversationReader(loaded);
    return chat.createReplyMapping(await openTokenizer(options, thread), loaded);
  },

  closingLines: ({ counts }) =>
    FINISH_REASONS.filter((reason) => counts[reason]).map(
      (reason) => `${formatCount(counts[reason], "row")} with finish_reason ${reason}`,
    ),
});

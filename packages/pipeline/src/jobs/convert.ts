import type { Conversation } from "@x/chat-formats";
import type { JsonValue } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { JobDefinition, RowJob } from "../run/job.js";
import { required, TEXT } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { CONVERSATION_OPTIONS, type ConversationOptions, openConversationReader } from "../setup/conversations.js";

/** Options of `convertChat`. */
export interface ConvertOptions extends RowOptions, ConversationOptions {
  /** The format to write, such as `openai` or `sharegpt`. */
  readonly to: string;
}

/**
 * Rewrites conversations in another dataset format, as `tokenprep convert` does.
 *
 * @example
 * await convertChat({ inputs: ["glaive.json"], to: "openai", output: "train.jsonl" });
 */
export function convertChat(options: ConvertOptions): Promise<Report> {
  return runJob(CONVERT, options);
}

const ONE_EXCHANGE: Conversation = {
  messages: [
    { role: "user", content: "" },
    { role: "assistant", content: "" },
  ],
};

export const CONVERT: JobDefinition<ConvertOptions> = {
  name: "convert",
  options: { ...ROW_OPTIONS, ...CONVERSATION_OPTIONS, to: required(TEXT) },

  async setUp(options: ConvertOptions): Promise<RowJob> {
    const { stringifyJson, writeConversation } = await import("@x/chat-formats");
    const { input, read, formats } = await openConversationReader(options);
    const writing = { to: options.to, formats };
    // A wrong name is to fail as a wrong option, before the first row.
    writeConversation(ONE_EXCHANGE, writing);
    return {
      input,
      stringify: (value) => stringifyJson(value as JsonValue),
      addsPlace: false,
      run(row, context): Row {
        const written = writeConversation(read(row, context), writing);
        for (const warning of written.warnings) context.warn(warning);
        return written.row;
      },
    };
  },
};

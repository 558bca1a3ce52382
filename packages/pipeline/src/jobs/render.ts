import type { JsonValue } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { JobDefinition, JobThread, RowContext, RowJob } from "../run/job.js";
import { BOOLEAN } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import {
  CONVERSATION_OPTIONS,
  type ConversationOptions,
  keptColumns,
  openConversationReader,
} from "../setup/conversations.js";
import { type ChatTemplateOptions, TEMPLATE_OPTIONS, templateOptionsOf } from "../setup/template.js";
import { hasTokenizer, openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `renderChat`. */
export interface RenderOptions extends RowOptions, TokenizerOptions, ChatTemplateOptions, ConversationOptions {
  /** Hand `messages` and `tools` to the template untouched, as Python does. */
  readonly asIs?: boolean;
  /** End with the header of the assistant's next turn. */
  readonly addGenerationPrompt?: boolean;
}

/**
 * Turns conversations into text with a chat template, as `tokenprep render` does.
 *
 * @example
 * await renderChat({ inputs: ["train.jsonl"], template: "chatml", output: "texts.jsonl" });
 */
export function renderChat(options: RenderOptions): Promise<Report> {
  return runJob(RENDER, options);
}

export const RENDER: JobDefinition<RenderOptions> = {
  name: "render",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...TEMPLATE_OPTIONS,
    ...CONVERSATION_OPTIONS,
    asIs: BOOLEAN,
    addGenerationPrompt: BOOLEAN,
  },

  async setUp(options: RenderOptions, thread: JobThread): Promise<RowJob> {
    const { createChatTemplate } = await import("@x/chat-formats");
    const reader = await openConversationReader(options);
    const tokenizer = hasTokenizer(options, thread) ? await openTokenizer(options, thread) : undefined;
    const template = createChatTemplate({ tokenizer, ...templateOptionsOf(options, thread) });

    function renderAsIs({ messages, tools }: Row): Row {
      return {
        text: template.renderAsIs({ messages: messages as JsonValue, tools: (tools || null) as JsonValue }, options),
      };
    }

    function render(row: Row, context: RowContext): Row[] {
      const { preference, ...conversation } = reader.read(row, context);
      return (preference ? Object.entries(preference) : [[undefined, []] as const]).map(([side, turns]) => {
        const { text, notices } = template.render(
          { ...conversation, messages: [...conversation.messages, ...turns] },
          options,
        );
        for (const found of notices) context.warn(found);
        return { side, text, ...keptColumns(conversation, ["side", "text"]) };
      });
    }

    return {
      input: { ...reader.input, jsonColumns: options.asIs ? ["messages", "tools"] : [] },
      types: { side: "string", text: "string" },
      keepsColumns: Boolean(options.keep?.length),
      run: options.asIs ? renderAsIs : render,
    };
  },
};

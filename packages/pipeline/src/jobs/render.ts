import type { JsonValue } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { CONVERSATION_OPTIONS, TEMPLATE_OPTIONS } from "../options/chat.js";
import { SWITCH } from "../options/kinds.js";
import { notRequired, optional } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping, RowContext } from "../run/mapping.js";
import { loadChat } from "../setup/chat.js";
import { hasTokenizer, openTokenizer } from "../setup/tokenizer.js";

/**
 * Turns conversations into text with a chat template, as `tokenprep render` does.
 *
 * @example
 * await renderChat({ inputs: ["train.jsonl"], template: "chatml", output: "texts.jsonl" });
 */
export const renderChat = defineJob({
  name: "render",
  help: "Turn conversations into text with a chat template",
  details: "A preference pair gives two rows, with a side of chosen and of rejected.",
  examples: ["tokenprep render train.jsonl --tokenizer Qwen/Qwen3-8B --var enable_thinking=false"],
  options: {
    asIs: optional(SWITCH, "hand messages and tools to the template untouched, as Python does"),
    addGenerationPrompt: optional(SWITCH, "end with the header of the assistant's next turn"),
    ...TOKENIZER_OPTIONS,
    tokenizer: notRequired(TOKENIZER_OPTIONS.tokenizer),
    ...TEMPLATE_OPTIONS,
    ...CONVERSATION_OPTIONS,
    ...ROW_OPTIONS,
  },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { createChatTemplate } = await import("@x/chat-formats");
    const { chat, loaded } = await loadChat(options, thread);
    const reader = chat.createConversationReader(loaded);
    const tokenizer = hasTokenizer(options, thread) ? await openTokenizer(options, thread) : undefined;
    const template = createChatTemplate({ tokenizer, ...chat.templateOptionsOf(loaded) });
    const rendering = { addGenerationPrompt: options.addGenerationPrompt };

    function renderAsIs({ messages, tools }: Row): Row {
      return {
        text: template.renderAsIs({ messages: messages as JsonValue, tools: (tools || null) as JsonValue }, rendering),
      };
    }

    function render(row: Row, context: RowContext): Row[] {
      const { preference, ...conversation } = reader.read(row, context);
      return (preference ? Object.entries(preference) : [[undefined, []] as const]).map(([side, turns]) => {
        const { text, notices } = template.render(
          { ...conversation, messages: [...conversation.messages, ...turns] },
          rendering,
        );
        for (const found of notices) context.warn(found);
        return { side, text, ...chat.keptColumns(conversation, ["side", "text"]) };
      });
    }

    return {
      input: { ...reader.input, jsonColumns: options.asIs ? ["messages", "tools"] : [] },
      mapRow: options.asIs ? renderAsIs : render,
      output: { types: { side: "string", text: "string" }, keepsColumns: Boolean(options.keep?.length) },
    };
  },
});

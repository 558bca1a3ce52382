import type { JsonValue } from "@x/chat-formats";
import type { Command } from "commander";
import { addRowFlags, type CliCommand, printWarning, type Row, type RowFlags, type RowJob } from "../../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../../tokenizer-flags.js";
import { addFormatFlags, type FormatFlags, loadConversationReader } from "./format-flags.js";
import { addTemplateFlags, loadTemplateOptions, type TemplateFlags } from "./template-flags.js";

interface RenderFlags extends RowFlags, TokenizerFlags, TemplateFlags, FormatFlags {
  readonly asIs?: boolean;
  readonly addGenerationPrompt?: boolean;
}

/** `tokenprep render`. */
export const render: CliCommand<RenderFlags> = {
  name: "render",
  summary: "Turn conversations into text with a chat template",
  details: "A preference pair gives two rows, with a side of chosen and of rejected.",
  examples: ["tokenprep render train.jsonl --tokenizer Qwen/Qwen3-8B --var enable_thinking=false"],

  addFlags(command: Command): void {
    addTokenizerFlags(command, { optional: true });
    addTemplateFlags(command);
    addFormatFlags(command);
    command
      .option("--as-is", "hand messages and tools to the template untouched, as Python does")
      .option("--add-generation-prompt", "end with the header of the assistant's next turn");
    addRowFlags(command);
  },

  async createJob(flags: RenderFlags): Promise<RowJob> {
    const { createChatTemplate, parseJson } = await import("@x/chat-formats");
    const reader = await loadConversationReader(flags);
    const tokenizer = flags.tokenizer === undefined ? undefined : await loadFlaggedTokenizer(flags);
    const template = createChatTemplate({ tokenizer, ...(await loadTemplateOptions(flags)) });
    tokenizer?.warnings.forEach(printWarning);
    return {
      input: { parse: parseJson, jsonColumns: flags.asIs ? ["messages", "tools"] : [] },
      types: { side: "string", text: "string" },
      run(row, context): Row | Row[] {
        if (flags.asIs)
          return {
            text: template.renderAsIs(
              { messages: row.messages as JsonValue, tools: (row.tools || null) as JsonValue },
              flags,
            ),
          };
        const { messages, tools, preference } = reader.read(row, context);
        return (preference ? Object.entries(preference) : [[undefined, []] as const]).map(([side, turns]) => {
          const { text, warnings } = template.render({ messages: [...messages, ...turns], tools }, flags);
          for (const warning of warnings) context.warn(warning);
          return { side, text };
        });
      },
    };
  },
};

import { type RenderOptions, renderChat } from "@x/pipeline";
import type { Command } from "commander";
import type { CliCommand, FlagsOf } from "../command.js";
import { addFormatFlags } from "../flags/conversations.js";
import { addRowFlags } from "../flags/rows.js";
import { addTemplateFlags } from "../flags/template.js";
import { addTokenizerFlags } from "../flags/tokenizer.js";
import { runWriting } from "../run.js";

/** `tokenprep render`. */
export const render: CliCommand<FlagsOf<RenderOptions>> = {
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

  async run(inputs: string[], flags: FlagsOf<RenderOptions>): Promise<void> {
    await runWriting(renderChat, { ...flags, inputs });
  },
};

import type { JsonValue } from "@x/chat-formats";
import type { Command } from "commander";
import { addRowFlags, type CliCommand, type Row, type RowFlags, type RowJob } from "../../frame/index.js";
import { addFormatFlags, type FormatFlags, loadConversationReader } from "./format-flags.js";

interface ConvertFlags extends RowFlags, FormatFlags {
  readonly to: string;
}

/** `tokenprep convert`. */
export const convert: CliCommand<ConvertFlags> = {
  name: "convert",
  summary: "Rewrite conversations in another dataset format",
  examples: ["tokenprep convert glaive.json --to openai -o train.jsonl"],

  addFlags(command: Command): void {
    command.requiredOption("--to <format>", "openai, sharegpt, anthropic, alpaca or trl");
    addFormatFlags(command);
    addRowFlags(command);
  },

  async createJob(flags: ConvertFlags): Promise<RowJob> {
    const { parseJson, stringifyJson, writeConversation } = await import("@x/chat-formats");
    const { read, formats } = await loadConversationReader(flags);
    const options = { to: flags.to, formats };
    // A wrong name is to fail as wrong usage, before the first row.
    writeConversation(
      {
        messages: [
          { role: "user", content: "" },
          { role: "assistant", content: "" },
        ],
      },
      options,
    );
    return {
      input: { parse: parseJson },
      stringify: (value) => stringifyJson(value as JsonValue),
      addsPlace: false,
      run(row, context): Row {
        const written = writeConversation(read(row, context), options);
        for (const warning of written.warnings) context.warn(warning);
        return written.row;
      },
    };
  },
};

import type { Command } from "commander";
import { addRowFlags, type CliCommand, idsColumn, type Row, type RowFlags, type RowJob } from "../../frame/index.js";
import { addCodeFlags, type CodeFlags, loadCodeTokenizer } from "./code-flags.js";

/** `tokenprep code decode`. */
export const codeDecode: CliCommand<RowFlags & CodeFlags> = {
  name: "code decode",
  summary: "Turn CodeGeeX's ids back into source code",
  details: "A row's file, which `code encode` writes for several inputs, comes back as its path.",
  examples: ["tokenprep code decode ids.jsonl"],

  addFlags(command: Command): void {
    addCodeFlags(command);
    addRowFlags(command);
  },

  async createJob(flags: CodeFlags): Promise<RowJob> {
    const { tokenizer } = await loadCodeTokenizer(flags);
    return {
      input: { jsonColumns: ["input_ids"] },
      types: { path: "string", text: "string" },
      run: (row): Row => ({
        path: typeof row.file === "string" ? row.file : undefined,
        text: tokenizer.decodeCode([idsColumn(row, "input_ids")])[0],
      }),
    };
  },
};

import type { Command } from "commander";
import {
  addRowFlags,
  type CliCommand,
  idsColumn,
  printWarning,
  type Row,
  type RowFlags,
  type RowJob,
} from "../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../tokenizer-flags.js";

interface DecodeFlags extends RowFlags, TokenizerFlags {
  readonly column: string;
  readonly skipSpecialTokens?: boolean;
}

/** `tokenprep decode`. */
export const decode: CliCommand<DecodeFlags> = {
  name: "decode",
  summary: "Turn token ids back into text",
  examples: ["tokenprep decode ids.parquet --tokenizer openai-community/gpt2"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    command
      .option("--column <name>", "the column that holds the ids", "input_ids")
      .option("--skip-special-tokens", "leave special tokens out of the text");
    addRowFlags(command);
  },

  async createJob(flags: DecodeFlags): Promise<RowJob> {
    const tokenizer = await loadFlaggedTokenizer(flags);
    tokenizer.warnings.forEach(printWarning);
    const options = { skipSpecialTokens: flags.skipSpecialTokens };
    return {
      input: { jsonColumns: [flags.column] },
      types: { text: "string" },
      run: (row): Row => ({ text: tokenizer.decode(idsColumn(row, flags.column), options) }),
    };
  },
};

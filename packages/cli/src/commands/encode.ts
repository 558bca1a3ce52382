import type { Command } from "commander";
import {
  addRowFlags,
  type CliCommand,
  formatCount,
  printWarning,
  type Row,
  type RowFlags,
  type RowJob,
  textColumn,
} from "../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../tokenizer-flags.js";

interface EncodeFlags extends RowFlags, TokenizerFlags {
  readonly column: string;
  readonly offsets?: boolean;
  readonly specialTokens: boolean;
}

/** `tokenprep encode`. */
export const encode: CliCommand<EncodeFlags> = {
  name: "encode",
  summary: "Turn text into token ids",
  examples: ["tokenprep encode texts.jsonl --tokenizer openai-community/gpt2 --offsets -o ids.parquet"],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    command
      .option("--column <name>", "the column that holds the text", "text")
      .option("--offsets", "also write offset_mapping: each token's start and end, in code points")
      .option("--no-special-tokens", "do not add the tokens that the model expects around a text, such as BOS");
    addRowFlags(command);
  },

  async createJob(flags: EncodeFlags): Promise<RowJob> {
    const tokenizer = await loadFlaggedTokenizer(flags);
    tokenizer.warnings.forEach(printWarning);
    const options = { addSpecialTokens: flags.specialTokens, offsets: flags.offsets, offsetUnit: "codePoint" } as const;
    return {
      input: { columns: [flags.column] },
      types: { input_ids: { list: "int32" }, ...(flags.offsets && { offset_mapping: "pairs" }) },
      run(row, { count }): Row {
        const { ids, offsets } = tokenizer.encode(textColumn(row, flags.column), options);
        count("tokens", ids.length);
        return { input_ids: ids, offset_mapping: offsets };
      },
      summarize: (counts): string[] => [formatCount(counts.get("tokens"), "token")],
    };
  },
};

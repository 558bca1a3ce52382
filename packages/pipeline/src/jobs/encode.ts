import { tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { textColumn } from "../run/columns.js";
import type { JobDefinition, JobThread, RowJob } from "../run/job.js";
import { BOOLEAN, TEXT } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `encodeTexts`. */
export interface EncodeTextsOptions extends RowOptions, TokenizerOptions {
  /** The column that holds the text. Default: `text`. */
  readonly column?: string;
  /** Also write `offset_mapping`: each token's start and end, in code points. */
  readonly offsets?: boolean;
  /** Add the tokens that the model expects around a text, such as BOS. Default: true. */
  readonly specialTokens?: boolean;
}

/**
 * Turns text into token ids, as `tokenprep encode` does. The report counts `tokens`.
 *
 * @example
 * await encodeTexts({ inputs: ["texts.jsonl"], tokenizer: "openai-community/gpt2", output: "ids.parquet" });
 */
export function encodeTexts(options: EncodeTextsOptions): Promise<Report> {
  return runJob(ENCODE, options);
}

export const ENCODE: JobDefinition<EncodeTextsOptions> = {
  name: "encode",
  options: { ...ROW_OPTIONS, ...TOKENIZER_OPTIONS, column: TEXT, offsets: BOOLEAN, specialTokens: BOOLEAN },

  async setUp(options: EncodeTextsOptions, thread: JobThread): Promise<RowJob> {
    const { column = "text", offsets, specialTokens } = options;
    const tokenizer = await openTokenizer(options, thread);
    const encoding = { addSpecialTokens: specialTokens, offsets, offsetUnit: "codePoint" } as const;
    return {
      input: { columns: [column] },
      vocabularySize: tokenizer.vocabSize,
      types: { ...tokenColumnTypes("input_ids"), ...(offsets && { offset_mapping: "pairs" }) },
      run(row, { count }): Row {
        const { ids, offsets } = tokenizer.encode(textColumn(row, column), encoding);
        count("tokens", ids.length);
        return { input_ids: ids, offset_mapping: offsets };
      },
    };
  },
};

import type { Row } from "@x/dataset-io";
import { idsColumn } from "../run/columns.js";
import type { JobDefinition, JobThread, RowJob } from "../run/job.js";
import { BOOLEAN, TEXT } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";

/** Options of `decodeTexts`. */
export interface DecodeTextsOptions extends RowOptions, TokenizerOptions {
  /** The column that holds the ids. Default: `input_ids`. */
  readonly column?: string;
  /** Leave special tokens out of the text. */
  readonly skipSpecialTokens?: boolean;
}

/** Turns token ids back into text, as `tokenprep decode` does. */
export function decodeTexts(options: DecodeTextsOptions): Promise<Report> {
  return runJob(DECODE, options);
}

export const DECODE: JobDefinition<DecodeTextsOptions> = {
  name: "decode",
  options: { ...ROW_OPTIONS, ...TOKENIZER_OPTIONS, column: TEXT, skipSpecialTokens: BOOLEAN },

  async setUp(options: DecodeTextsOptions, thread: JobThread): Promise<RowJob> {
    const { column = "input_ids", skipSpecialTokens } = options;
    const tokenizer = await openTokenizer(options, thread);
    return {
      input: { jsonColumns: [column] },
      types: { text: "string" },
      run: (row): Row => ({ text: tokenizer.decode(idsColumn(row, column), { skipSpecialTokens }) }),
    };
  },
};

import type { Row } from "@x/dataset-io";
import { idsColumn } from "../../run/columns.js";
import type { JobDefinition, JobThread, RowJob } from "../../run/job.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { CODE_TOKENIZER_OPTIONS, type CodeTokenizerOptions, openCodeTokenizer } from "./code-tokenizer.js";

/** Options of `decodeCode`. */
export interface DecodeCodeOptions extends RowOptions, CodeTokenizerOptions {}

/** Turns CodeGeeX's ids back into source code, as `tokenprep code decode` does. */
export function decodeCode(options: DecodeCodeOptions): Promise<Report> {
  return runJob(CODE_DECODE, options);
}

export const CODE_DECODE: JobDefinition<DecodeCodeOptions> = {
  name: "code decode",
  options: { ...ROW_OPTIONS, ...CODE_TOKENIZER_OPTIONS },

  async setUp(options: DecodeCodeOptions, thread: JobThread): Promise<RowJob> {
    const { tokenizer } = await openCodeTokenizer(options, thread);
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

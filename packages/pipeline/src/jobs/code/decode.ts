import type { Row } from "@x/dataset-io";
import { idsColumn } from "../../run/columns.js";
import type { JobDefinition, JobThread, RowJob } from "../../run/job.js";
import { BOOLEAN, TEXT, TEXTS } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { CODE_TOKENIZER_OPTIONS, type CodeTokenizerOptions, openCodeTokenizer } from "./code-tokenizer.js";
import { columnKeeper } from "./kept-columns.js";

/** Options of `decodeCode`. */
export interface DecodeCodeOptions extends RowOptions, CodeTokenizerOptions {
  /** The column that holds the ids. Default: `input_ids`. */
  readonly column?: string;
  /** The column to write the code to. Default: `text`. */
  readonly textColumn?: string;
  /** End the code at its first EOS. Those that pad a prompt on the left do not count. */
  readonly stopAtEos?: boolean;
  /** Columns to write beside the code. */
  readonly keep?: readonly string[];
}

/** Turns CodeGeeX's ids back into source code, as `tokenprep code decode` does. */
export function decodeCode(options: DecodeCodeOptions): Promise<Report> {
  return runJob(CODE_DECODE, options);
}

export const CODE_DECODE: JobDefinition<DecodeCodeOptions> = {
  name: "code decode",
  options: {
    ...ROW_OPTIONS,
    ...CODE_TOKENIZER_OPTIONS,
    column: TEXT,
    textColumn: TEXT,
    stopAtEos: BOOLEAN,
    keep: TEXTS,
  },

  async setUp(options: DecodeCodeOptions, thread: JobThread): Promise<RowJob> {
    const { column = "input_ids", textColumn = "text", stopAtEos, keep = [] } = options;
    const keptOf = columnKeeper(keep, [textColumn]);
    const { tokenizer } = await openCodeTokenizer(options, thread);
    return {
      input: { columns: keep, jsonColumns: [column], exact: keep.length > 0 },
      types: { path: "string", [textColumn]: "string" },
      keepsColumns: keep.length > 0,
      run: (row, context): Row => ({
        path: typeof row.file === "string" ? row.file : undefined,
        ...keptOf(row, context),
        [textColumn]: tokenizer.decodeCode([idsColumn(row, column)], { stopAtEos })[0],
      }),
    };
  },
};

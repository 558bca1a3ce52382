import type { Row } from "@x/dataset-io";
import { SWITCH, TEXT, TEXTS } from "../../options/kinds.js";
import { optional, withDefault } from "../../options/option.js";
import { ROW_OPTIONS } from "../../options/rows.js";
import { idsColumn } from "../../run/columns.js";
import { defineJob } from "../../run/define-job.js";
import { columnKeeper } from "../../run/kept-columns.js";
import type { Mapping } from "../../run/mapping.js";
import { CODE_TOKENIZER_OPTIONS, openCodeTokenizer } from "./code-tokenizer.js";

/** Turns CodeGeeX's ids back into source code, as `tokenprep code decode` does. */
export const decodeCode = defineJob({
  name: "code decode",
  help: "Turn CodeGeeX's ids back into source code",
  details: "A row's file, which `code encode` writes for several inputs, comes back as its path.",
  examples: [
    "tokenprep code decode ids.jsonl",
    "tokenprep code decode generated.jsonl --column output_ids --stop-at-eos --keep task_id",
  ],
  options: {
    column: withDefault(TEXT, "input_ids", "the column that holds the ids", { placeholder: "name" }),
    textColumn: withDefault(TEXT, "text", "the column to write the code to", { placeholder: "name" }),
    stopAtEos: optional(SWITCH, "end the code at its first EOS; those that pad a prompt on the left do not count"),
    keep: optional(TEXTS, "write this column beside the code", { placeholder: "column" }),
    ...CODE_TOKENIZER_OPTIONS,
    ...ROW_OPTIONS,
  },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { column, textColumn, stopAtEos, keep = [] } = options;
    const keptOf = columnKeeper(keep, [textColumn]);
    const { tokenizer } = await openCodeTokenizer(options, thread);
    return {
      input: { columns: keep, jsonColumns: [column], exact: keep.length > 0 },
      output: { types: { path: "string", [textColumn]: "string" }, keepsColumns: keep.length > 0 },
      mapRow: (row, context): Row => ({
        path: typeof row.file === "string" ? row.file : undefined,
        ...keptOf(row, context),
        [textColumn]: tokenizer.decodeCode([idsColumn(row, column)], { stopAtEos })[0],
      }),
    };
  },
});

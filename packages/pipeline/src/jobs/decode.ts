import { SWITCH, TEXT } from "../options/kinds.js";
import { optional, withDefault } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { idsColumn } from "../run/columns.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping } from "../run/mapping.js";
import { openTokenizer } from "../setup/tokenizer.js";

/** Turns token ids back into text, as `tokenprep decode` does. */
export const decodeTexts = defineJob({
  name: "decode",
  help: "Turn token ids back into text",
  examples: ["tokenprep decode ids.parquet --tokenizer openai-community/gpt2"],
  options: {
    column: withDefault(TEXT, "input_ids", "the column that holds the ids", { placeholder: "name" }),
    skipSpecialTokens: optional(SWITCH, "leave special tokens out of the text"),
    ...TOKENIZER_OPTIONS,
    ...ROW_OPTIONS,
  },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { column, skipSpecialTokens } = options;
    const tokenizer = await openTokenizer(options, thread);
    return {
      input: { jsonColumns: [column] },
      mapRow: (row) => ({ text: tokenizer.decode(idsColumn(row, column), { skipSpecialTokens }) }),
      output: { types: { text: "string" } },
    };
  },
});

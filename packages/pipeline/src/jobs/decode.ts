import { SWITCH, TEXT, TEXTS } from "../options/kinds.js";
import { optional, withDefault } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { idsColumn } from "../run/columns.js";
import { defineJob } from "../run/define-job.js";
import { columnKeeper } from "../run/kept-columns.js";
import type { Mapping } from "../run/mapping.js";
import { openTokenizer } from "../setup/tokenizer.js";

/** Turns token ids back into text, as `tokenprep decode` does. */
export const decodeTexts = defineJob({
  name: "decode",
  help: "Turn token ids back into text",
  examples: [
    "tokenprep decode ids.parquet --tokenizer openai-community/gpt2",
    "tokenprep decode sampled.jsonl --tokenizer Qwen/Qwen3-8B --column completion_ids --keep reward",
  ],
  options: {
    column: withDefault(TEXT, "input_ids", "the column that holds the ids", { placeholder: "name" }),
    skipSpecialTokens: optional(SWITCH, "leave special tokens out of the text"),
    keep: optional(TEXTS, "write this column beside the text", { placeholder: "column" }),
    ...TOKENIZER_OPTIONS,
    ...ROW_OPTIONS,
  },
  purpose: "other",

  async map(options, thread): Promise<Mapping> {
    const { column, skipSpecialTokens, keep = [] } = options;
    const keptOf = columnKeeper(keep, ["text"]);
    const tokenizer = await openTokenizer(options, thread);
    return {
      input: { jsonColumns: [column], exact: keep.length > 0 },
      mapRow: (row, context) => ({
        ...keptOf(row, context),
        text: tokenizer.decode(idsColumn(row, column), { skipSpecialTokens }),
      }),
      output: { types: { text: "string" }, keepsColumns: keep.length > 0 },
    };
  },
});

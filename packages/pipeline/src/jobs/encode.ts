import { allocateIds, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { SWITCH, TEXT } from "../options/kinds.js";
import { optional, withDefault } from "../options/option.js";
import { ROW_OPTIONS } from "../options/rows.js";
import { TOKENIZER_OPTIONS } from "../options/tokenizer.js";
import { formatOf } from "../outputs/outputs.js";
import { textColumn } from "../run/columns.js";
import { defineJob } from "../run/define-job.js";
import type { Mapping } from "../run/mapping.js";
import { openTokenizer } from "../setup/tokenizer.js";
import { formatCount } from "../text.js";

/**
 * Turns text into token ids, as `tokenprep encode` does. The report counts `tokens`.
 *
 * @example
 * await encodeTexts({ inputs: ["texts.jsonl"], tokenizer: "openai-community/gpt2", output: "ids.parquet" });
 */
export const encodeTexts = defineJob({
  name: "encode",
  help: "Turn text into token ids",
  examples: ["tokenprep encode texts.jsonl --tokenizer openai-community/gpt2 --offsets -o ids.parquet"],
  options: {
    column: withDefault(TEXT, "text", "the column that holds the text", { placeholder: "name" }),
    offsets: optional(SWITCH, "also write offset_mapping: each token's start and end, in code points"),
    specialTokens: withDefault(SWITCH, true, "add the tokens that the model expects around a text, such as BOS", {
      whenOff: "do not add the tokens that the model expects around a text, such as BOS",
    }),
    ...TOKENIZER_OPTIONS,
    ...ROW_OPTIONS,
  },
  // Megatron's files are only ever trained on, and have no column to mark a row's split.
  purpose: ({ output }) => (formatOf(output) === "bin" ? "training" : "other"),

  async map(options, thread): Promise<Mapping> {
    const { column, offsets, specialTokens } = options;
    const tokenizer = await openTokenizer(options, thread);
    const encoding = { addSpecialTokens: specialTokens, offsets, offsetUnit: "codePoint", borrow: true } as const;
    return {
      input: { columns: [column] },
      mapRow(row, { count }): Row {
        const { ids, offsets } = tokenizer.encode(textColumn(row, column), encoding);
        count("tokens", ids.length);
        const kept = allocateIds(ids.length, true);
        kept.set(ids);
        return { input_ids: kept, offset_mapping: offsets?.slice() };
      },
      output: {
        types: { ...tokenColumnTypes("input_ids"), ...(offsets && { offset_mapping: "pairs" }) },
        vocabularySize: tokenizer.vocabSize,
      },
    };
  },

  closingLines: ({ counts: { tokens = 0 } }) => [formatCount(tokens, "token")],
});

import type { Row } from "@x/dataset-io";
import { JSON_OPTIONS } from "../../options/printing.js";
import { INPUT_OPTIONS, inputsThatAre } from "../../options/rows.js";
import { SOURCE_OPTIONS } from "../../options/sources.js";
import { defineJob } from "../../run/define-job.js";
import type { RowContext } from "../../run/mapping.js";
import type { Report } from "../../run/report.js";
import { visitRows } from "../../run/run-rows.js";
import { formatCount, formatShare, formatTable, terminalSafe } from "../../text.js";
import { CODE_TOKENIZER_OPTIONS, openCodeTokenizer } from "./code-tokenizer.js";
import { openSourceReader } from "./sources.js";

interface Totals {
  readonly language: string;
  rows: number;
  tokens: number;
  gpt2_tokens: number;
}

/** Counts CodeGeeX's tokens and plain GPT-2's for each language, as `tokenprep code stats` does. */
export const measureCode = defineJob({
  name: "code stats",
  help: "Count tokens by language, and the saving over plain GPT-2",
  examples: ["tokenprep code stats src/"],
  options: {
    ...SOURCE_OPTIONS,
    ...CODE_TOKENIZER_OPTIONS,
    ...INPUT_OPTIONS,
    inputs: inputsThatAre("source files and folders, or dataset files"),
  },
  purpose: "other",

  async run(options, run): Promise<Report & { readonly languages: readonly Totals[]; readonly total: Totals }> {
    const { tokenizer, gpt2 } = await openCodeTokenizer(options, run);
    const source = await openSourceReader(options, run);
    const empty = (language: string): Totals => ({ language, rows: 0, tokens: 0, gpt2_tokens: 0 });
    const byLanguage = new Map<string, Totals>();
    const total = empty("total");
    function visit(row: Row, { place }: RowContext): void {
      const code = source.codeOf(row, place.file);
      const [tokens, gpt2Tokens] = [tokenizer.encodeCode(code), gpt2.encode(code, { specialTokensAsText: true }).ids];
      const language = source.languageOf(row, place.file).name;
      const own = byLanguage.get(language) ?? empty(language);
      byLanguage.set(language, own);
      for (const totals of [own, total]) {
        totals.rows++;
        totals.tokens += tokens.length;
        totals.gpt2_tokens += gpt2Tokens.length;
      }
    }
    const report = await visitRows({ input: source.input, visit }, options, run);
    return {
      ...report,
      languages: [...byLanguage.values()].sort((first, second) => second.tokens - first.tokens),
      total,
    };
  },

  printOptions: JSON_OPTIONS,
  print({ languages, total }, { json }): string {
    if (json) return JSON.stringify({ languages, total });
    const table = [...languages, total].map(({ language, rows, tokens, gpt2_tokens: plain }) => [
      terminalSafe(language),
      ...[rows, tokens, plain].map((count) => formatCount(count)),
      formatShare(plain - tokens, plain),
    ]);
    const header = ["language", "rows", "tokens", "GPT-2", "saving"];
    return formatTable([header, ...table], (name) => name.padEnd(14), 13).join("\n");
  },
});

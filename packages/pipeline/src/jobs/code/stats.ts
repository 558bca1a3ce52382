import type { Row } from "@x/dataset-io";
import { INPUT_OPTIONS, type InputOptions } from "../../inputs/inputs.js";
import type { RowContext } from "../../run/job.js";
import type { OptionRules } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { withRun } from "../../run/run.js";
import { visitRows } from "../../run/run-job.js";
import { CODE_TOKENIZER_OPTIONS, type CodeTokenizerOptions, openCodeTokenizer } from "./code-tokenizer.js";
import { openSourceReader, SOURCE_OPTIONS, type SourceOptions } from "./sources.js";

/** Options of `measureCode`. */
export interface MeasureCodeOptions extends InputOptions, CodeTokenizerOptions, SourceOptions {}

interface Totals {
  readonly language: string;
  rows: number;
  tokens: number;
  gpt2_tokens: number;
}

const OPTIONS: OptionRules<MeasureCodeOptions> = { ...INPUT_OPTIONS, ...CODE_TOKENIZER_OPTIONS, ...SOURCE_OPTIONS };

/** Counts CodeGeeX's tokens and plain GPT-2's for each language, as `tokenprep code stats` does. */
export function measureCode(
  options: MeasureCodeOptions,
): Promise<Report & { readonly languages: readonly Totals[]; readonly total: Totals }> {
  return withRun(OPTIONS, options, async (run) => {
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
  });
}

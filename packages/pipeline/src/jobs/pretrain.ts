import { notice, option, phrase, quote, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { BlockCutter, DocumentOptions } from "@x/tokenizer-adapter";
import type { JobDefinition, JobThread, RowJob, RowStage } from "../run/job.js";
import { BOOLEAN, count, number, TEXTS } from "../run/option-rules.js";
import type { Report } from "../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../setup/tokenizer.js";
import { openSourceReader, SOURCE_OPTIONS, type SourceOptions } from "./code/sources.js";

/** Options of `preparePretraining`. */
export interface PretrainOptions
  extends RowOptions,
    TokenizerOptions,
    Omit<SourceOptions, "language">,
    Omit<DocumentOptions, "specialTokensAsText"> {
  /** Join the documents, and cut them into blocks of this many tokens. The last may be short. */
  readonly block?: number;
  /** Let text such as `<|endoftext|>` in a document become that token. */
  readonly parseSpecialTokens?: boolean;
}

/**
 * Turns documents into ids for pre-training, as `tokenprep pretrain` does. The report counts `tokens`, and the
 * documents that were rearranged for fill-in-the-middle as `psm` and `spm`.
 *
 * @example
 * await preparePretraining({ inputs: ["web.jsonl"], tokenizer: "Qwen/Qwen3-8B", block: 4096, output: "blocks.arrow" });
 */
export function preparePretraining(options: PretrainOptions): Promise<Report> {
  return runJob(PRETRAIN, options);
}

export const PRETRAIN: JobDefinition<PretrainOptions> = {
  name: "pretrain",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    column: SOURCE_OPTIONS.column,
    as: SOURCE_OPTIONS.as,
    exclude: SOURCE_OPTIONS.exclude,
    allFiles: SOURCE_OPTIONS.allFiles,
    block: count(1),
    fimRate: number(0, 1),
    fimSpmRate: number(0, 1),
    fimTokens: TEXTS,
    seed: count(0),
    parseSpecialTokens: BOOLEAN,
  },

  async setUp(options: PretrainOptions, thread: JobThread): Promise<RowJob> {
    const { createBlockCutter, createDocumentEncoder } = await import("@x/tokenizer-adapter");
    const { block, parseSpecialTokens = false } = options;
    const tokenizer = await openTokenizer(options, thread);
    const { eosToken, fimRate, fimSpmRate, fimTokens, seed } = options;
    const documents = { eosToken, fimRate, fimSpmRate, fimTokens, seed };
    const encoder = createDocumentEncoder(tokenizer, { ...documents, specialTokensAsText: !parseSpecialTokens });
    const eos = encoder.endToken.text;
    const reader = await openSourceReader(options, thread);
    return {
      input: { ...reader.input, forTraining: true },
      types: tokenColumnTypes("input_ids"),
      vocabularySize: tokenizer.vocabSize,
      stage: block === undefined ? undefined : blockStage(createBlockCutter({ block })),
      run(row, context): Row {
        const { file } = context.place;
        const stored = reader.codeOf(row, file);
        // A byte order mark belongs to the file, and not to its document.
        const text = reader.isSourceFile(file) ? stored.replace(/^\ufeff/, "") : stored;
        const { ids, fim } = encoder.encode(text);
        // Some corpora mark the ends of their documents in this way.
        if (!parseSpecialTokens && text.includes(eos)) {
          const message = phrase`the text spells ${quote(eos)}, which stays text. For the token, use ${option("parseSpecialTokens", true)}`;
          context.warn(notice("special-token-as-text", message));
        }
        context.count("tokens", ids.length);
        if (fim) context.count(fim);
        return { input_ids: ids };
      },
    };
  },
};

function blockStage(cutter: BlockCutter): RowStage {
  const toRow = (ids: Int32Array): Row => ({ input_ids: ids });
  return {
    types: () => tokenColumnTypes("input_ids"),
    push: (row) => cutter.push(row.input_ids as Int32Array).map(toRow),
    end: () => cutter.end().map(toRow),
  };
}

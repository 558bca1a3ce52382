// CodeGeeX's data recipe. A row becomes a sample: its language's tag, a prompt if there is one, its code and an EOS.
// Samples are then written as they are, joined into blocks, or cut into blocks by a sliding window.
import type { BlockJoiner, CodeBlock } from "@x/codegeex-tokenizer";
import { countTrained, type LabelledTokens, notice, option, phrase, quote, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { formatOf } from "../../outputs/outputs.js";
import { optionError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import type { JobDefinition, JobThread, RowContext, RowJob, RowStage } from "../../run/job.js";
import { BOOLEAN, count, TEXT, TEXTS } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { CODE_TOKENIZER_OPTIONS, type CodeTokenizerOptions, openCodeTokenizer } from "./code-tokenizer.js";
import { columnKeeper } from "./kept-columns.js";
import { openSourceReader, SOURCE_OPTIONS, type SourceOptions } from "./sources.js";

/** Options of `encodeCode`. */
export interface EncodeCodeOptions extends RowOptions, CodeTokenizerOptions, SourceOptions {
  /** Open each sample with CodeGeeX's line for its language, such as `# language: Python`. */
  readonly languageTag?: boolean;
  /** End each row with an EOS, as Megatron's files need. Rows with `labels` always have one. */
  readonly addEos?: boolean;
  /** A column whose text comes before the code and is not trained. Rows then get an EOS and `labels`. */
  readonly promptColumn?: string;
  /** Join the samples, each with an EOS, into blocks of this many tokens. */
  readonly blockLength?: number;
  /** Give each sample blocks of its own: over a long one, each block starts this many tokens after the one before. */
  readonly slidingStride?: number;
  /** Columns to write beside the ids. */
  readonly keep?: readonly string[];
  /** A folder in which to save a tokenizer that Python loads with the same ids. */
  readonly saveTokenizer?: string;
}

/**
 * Turns source code into CodeGeeX's ids, as `tokenprep code encode` does. The report counts `tokens`.
 *
 * @example
 * await encodeCode({ inputs: ["src"], languageTag: true, blockLength: 2048, output: "blocks.parquet" });
 */
export function encodeCode(options: EncodeCodeOptions): Promise<Report> {
  return runJob(CODE_ENCODE, options);
}

const BLOCK_TYPES = tokenColumnTypes("input_ids", "attention_mask", "labels");

const PROMPT_CUT = notice(
  "prompt-cut",
  phrase`the start of the prompt is in no block; a larger ${option("blockLength")} would hold it`,
);

const NO_EOS = notice(
  "no-eos",
  phrase`Megatron joins the rows with nothing between them. To end each with an EOS, use ${option("addEos", true)}.`,
);

export const CODE_ENCODE: JobDefinition<EncodeCodeOptions> = {
  name: "code encode",
  options: {
    ...ROW_OPTIONS,
    ...CODE_TOKENIZER_OPTIONS,
    ...SOURCE_OPTIONS,
    languageTag: BOOLEAN,
    addEos: BOOLEAN,
    promptColumn: TEXT,
    blockLength: count(1),
    slidingStride: count(1),
    keep: TEXTS,
    saveTokenizer: TEXT,
  },

  async setUp(options: EncodeCodeOptions, thread: JobThread): Promise<RowJob> {
    const { createBlockJoiner, encodeSample, findLanguage, slideWindows } = await import("@x/codegeex-tokenizer");
    const { saveTokenizer } = await import("@x/tokenizer-adapter/node");
    const { languageTag, language, addEos, promptColumn, blockLength, slidingStride, keep = [] } = options;
    checkBlockOptions(options);
    if (languageTag && language !== undefined && !findLanguage(language)) {
      throw optionError(phrase`CodeGeeX has no tag for ${option("language", language)}`);
    }
    const isLabelled = promptColumn !== undefined || blockLength !== undefined;
    if (!isLabelled && !addEos && formatOf(options.output) === "bin") thread.notify(NO_EOS);
    const types = isLabelled ? BLOCK_TYPES : tokenColumnTypes("input_ids");
    const keptOf = columnKeeper(keep, Object.keys(types));
    const source = await openSourceReader(options, thread, [...keep, promptColumn ?? []].flat());
    const { tokenizer } = await openCodeTokenizer(options, thread);
    if (options.saveTokenizer !== undefined && thread.isMain) await saveTokenizer(tokenizer, options.saveTokenizer);

    function tagOf(row: Row, { place, warn }: RowContext): string {
      if (!languageTag) return "";
      const { name, tag } = source.languageOf(row, place.file);
      if (tag) return tag;
      const message = phrase`no tag was added for the language ${quote(name)}; ${option("language")} names one for all rows`;
      warn(notice("no-language-tag", message, { subject: name }));
      return "";
    }

    function encodeRow(row: Row, context: RowContext): Row[] {
      const [tag, code] = [tagOf(row, context), source.codeOf(row, context.place.file)];
      if (!isLabelled && !addEos) {
        const ids = tokenizer.encodeCode(tag + code);
        context.count("tokens", ids.length);
        return [{ input_ids: ids }];
      }
      const texts =
        promptColumn === undefined ? { code: tag + code } : { prompt: tag + textColumn(row, promptColumn), code };
      const sample = encodeSample(tokenizer, texts);
      context.count("tokens", sample.ids.length - 1);
      if (!isLabelled) return [{ input_ids: sample.ids }];
      if (blockLength === undefined || slidingStride === undefined) return [toRow(sample)];
      const promptLength = sample.ids.length - countTrained(sample.labels);
      if (sample.ids.length > blockLength && promptLength + slidingStride > blockLength) context.warn(PROMPT_CUT);
      return slideWindows(tokenizer, sample, { blockLength, slidingStride }).map(toRow);
    }

    const joinsSamples = blockLength !== undefined && slidingStride === undefined;
    return {
      input: { ...source.input, exact: keep.length > 0 },
      types,
      keepsColumns: keep.length > 0,
      vocabularySize: tokenizer.vocabSize,
      stage: joinsSamples ? joiningStage(createBlockJoiner(tokenizer, { blockLength })) : undefined,
      run(row, context): Row[] {
        const kept = keptOf(row, context);
        return encodeRow(row, context).map((tokens) => ({ ...kept, ...tokens }));
      },
    };
  },
};

function checkBlockOptions({ blockLength, slidingStride, keep = [] }: EncodeCodeOptions): void {
  if (slidingStride !== undefined && slidingStride > (blockLength ?? 0)) {
    throw optionError(
      phrase`${option("slidingStride", slidingStride)} needs a ${option("blockLength")} that is at least as long`,
    );
  }
  if (keep.length > 0 && blockLength !== undefined && slidingStride === undefined) {
    throw optionError(
      phrase`a block that joins rows cannot ${option("keep")} their columns. With ${option("slidingStride")}, each row has blocks of its own`,
    );
  }
}

function toRow({ ids, labels, attentionMask }: LabelledTokens & Partial<CodeBlock>): Row {
  return { input_ids: ids, attention_mask: attentionMask ?? new Uint8Array(ids.length).fill(1), labels };
}

function joiningStage(joiner: BlockJoiner): RowStage {
  return {
    types: () => BLOCK_TYPES,
    push: (row) => joiner.pushSample({ ids: row.input_ids as Int32Array, labels: row.labels as Int32Array }).map(toRow),
    end: () => joiner.end().map(toRow),
  };
}

// CodeGeeX's data recipe. A row becomes a sample: its language's tag, a prompt if there is one, its code and an EOS.
// Samples are then written as they are, joined into blocks, or cut into blocks by a sliding window.
import type { BlockJoiner, CodeBlock } from "@x/codegeex-tokenizer";
import { countTrained, type LabelledTokens, notice, option, phrase, quote, tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import { count, SWITCH, TEXT, TEXTS } from "../../options/kinds.js";
import { optional, type Settled } from "../../options/option.js";
import { inputsThatAre, ROW_OPTIONS } from "../../options/rows.js";
import { SOURCE_OPTIONS } from "../../options/sources.js";
import { TOKENIZER_OPTIONS } from "../../options/tokenizer.js";
import { formatOf } from "../../outputs/outputs.js";
import { saveOnSuccess } from "../../outputs/saved-tokenizer.js";
import { optionError } from "../../pipeline-error.js";
import { textColumn } from "../../run/columns.js";
import { defineJob } from "../../run/define-job.js";
import { columnKeeper } from "../../run/kept-columns.js";
import type { Gatherer, Mapping, RowContext } from "../../run/mapping.js";
import { formatCount } from "../../text.js";
import { CODE_TOKENIZER_OPTIONS, openCodeTokenizer } from "./code-tokenizer.js";
import { openSourceReader } from "./sources.js";

const OPTIONS = {
  ...SOURCE_OPTIONS,
  languageTag: optional(SWITCH, "open each sample with CodeGeeX's line, such as # language: Python"),
  addEos: optional(SWITCH, "end each row with an EOS", { otherwise: "in Megatron's files", whenOff: "add none" }),
  promptColumn: optional(TEXT, "a column that comes before the code and is not trained", { placeholder: "name" }),
  blockLength: optional(count(1), "join the files, each with an EOS, into blocks of this many tokens"),
  slidingStride: optional(count(1), "give each sample blocks of its own, which start this far apart"),
  keep: optional(TEXTS, "write this column beside the ids", { placeholder: "column" }),
  ...CODE_TOKENIZER_OPTIONS,
  saveTokenizer: { ...TOKENIZER_OPTIONS.saveTokenizer, help: "also save a folder that Python loads with the same ids" },
  ...ROW_OPTIONS,
  inputs: inputsThatAre("source files and folders, or dataset files"),
};

const BLOCK_TYPES = tokenColumnTypes("input_ids", "attention_mask", "labels");

const PROMPT_CUT = notice(
  "prompt-cut",
  phrase`the start of the prompt is in no block; a larger ${option("blockLength")} would hold it`,
);

/**
 * Turns source code into CodeGeeX's ids, as `tokenprep code encode` does. The report counts `tokens`.
 *
 * @example
 * await encodeCode({ inputs: ["src"], languageTag: true, blockLength: 2048, output: "blocks.parquet" });
 */
export const encodeCode = defineJob({
  name: "code encode",
  help: "Turn source code into CodeGeeX's ids",
  examples: [
    "tokenprep code encode src/ --language-tag --block-length 2048 -o blocks.arrow",
    "tokenprep code encode problems.jsonl --prompt-column prompt --column solution -o train.parquet",
  ],
  options: OPTIONS,
  purpose: "training",

  async map(options, thread): Promise<Mapping> {
    const { createBlockJoiner, encodeSample, findLanguage, slideWindows } = await import("@x/codegeex-tokenizer");
    const { languageTag, language, promptColumn, blockLength, slidingStride, keep = [] } = options;
    checkBlockOptions(options);
    if (languageTag && language !== undefined && !findLanguage(language)) {
      throw optionError(phrase`CodeGeeX has no tag for ${option("language", language)}`);
    }
    const isLabelled = promptColumn !== undefined || blockLength !== undefined;
    // Megatron joins its rows with nothing between them.
    const { addEos = formatOf(options.output) === "bin" } = options;
    const types = isLabelled ? BLOCK_TYPES : tokenColumnTypes("input_ids");
    const keptOf = columnKeeper(keep, Object.keys(types));
    const source = await openSourceReader(options, thread, [...keep, promptColumn ?? []].flat());
    const { tokenizer } = await openCodeTokenizer(options, thread);
    await saveOnSuccess(tokenizer, options, thread);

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
      output: { types, keepsColumns: keep.length > 0, vocabularySize: tokenizer.vocabSize },
      gatherer: joinsSamples ? gatherBlocks(createBlockJoiner(tokenizer, { blockLength })) : undefined,
      mapRow(row, context): Row[] {
        const kept = keptOf(row, context);
        return encodeRow(row, context).map((tokens) => ({ ...kept, ...tokens }));
      },
    };
  },

  closingLines: ({ counts: { tokens = 0 } }) => [formatCount(tokens, "token")],
});

function checkBlockOptions({ blockLength, slidingStride, keep = [] }: Settled<typeof OPTIONS>): void {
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

function gatherBlocks(joiner: BlockJoiner): Gatherer {
  return {
    types: () => BLOCK_TYPES,
    push: (row) => joiner.pushSample({ ids: row.input_ids as Int32Array, labels: row.labels as Int32Array }).map(toRow),
    end: () => joiner.end().map(toRow),
  };
}

import type { BlockJoiner, CodeBlock } from "@x/codegeex-tokenizer";
import { tokenColumnTypes } from "@x/contracts";
import type { Row } from "@x/dataset-io";
import type { JobDefinition, JobThread, RowJob, RowStage } from "../../run/job.js";
import { count, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { CODE_TOKENIZER_OPTIONS, type CodeTokenizerOptions, openCodeTokenizer } from "./code-tokenizer.js";
import { codeOf, SOURCE_OPTIONS, type SourceOptions, sourceInput } from "./find-sources.js";

/** Options of `encodeCode`. */
export interface EncodeCodeOptions extends RowOptions, CodeTokenizerOptions, SourceOptions {
  /** Join the files, each with an EOS, into blocks of this many tokens. */
  readonly blockLength?: number;
  /** A folder in which to save a tokenizer that Python loads with the same ids. */
  readonly saveTokenizer?: string;
}

/** Turns source code into CodeGeeX's ids, as `tokenprep code encode` does. The report counts `tokens`. */
export function encodeCode(options: EncodeCodeOptions): Promise<Report> {
  return runJob(CODE_ENCODE, options);
}

export const CODE_ENCODE: JobDefinition<EncodeCodeOptions> = {
  name: "code encode",
  options: { ...ROW_OPTIONS, ...CODE_TOKENIZER_OPTIONS, ...SOURCE_OPTIONS, blockLength: count(1), saveTokenizer: TEXT },

  async setUp(options: EncodeCodeOptions, thread: JobThread): Promise<RowJob> {
    const { createBlockJoiner } = await import("@x/codegeex-tokenizer");
    const { saveTokenizer } = await import("@x/tokenizer-adapter/node");
    const { blockLength } = options;
    const { tokenizer } = await openCodeTokenizer(options, thread);
    if (options.saveTokenizer !== undefined && thread.isMain) await saveTokenizer(tokenizer, options.saveTokenizer);
    return {
      input: sourceInput(options, thread),
      vocabularySize: tokenizer.vocabSize,
      types: tokenColumnTypes("input_ids"),
      stage: blockLength === undefined ? undefined : blockStage(createBlockJoiner(tokenizer, { blockLength })),
      run(row, { count }): Row {
        const ids = tokenizer.encodeCode(codeOf(row, options));
        count("tokens", ids.length);
        return { input_ids: ids };
      },
    };
  },
};

function blockStage(joiner: BlockJoiner): RowStage {
  const toRow = ({ ids, attentionMask }: CodeBlock): Row => ({ input_ids: ids, attention_mask: attentionMask });
  return {
    types: () => tokenColumnTypes("input_ids", "attention_mask"),
    push: (row) => joiner.push(row.input_ids as Int32Array).map(toRow),
    end: () => joiner.end().map(toRow),
  };
}

import { type Notice, notice, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnType, Row } from "@x/dataset-io";
import type { FeatureColumn, FeatureCounts, FeatureMode, QaExample, ReaderKind } from "@x/qa-features";
import type { JobDefinition, JobThread, RowJob } from "../../run/job.js";
import { BOOLEAN, choice, required, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../../setup/tokenizer.js";
import { exampleInput, WINDOW_OPTIONS, type WindowOptions } from "./examples.js";

/** Options of `prepareQa`. */
export interface QaOptions extends RowOptions, TokenizerOptions, WindowOptions {
  /** A sketch reader judges whether there is an answer; an intensive one finds it. */
  readonly reader: ReaderKind;
  /** What the features are for, which decides their columns. */
  readonly mode: FeatureMode;
  /** Pad windows to `maxLength`. Default: true. */
  readonly pad?: boolean;
  /** Write `token_type_ids`. Default: true. */
  readonly tokenTypeIds?: boolean;
  /** `xlnet` and `xlm` add `cls_index` and `p_mask`. Default: that in `config.json`. */
  readonly modelType?: string;
  /** What must hold the answer for a sketch label of 0. Default: `"example"`. */
  readonly sketchLabels?: "example" | "window";
  /** `answer_start` counts UTF-16 units, as in a JavaScript tool's export. */
  readonly utf16Starts?: boolean;
}

/**
 * Turns questions and contexts into windows with labels, as `tokenprep qa features` does.
 *
 * @example
 * await prepareQa({ inputs: ["train-v2.0.json"], tokenizer, reader: "intensive", mode: "train", output: "train.parquet" });
 */
export function prepareQa(options: QaOptions): Promise<Report> {
  return runJob(QA_FEATURES, options);
}

const TYPES: Readonly<Record<FeatureColumn, ColumnType>> = {
  ...tokenColumnTypes("input_ids", "attention_mask", "token_type_ids"),
  offset_mapping: "pairs",
  example_id: "string",
  labels: "int64",
  start_positions: "int64",
  end_positions: "int64",
  is_impossibles: "float32",
  cls_index: "int64",
  p_mask: { list: "float32" },
};

/** Each count's name in the report, and the notice that gives the first row that it is about. */
const REMARKS: readonly (readonly [count: keyof FeatureCounts, name: string, notice: Notice])[] = [
  [
    "repairedOffsets",
    "repaired_offsets",
    notice("repaired-offset", "answer_start was wrong or missing, and the nearest occurrence was taken"),
  ],
  [
    "answersInNoWindow",
    "answers_in_no_window",
    notice("answer-in-no-window", phrase`no window holds the whole answer; a larger ${option("stride")} may help`),
  ],
  [
    "answersOffTokenBoundaries",
    "answers_off_token_boundaries",
    notice("answer-off-token-boundary", "the answer starts or ends inside a token"),
  ],
  ["missingAnswers", "missing_answers", notice("missing-answer", "is_impossible is false, but there is no answer")],
  [
    "cutQuestions",
    "cut_questions",
    notice("cut-question", phrase`the question was cut to ${option("maxQuestionLength")}`),
  ],
  [
    "specialTokensInText",
    "special_tokens_in_text",
    notice("special-token-in-text", phrase`text became a special token; see ${option("specialTokensAsText")}`),
  ],
];

export const QA_FEATURES: JobDefinition<QaOptions> = {
  name: "qa features",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...WINDOW_OPTIONS,
    reader: required(choice("sketch", "intensive")),
    mode: required(choice("train", "eval", "test")),
    pad: BOOLEAN,
    tokenTypeIds: BOOLEAN,
    modelType: TEXT,
    sketchLabels: choice("example", "window"),
    utf16Starts: BOOLEAN,
  },

  async setUp(options: QaOptions, thread: JobThread): Promise<RowJob> {
    const { createFeaturizer } = await import("@x/qa-features");
    const tokenizer = await openTokenizer(options, thread);
    const answerStartUnit = options.utf16Starts ? "utf16" : "codePoint";
    const featurizer = createFeaturizer(tokenizer, { ...options, answerStartUnit });
    if (featurizer.maxLength < (options.maxLength ?? 0)) {
      const message = phrase`${option("maxLength")} is capped at ${featurizer.maxLength}, the longest input that the model takes`;
      thread.notify(notice("length-capped", message));
    }
    return {
      input: { ...(await exampleInput()), forTraining: options.mode === "train" },
      types: Object.fromEntries(featurizer.columns.map((name) => [name, TYPES[name]])),
      // One long context gives hundreds of windows.
      batchRows: 128,
      run(row, { count, warn }): Row[] {
        const { features, counts } = featurizer.fromExample(row as Row & QaExample);
        for (const [key, name, remark] of REMARKS) {
          if (counts[key] === 0) continue;
          count(name);
          warn(remark);
        }
        return features as (Row & (typeof features)[number])[];
      },
    };
  },
};

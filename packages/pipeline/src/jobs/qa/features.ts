import { type Notice, notice, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnType, Row } from "@x/dataset-io";
import type { FeatureColumn, FeatureCounts, FeatureMode, ReaderKind } from "@x/qa-features";
import type { JobDefinition, JobThread, RowJob } from "../../run/job.js";
import { BOOLEAN, choice, count, number, required, TEXT } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { openTokenizer, TOKENIZER_OPTIONS, type TokenizerOptions } from "../../setup/tokenizer.js";
import {
  EXAMPLE_OPTIONS,
  type ExampleOptions,
  openExampleReader,
  WINDOW_OPTIONS,
  type WindowOptions,
} from "./examples.js";

/** Options of `prepareQa`. */
export interface QaOptions extends RowOptions, TokenizerOptions, ExampleOptions, WindowOptions {
  /** A sketch reader judges whether there is an answer; an intensive one finds it. */
  readonly reader: ReaderKind;
  /** What the features are for, which decides their columns. */
  readonly mode: FeatureMode;
  /** Write `token_type_ids`. Default: true. */
  readonly tokenTypeIds?: boolean;
  /** `xlnet` and `xlm` add `cls_index` and `p_mask`. Default: that in `config.json`. */
  readonly modelType?: string;
  /** `answer_start` counts UTF-16 units, as in a JavaScript tool's export. */
  readonly utf16Starts?: boolean;
  /** In train mode, the share to keep, from 0 to 1, of the windows that do not hold an answer. Default: 1. */
  readonly keepNoAnswer?: number;
  /** Decides which of those windows are kept. Default: 0. */
  readonly seed?: number;
  /** Write only what a model of `transformers` takes, so that its default collator accepts the rows. */
  readonly trainer?: "transformers";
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
const REMARKS: readonly { readonly key: keyof FeatureCounts; readonly name: string; readonly remark: Notice }[] = [
  {
    key: "repairedOffsets",
    name: "repaired_offsets",
    remark: notice("repaired-offset", "answer_start was wrong or missing, and the nearest occurrence was taken"),
  },
  {
    key: "answersInNoWindow",
    name: "answers_in_no_window",
    remark: notice(
      "answer-in-no-window",
      phrase`no window holds the whole answer; a larger ${option("stride")} may help`,
    ),
  },
  {
    key: "answersOffTokenBoundaries",
    name: "answers_off_token_boundaries",
    remark: notice("answer-off-token-boundary", "the answer starts or ends inside a token"),
  },
  {
    key: "missingAnswers",
    name: "missing_answers",
    remark: notice("missing-answer", "is_impossible is false, but there is no answer"),
  },
  {
    key: "cutQuestions",
    name: "cut_questions",
    remark: notice("cut-question", phrase`the question was cut to ${option("maxQuestionLength")}`),
  },
  {
    key: "specialTokensInText",
    name: "special_tokens_in_text",
    remark: notice("special-token-in-text", phrase`text became a special token; see ${option("specialTokensAsText")}`),
  },
];

export const QA_FEATURES: JobDefinition<QaOptions> = {
  name: "qa features",
  options: {
    ...ROW_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...EXAMPLE_OPTIONS,
    ...WINDOW_OPTIONS,
    reader: required(choice("sketch", "intensive")),
    mode: required(choice("train", "eval", "test")),
    tokenTypeIds: BOOLEAN,
    modelType: TEXT,
    utf16Starts: BOOLEAN,
    keepNoAnswer: number(0, 1),
    seed: count(0),
    trainer: choice("transformers"),
  },

  async setUp(options: QaOptions, thread: JobThread): Promise<RowJob> {
    const { createFeaturizer } = await import("@x/qa-features");
    const reader = await openExampleReader(options);
    const tokenizer = await openTokenizer(options, thread);
    const answerStartUnit = options.utf16Starts ? "utf16" : "codePoint";
    const featurizer = createFeaturizer(tokenizer, { ...options, answerStartUnit });
    if (featurizer.maxLength < (options.maxLength ?? 0)) {
      const message = phrase`${option("maxLength")} is capped at ${featurizer.maxLength}, the longest input that the model takes`;
      thread.notify(notice("length-capped", message));
    }
    if (options.trainer && options.pad === false) thread.notify(NEEDS_COLLATOR);
    const names = options.trainer ? modelArguments(featurizer.columns) : undefined;
    return {
      input: { ...reader.input, forTraining: options.mode === "train" },
      types: pick(TYPES, names ?? featurizer.columns.map((name) => [name, name])),
      addsPlace: !names,
      // One long context gives hundreds of windows.
      batchRows: 128,
      screen: options.mode === "train" ? undefined : reader.refuseRepeatedIds,
      run(row, context): Row[] {
        const { features, counts } = featurizer.fromExample(reader.read(row, context));
        for (const { key, name, remark } of REMARKS) {
          if (counts[key] === 0) continue;
          context.count(name);
          context.warn(remark);
        }
        if (counts.droppedWindows) context.count("dropped_windows", counts.droppedWindows);
        if (features.length === 0) return context.drop("no-answer", NO_WINDOW_KEPT);
        const rows = features as (Row & (typeof features)[number])[];
        return names ? rows.map((feature) => pick(feature, names)) : rows;
      },
    };
  },
};

const NO_WINDOW_KEPT = phrase`it has no answer, and ${option("keepNoAnswer")} kept none of its windows`;

const NEEDS_COLLATOR = notice(
  "needs-collator",
  phrase`With ${option("pad", false)} the default collator cannot batch the rows. Use DataCollatorWithPadding, and pad on the right: padding on the left would move the answers' positions.`,
);

type Renaming = readonly (readonly [ours: string, written: string])[];

/** The columns that a model's `forward` takes. Only XLNet's and XLM's take `is_impossibles`, and in the singular. */
function modelArguments(columns: readonly FeatureColumn[]): Renaming {
  return columns.flatMap((name): Renaming => {
    if (name === "is_impossibles") return columns.includes("p_mask") ? [[name, "is_impossible"]] : [];
    return name === "offset_mapping" || name === "example_id" ? [] : [[name, name]];
  });
}

function pick<Value>(values: Readonly<Record<string, Value>>, names: Renaming): Record<string, Value> {
  return Object.fromEntries(names.map(([ours, written]) => [written, values[ours]]));
}

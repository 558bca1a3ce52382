import { type Notice, notice, option, phrase, tokenColumnTypes } from "@x/contracts";
import type { ColumnType, Row } from "@x/dataset-io";
import type { FeatureColumn, FeatureCounts } from "@x/qa-features";
import { pathsOf } from "../../inputs/inputs.js";
import { choice, count, number, SWITCH, TEXT } from "../../options/kinds.js";
import { optional, required, valuesOf, withDefault } from "../../options/option.js";
import { ROW_OPTIONS } from "../../options/rows.js";
import { TOKENIZER_OPTIONS } from "../../options/tokenizer.js";
import { defineJob } from "../../run/define-job.js";
import type { Mapping } from "../../run/mapping.js";
import { openTokenizer } from "../../setup/tokenizer.js";
import { formatCount } from "../../text.js";
import { EXAMPLE_OPTIONS, openExampleReader, WINDOW_OPTIONS } from "./examples.js";

/** These go to `createFeaturizer` under the same names. */
const FEATURE_OPTIONS = {
  reader: required(choice("sketch", "intensive"), "sketch judges whether there is an answer; intensive finds it"),
  mode: required(choice("train", "eval", "test"), "what the features are for, which decides their columns"),
  ...WINDOW_OPTIONS,
  tokenTypeIds: withDefault(SWITCH, true, "write token_type_ids", { whenOff: "leave out token_type_ids" }),
  modelType: optional(TEXT, "xlnet and xlm add cls_index and p_mask", {
    otherwise: "that in config.json",
    placeholder: "type",
  }),
  keepNoAnswer: optional(number(0, 1), "train on this share, from 0 to 1, of the windows without an answer"),
  seed: optional(count(0), "decides which of those windows are kept", { otherwise: "0" }),
};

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

/**
 * Turns questions and contexts into windows with labels, as `tokenprep qa features` does.
 *
 * @example
 * await prepareQa({ inputs: ["train-v2.0.json"], tokenizer, reader: "intensive", mode: "train", output: "train.parquet" });
 */
export const prepareQa = defineJob({
  name: "qa features",
  help: "Turn questions and contexts into windows with labels",
  details: "The input is SQuAD JSON, or rows with id, question, context and answers.",
  examples: [
    "tokenprep qa features train-v2.0.json --tokenizer google-bert/bert-base-uncased --reader intensive --mode train -o train.parquet",
  ],
  options: {
    ...FEATURE_OPTIONS,
    trainer: optional(choice("transformers"), "write only what the model takes, for the default collator"),
    utf16Starts: optional(SWITCH, "answer_start counts UTF-16 units, as in a JavaScript tool's export"),
    ...EXAMPLE_OPTIONS,
    ...TOKENIZER_OPTIONS,
    ...ROW_OPTIONS,
  },
  purpose: ({ mode }) => (mode === "train" ? "training" : "other"),

  async map(options, thread): Promise<Mapping> {
    const { createFeaturizer } = await import("@x/qa-features");
    const reader = await openExampleReader(options);
    const tokenizer = await openTokenizer(options, thread);
    const answerStartUnit = options.utf16Starts ? "utf16" : "codePoint";
    const featurizer = createFeaturizer(tokenizer, {
      ...valuesOf(FEATURE_OPTIONS, options),
      answerStartUnit,
      pooled: true,
    });
    if (featurizer.maxLength < (options.maxLength ?? 0)) {
      const message = phrase`${option("maxLength")} is capped at ${featurizer.maxLength}, the longest input that the model takes`;
      thread.notify(notice("length-capped", message));
    }
    if (options.trainer && options.pad === false) thread.notify(NEEDS_COLLATOR);
    const names = options.trainer ? modelArguments(featurizer.columns) : undefined;
    return {
      input: {
        ...reader.input,
        // One long context gives hundreds of windows, and only a file's batches are bounded in bytes.
        batchRows: pathsOf(options.inputs).length > 0 ? undefined : 128,
        screen: options.mode === "train" ? undefined : reader.refuseRepeatedIds,
      },
      output: {
        types: pick(TYPES, names ?? featurizer.columns.map((name) => [name, name])),
        addsPlace: !names,
      },
      mapRow(row, context): Row[] {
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

  closingLines({ counts }, { mode, reader }): string[] {
    if (mode === "test" || (mode === "eval" && reader !== "sketch")) return [];
    const { dropped_windows: dropped = 0 } = counts;
    const facts = [
      `${formatCount(counts.repaired_offsets ?? 0, "offset")} repaired`,
      `${formatCount(counts.answers_in_no_window ?? 0, "answer")} in no window`,
      `${formatCount(counts.answers_off_token_boundaries ?? 0, "answer")} off token boundaries`,
      ...(dropped > 0 ? [`${formatCount(dropped, "window")} without an answer left out`] : []),
    ];
    return [facts.join(", ")];
  },
});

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

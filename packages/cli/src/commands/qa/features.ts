import type { ColumnType } from "@x/dataset-io";
import type { FeatureColumn, FeatureCounts, FeatureMode, QaExample, ReaderKind } from "@x/qa-features";
import { type Command, Option } from "commander";
import {
  addRowFlags,
  type CliCommand,
  type Counts,
  formatCount,
  printWarning,
  type Row,
  type RowFlags,
  type RowJob,
} from "../../frame/index.js";
import { addTokenizerFlags, loadFlaggedTokenizer, type TokenizerFlags } from "../../tokenizer-flags.js";
import { addWindowFlags, exampleInput, type WindowFlags } from "./example-flags.js";

interface FeatureFlags extends RowFlags, TokenizerFlags, WindowFlags {
  readonly reader: ReaderKind;
  readonly mode: FeatureMode;
  readonly pad: boolean;
  readonly tokenTypeIds: boolean;
  readonly modelType?: string;
  readonly sketchLabels: "example" | "window";
  readonly utf16Starts?: boolean;
}

const TYPES: Readonly<Record<FeatureColumn, ColumnType>> = {
  input_ids: { list: "int32" },
  attention_mask: { list: "int8" },
  token_type_ids: { list: "int8" },
  offset_mapping: "pairs",
  example_id: "string",
  labels: "int64",
  start_positions: "int64",
  end_positions: "int64",
  is_impossibles: "float32",
  cls_index: "int64",
  p_mask: { list: "float32" },
};

/** Each count's name in `--summary`, and the warning that gives the first row that it is about. */
const REMARKS: readonly (readonly [count: keyof FeatureCounts, name: string, warning: string])[] = [
  ["repairedOffsets", "repaired_offsets", "answer_start was wrong or missing, and the nearest occurrence was taken"],
  ["answersInNoWindow", "answers_in_no_window", "no window holds the whole answer; a larger --stride may help"],
  ["answersOffTokenBoundaries", "answers_off_token_boundaries", "the answer starts or ends inside a token"],
  ["missingAnswers", "missing_answers", "is_impossible is false, but there is no answer"],
  ["cutQuestions", "cut_questions", "the question was cut to --max-question-length"],
  ["specialTokensInText", "special_tokens_in_text", "text became a special token; see --special-tokens-as-text"],
];

/** `tokenprep qa features`. */
export const qaFeatures: CliCommand<FeatureFlags> = {
  name: "qa features",
  summary: "Turn questions and contexts into windows with labels",
  details: "The input is SQuAD JSON, or rows with id, question, context and answers.",
  examples: [
    "tokenprep qa features train-v2.0.json --tokenizer google-bert/bert-base-uncased --reader intensive --mode train -o train.parquet",
  ],

  addFlags(command: Command): void {
    addTokenizerFlags(command);
    const reader = new Option("--reader <reader>", "sketch judges whether there is an answer; intensive finds it");
    const mode = new Option("--mode <mode>", "what the features are for, which decides their columns");
    const labels = new Option("--sketch-labels <unit>", "what must hold the answer for a sketch label of 0");
    command
      .addOption(reader.choices(["sketch", "intensive"]).makeOptionMandatory())
      .addOption(mode.choices(["train", "eval", "test"]).makeOptionMandatory());
    addWindowFlags(command);
    command
      .option("--no-pad", "do not pad windows to --max-length")
      .option("--no-token-type-ids", "leave out token_type_ids")
      .option("--model-type <type>", "xlnet and xlm add cls_index and p_mask (default: that in config.json)")
      .addOption(labels.choices(["example", "window"]).default("example"))
      .option("--utf16-starts", "answer_start counts UTF-16 units, as in a JavaScript tool's export");
    addRowFlags(command);
  },

  async createJob(flags: FeatureFlags): Promise<RowJob> {
    const { createFeaturizer } = await import("@x/qa-features");
    const tokenizer = await loadFlaggedTokenizer(flags);
    tokenizer.warnings.forEach(printWarning);
    const answerStartUnit = flags.utf16Starts ? "utf16" : "codePoint";
    const featurizer = createFeaturizer(tokenizer, { ...flags, answerStartUnit });
    if (featurizer.maxLength < (flags.maxLength ?? 0)) {
      printWarning(`--max-length is capped at ${featurizer.maxLength}, the longest input that the model takes`);
    }
    return {
      input: await exampleInput(),
      types: Object.fromEntries(featurizer.columns.map((name) => [name, TYPES[name]])),
      // One long context gives hundreds of windows.
      batchRows: 128,
      run(row, { count, warn }): Row[] {
        const { features, counts } = featurizer.fromExample(row as Row & QaExample);
        for (const [key, name, warning] of REMARKS) {
          if (counts[key] === 0) continue;
          count(name);
          warn(warning);
        }
        return features as (Row & (typeof features)[number])[];
      },
      summarize: (counts): string[] => (hasLabels(featurizer.columns) ? [describeAnswers(counts)] : []),
    };
  },
};

function hasLabels(columns: readonly FeatureColumn[]): boolean {
  return columns.includes("labels") || columns.includes("start_positions");
}

function describeAnswers(counts: Counts): string {
  return [
    `${formatCount(counts.get("repaired_offsets"), "offset")} repaired`,
    `${formatCount(counts.get("answers_in_no_window"), "answer")} in no window`,
    `${formatCount(counts.get("answers_off_token_boundaries"), "answer")} off token boundaries`,
  ].join(", ");
}

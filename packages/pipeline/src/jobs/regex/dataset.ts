import type { Row } from "@x/dataset-io";
import { BOOLEAN, choice, count, type OptionRules, required, TEXT } from "../../run/option-rules.js";
import { OUTPUT_OPTIONS, type OutputOptions } from "../../run/outputs.js";
import type { Report } from "../../run/report.js";
import { RUN_OPTIONS, type RunOptions, withRun } from "../../run/run.js";
import { writeGenerated } from "../../run/write-generated.js";

/** Options of `generateRegexDataset`. */
export interface RegexDatasetOptions extends RunOptions, OutputOptions {
  /** The number of rows. */
  readonly count: number;
  /** The same seed gives the same rows. Default: 0. */
  readonly seed?: number;
  /** The most examples in a context. Default: 10. */
  readonly maxExamples?: number;
  /** Where each example's label stands. Default: `"suffix"`. */
  readonly labelPosition?: "prefix" | "suffix";
  /** Open each example with an `<extra_id_N>` token, and use no separator. */
  readonly indexed?: boolean;
  /** What stands between examples. Default: a space. */
  readonly separator?: string;
}

const OPTIONS: OptionRules<RegexDatasetOptions> = {
  ...RUN_OPTIONS,
  ...OUTPUT_OPTIONS,
  count: required(count(1)),
  seed: count(0),
  maxExamples: count(1, 100),
  labelPosition: choice("prefix", "suffix"),
  indexed: BOOLEAN,
  separator: TEXT,
};

/** Generates rows for training a ByT5 listener, as `tokenprep regex dataset` does. */
export function generateRegexDataset(options: RegexDatasetOptions): Promise<Report> {
  return withRun(OPTIONS, options, async (run) => {
    const { examplesToString, generateTasks } = await import("@x/regex-synth");
    const { count, maxExamples, seed = 0, labelPosition = "suffix" } = options;
    function* rows(): Generator<Row> {
      for (const { target, examples } of generateTasks({ count, maxExamples, seed })) {
        yield { context: examplesToString(examples, { ...options, labelPosition }), target };
      }
    }
    return writeGenerated({ rows: rows(), total: count, types: { context: "string", target: "string" } }, options, run);
  });
}

import type { Example } from "@x/regex-synth";
import { OUTPUT_OPTIONS, type OutputOptions } from "../../outputs/outputs.js";
import { count, type OptionRules, required, TEXT, TEXTS } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { RUN_OPTIONS, type RunOptions, withRun } from "../../run/run.js";
import { writeGenerated } from "../../run/write-generated.js";

/** Options of `writeRegexExamples`. */
export interface RegexExamplesOptions extends RunOptions, OutputOptions {
  /** The pattern, for a full match. */
  readonly pattern: string;
  /** The most examples to give. Default: 6. */
  readonly count?: number;
  /** Another seed gives other examples. Default: 0. */
  readonly seed?: number;
  /** Positive examples that were given already. */
  readonly match?: readonly string[];
  /** Negative examples that were given already. */
  readonly reject?: readonly string[];
  /** Patterns that must be ruled out too, such as a model's guesses. */
  readonly rival?: readonly string[];
}

const OPTIONS: OptionRules<RegexExamplesOptions> = {
  ...RUN_OPTIONS,
  ...OUTPUT_OPTIONS,
  pattern: required(TEXT),
  count: count(1, 100),
  seed: count(0),
  match: TEXTS,
  reject: TEXTS,
  rival: TEXTS,
};

/** Writes the examples that best convey a pattern, as `tokenprep regex examples` does. */
export function writeRegexExamples(options: RegexExamplesOptions): Promise<Report> {
  return withRun(OPTIONS, options, async (run) => {
    const { teach } = await import("@x/regex-synth");
    const { pattern, count = 6, seed = 0, match = [], reject = [] } = options;
    const given = [...match.map((text): Example => [text, "+"]), ...reject.map((text): Example => [text, "-"])];
    const rows = teach(pattern, { count, seed, given, rivals: options.rival }).map(([text, label]) => ({
      text,
      label,
    }));
    return writeGenerated({ rows, types: { text: "string", label: "string" } }, options, run);
  });
}

import type { Row } from "@x/dataset-io";
import type { Example } from "@x/regex-synth";
import type { JobDefinition, RowJob } from "../../run/job.js";
import { count } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";

/** Options of `synthesizeTasks`. Each row of its `inputs` has `examples`: `[[text, "+" or "-"]]`. */
export interface SynthesizeTasksOptions extends RowOptions {
  /** The most patterns to give. Default: 5. */
  readonly top?: number;
}

/** Finds the patterns that each row's examples most likely mean, as `tokenprep regex synth --tasks` does. */
export function synthesizeTasks(options: SynthesizeTasksOptions): Promise<Report> {
  return runJob(REGEX_SYNTH, options);
}

export const REGEX_SYNTH: JobDefinition<SynthesizeTasksOptions> = {
  name: "regex synth",
  options: { ...ROW_OPTIONS, top: count(1, 100) },

  async setUp({ top = 5 }: SynthesizeTasksOptions): Promise<RowJob> {
    const { synthesize } = await import("@x/regex-synth");
    return {
      input: { jsonColumns: ["examples"] },
      types: { patterns: { list: "string" }, ms: "float64" },
      batchRows: 8,
      run(row): Row {
        const started = performance.now();
        const patterns = synthesize(row.examples as Example[], { top }).map(({ pattern }) => pattern);
        return { patterns, ms: Math.round(10 * (performance.now() - started)) / 10 };
      },
    };
  },
};

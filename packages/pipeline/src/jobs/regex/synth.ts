import type { Row } from "@x/dataset-io";
import type { JobDefinition, RowJob } from "../../run/job.js";
import { count } from "../../run/option-rules.js";
import type { Report } from "../../run/report.js";
import { ROW_OPTIONS, type RowOptions, runJob } from "../../run/run-job.js";
import { openTaskReader, TASK_LAYOUT_OPTIONS, TASK_TYPES, type TaskLayoutOptions } from "./tasks.js";

/** Options of `synthesizeTasks`. Each row of its `inputs` has `examples`: `[[text, "+" or "-"]]`, or a `context`. */
export interface SynthesizeTasksOptions extends RowOptions, TaskLayoutOptions {
  /** The most patterns to give. Default: 5. */
  readonly top?: number;
}

/**
 * Finds the patterns that each row's examples most likely mean, as `tokenprep regex synth --tasks` does. Of the rows that
 * have a `target`, the report counts all as `targets`, and `targets_first` and `targets_found`.
 */
export function synthesizeTasks(options: SynthesizeTasksOptions): Promise<Report> {
  return runJob(REGEX_SYNTH, options);
}

export const REGEX_SYNTH: JobDefinition<SynthesizeTasksOptions> = {
  name: "regex synth",
  options: { ...ROW_OPTIONS, ...TASK_LAYOUT_OPTIONS, top: count(1, 100) },

  async setUp({ top = 5, ...layout }: SynthesizeTasksOptions): Promise<RowJob> {
    const { synthesize } = await import("@x/regex-synth");
    const tasks = await openTaskReader(layout);
    return {
      input: tasks.input,
      types: { ...TASK_TYPES, patterns: { list: "string" }, ms: "float64" },
      batchRows: 8,
      run(row, context): Row {
        const task = tasks.read(row);
        const started = performance.now();
        const patterns = synthesize(task.examples, { top }).map(({ pattern }) => pattern);
        const ms = Math.round(10 * (performance.now() - started)) / 10;
        return { id: task.id, rank: tasks.rankTarget(task, patterns, context), patterns, ms };
      },
    };
  },
};
